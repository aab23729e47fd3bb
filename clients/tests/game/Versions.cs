using System.Collections.Generic;
using System.Linq;
using Gamewire.Messages;
using Gamewire.Replication;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>Clients and servers of different versions. The servers' side is in clients/interop/game_versions_test.go.</summary>
    internal static class Versions
    {
        public static void OlderClient(Args args)
        {
            using Game game = Connect(args, First.FirstSchema.Instance.Protocol("loot"));
            var router = new Router(game.Connection, First.FirstSchema.Instance);
            var heard = new List<string>();
            game.Handle = e => router.Dispatch(e);
            router.Handle<First.Loot>(m => heard.Add($"{m.Gold} {m.Items[0].Weapon} {m.Buttons}"));
            router.Call(new First.Order { Weapon = First.Weapon.Sword }, (m, error) => heard.Add($"{m?.Items[0].Weapon}{error}"), System.TimeSpan.FromHours(1));
            game.Until(() => heard.Count == 2);
            Equal("9 Sword Fire, Fist", string.Join(", ", heard));
            game.Finish();
        }

        public static void NewerClient(Args args)
        {
            Schema schema = Third.ThirdSchema.Instance;
            using (Game refused = Connect(args, schema.Protocol("loot"))) Equal(CloseCause.Protocol, refused.UntilClosed().Cause);

            using Game game = Connect(args, schema.Protocols("loot").First());
            var router = new Router(game.Connection, schema);
            string? heard = null;
            game.Handle = e => router.Dispatch(e);
            Equal(1, router.Version);
            Equal(SendResult.NotInSchema, router.Send(new Third.Emote()));
            router.Call(new Third.Order { Weapon = Third.Weapon.Halberd, Count = 2 },
                (m, error) => heard = $"{m?.Items[0].Weapon} {m?.Items[0].Wear}{error}", System.TimeSpan.FromHours(1));
            game.Until(() => heard != null);
            Equal("Sword 100", heard);
            game.Finish();
        }

        /// <summary>Version 1 is played by a build of the first schema, and the others by one of the third.</summary>
        public static void OneWorld(Args args)
        {
            int version = int.Parse(args["version"]);
            Schema schema = version == 1 ? First.FirstSchema.Instance : Third.ThirdSchema.Instance;
            ConnectionConfig config = Game.Config(new ChannelConfig(ChannelMode.ReliableOrdered), new ChannelConfig(ChannelMode.UnreliableSequenced));
            config.Protocol = schema.Protocols("loot")[version - 1];
            using var game = new Game(args, config);
            var replica = new Replica(new ReplicaConfig { Kinds = schema.Kinds, Version = version });
            game.Handle = e =>
            {
                if (e.Kind == EventKind.Message) True(replica.Decode(e.Data) == DecodeResult.Taken, $"{replica.Error}");
            };
            var (old, player, chest) = (new First.Player(), new Third.Player(), new Third.Chest());
            game.Until(() => replica.Complete && (replica.Get(2, old) ? old.Health == 100 : replica.Get(2, player) && player.Health == 100));
            if (version == 1) Equal((1, First.Weapon.Sword), (replica.Count, old.Weapon));
            else
            {
                True(replica.Get(1, chest) && replica.Resolve(chest.Next, out ulong next) && next == 1, "the chest refers to itself");
                True(!replica.Resolve(new Ref<Third.Chest>(1, chest.Next.Life + 1), out _), "another life does not resolve");
                True(replica.RefTo<Third.Player>(1).IsZero, "a chest is no player");
                string kills = string.Join(",", chest.Kills.Select(entry => $"{entry.Key}={entry.Value}"));
                Equal(version == 2 ? "nobody Axe érable Sword=1 400 2 False" : "sir Halberd érable Halberd=3,Sword=1 400 4 True",
                    $"{player.Title} {player.Weapon} {chest.Label} {kills} {chest.Loot.Count} {chest.Loot[399].Speed} {replica.Resolve(chest.Owner, out _)}");
            }
            game.Finish();
        }

        private static Game Connect(Args args, string protocol)
        {
            ConnectionConfig config = Game.Config();
            config.Protocol = protocol;
            return new Game(args, config);
        }
    }
}
