using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Depot;
using Gamewire.Scenes;
using Gamewire.Scenes.Internal;

namespace Gamewire.Tests
{
    /// <summary>
    /// A scene's client that clients/interop drives through its standard streams, in virtual time. A command is a line of the
    /// time, a verb and its arguments, parted by tabs. A turn and a frame are each answered by a line of JSON.
    /// </summary>
    internal sealed class ScenePuppet
    {
        private const string Address = "10.0.0.1:4000";

        private readonly TextWriter output = new StreamWriter(Console.OpenStandardOutput());
        private readonly List<byte[]> datagrams = new List<byte[]>();
        private readonly List<string> log = new List<string>();
        private VirtualLink? live;
        private ScriptedLink? scripted;
        private SceneClient client = null!;
        private DepotGame game = null!;
        private TimeSpan now;

        public static void Run()
        {
            var puppet = new ScenePuppet();
            var input = new StreamReader(Console.OpenStandardInput());
            for (string? line; (line = input.ReadLine()) != null;)
            {
                string[] words = line.Split('\t');
                TimeSpan now = puppet.now = Duration(words[0]);
                if (puppet.live != null) puppet.live.Now = now;
                if (puppet.scripted != null) puppet.scripted.Now = now;
                puppet.Obey(words[1], words.Skip(2).ToArray());
            }
        }

        private static TimeSpan Duration(string ticks) => new TimeSpan(long.Parse(ticks));

        private static float Float(string bits) => Codes.ToFloat32(uint.Parse(bits));

        private static string Json(object? value) => value switch
        {
            null => "null",
            bool flag => flag ? "true" : "false",
            string text => $"\"{string.Concat(text.Select(c => c < ' ' || c == '"' || c == '\\' ? $"\\u{(int)c:x4}" : c.ToString()))}\"",
            byte[] bytes => Json(Convert.ToBase64String(bytes)),
            float number => Json((double)number),
            double number => number.ToString("G17", CultureInfo.InvariantCulture),
            Vec3 v => Json(new[] { v.X, v.Y }),
            Quat q => Json(new[] { q.X, q.Y, q.Z, q.W }),
            System.Collections.IEnumerable items => $"[{string.Join(",", items.Cast<object>().Select(Json))}]",
            IConvertible number => number.ToString(CultureInfo.InvariantCulture),
            _ => $"{{{string.Join(",", value.GetType().GetProperties().Select(p => $"\"{p.Name}\":{Json(p.GetValue(value))}"))}}}",
        };

        private void Obey(string verb, string[] args)
        {
            switch (verb)
            {
                case "dial":
                    var options = new SceneOptions { ServerKey = args[0], Token = Convert.FromBase64String(args[1]), Spectate = bool.Parse(args[2]), SeatFile = args[3] };
                    Open(options, (config, connect) => live = new VirtualLink(config, connect, datagram => datagrams.Add(datagram.ToArray())));
                    break;
                case "script": Open(new SceneOptions(), (config, connect) => scripted = new ScriptedLink()); break;
                case "datagram": live!.Receive(Convert.FromBase64String(args[0])); break;
                case "message": scripted!.Arrive(int.Parse(args[0]), Convert.FromBase64String(args[1])); break;
                case "rtt": scripted!.Stats = new ConnectionStats { Rtt = Duration(args[0]) }; break;
                case "hold":
                    game.Held.Move = new Vec2(Float(args[0]), Float(args[1]));
                    game.Held.Aim = new Vec2(Float(args[2]), Float(args[3]));
                    game.Held.Fire = bool.Parse(args[4]);
                    break;
                case "launch": game.Held.Launch = true; break;
                case "say": NoteRefusal(client.Send(new Say { Text = args[0] })); break;
                case "buy": NoteRefusal(game.Buy()); break;
                case "signs": game.FollowsSigns = true; break;
                case "throw": game.Throws = bool.Parse(args[0]); break;
                case "extrapolate": client.Extrapolate<Truck>(); break;
                case "prediction": client.Prediction = bool.Parse(args[0]); break;
                case "interpolation": client.Interpolation = bool.Parse(args[0]); break;
                case "close": client.Close(); break;
                case "demo": Answer(new { Fault = OpenDemo(args[0], long.Parse(args[1])) }); break;
                case "seek": client.Playback!.Seek(Duration(args[0])); break;
                case "step": client.Playback!.Step(Duration(args[0])); break;
                case "speed": client.Playback!.Speed = Float(args[0]); break;
                case "pause": client.Playback!.Paused = bool.Parse(args[0]); break;
                case "turn": Answer(new { Wake = live!.Turn(), Datagrams = datagrams }); break;
                case "frame": Frame(); break;
                default: throw new InvalidDataException($"unknown verb {verb}");
            }
        }

        private void Open(SceneOptions options, Func<ConnectionConfig, ConnectOptions, ILink> open)
        {
            options.Log = log.Add;
            client = SceneClient.Connect(Address, DepotSchema.Instance, options, open);
            game = new DepotGame(client);
        }

        private string? OpenDemo(string path, long memory)
        {
            client?.Dispose();
            try
            {
                client = SceneClient.OpenDemo(path, DepotSchema.Instance, new DemoOptions { Now = () => now, MaxMemory = memory, Log = _ => { } });
            }
            catch (DemoException e)
            {
                return e.Fault.ToString();
            }
            game = new DepotGame(client);
            return null;
        }

        private void NoteRefusal(SendResult result)
        {
            if (result != SendResult.Queued) game.Notes.Add(new DepotGame.Note { What = "refused", Text = result.ToString() });
        }

        private void Frame()
        {
            bool threw = false, goesOn = true;
            long before = GC.GetAllocatedBytesForCurrentThread();
            try
            {
                goesOn = client.Update();
            }
            catch (TimeZoneNotFoundException)
            {
                threw = true;
            }
            foreach (var (id, _) in client.Shown<Player>()) client.TryGetPosition(id, out _);
            bool synced = client.TryGetServerTick(out double serverTick);
            long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
            Answer(new
            {
                State = client.State.ToString(),
                client.Room,
                client.Moment,
                ServerTick = synced ? serverTick : 0,
                client.Controlled,
                client.Stats,
                Entities = Describe<Player>().Concat(Describe<Rocket>()).Concat(Describe<Truck>()),
                Notes = game.Notes.Select(n => new { n.What, n.Room, n.Text, n.Id, n.Tick, n.Gone, n.Serial, n.Pos }),
                Position = 100 * client.Playback?.Position.Ticks,
                Fault = client.Playback == null || goesOn ? null : client.Playback.Info.Problem?.Fault.ToString() ?? "Ended",
                scripted?.Sent,
                Log = log,
                Threw = threw,
                Allocated = allocated,
            });
            game.Notes.Clear();
            scripted?.Sent.Clear();
            log.Clear();
        }

        private IEnumerable<object> Describe<T>() where T : class, IEntity, IPositioned => client.Shown<T>().Select(shown => new
        {
            Kind = typeof(T).Name,
            shown.Id,
            Pos = client.TryGetPosition(shown.Id, out Vec3 position) ? position : default,
            Latest = client.Latest<T>(shown.Id)!.WirePosition(),
            Turn = (shown.Entity as IRotated)?.WireRotation(),
            (shown.Entity as Player)?.Facing,
            (shown.Entity as Player)?.Name,
            (shown.Entity as Player)?.Ammo,
            Launched = shown.Entity is Player p && p.Bag.TryGetValue(1, out ushort count) ? count : 0,
            Controlled = client.IsControlled(shown.Id),
        });

        private void Answer(object report)
        {
            output.WriteLine(Json(report));
            output.Flush();
            datagrams.Clear();
        }
    }
}
