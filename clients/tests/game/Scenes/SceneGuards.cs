using System;
using System.IO;
using System.Linq;
using Depot;
using Gamewire.Messages;
using Gamewire.Scenes;
using Gamewire.Scenes.Internal;
using static Gamewire.Tests.Check;
using Controls = Depot.Controls;

namespace Gamewire.Tests
{
    /// <summary>What a scene's client makes of a game's mistakes, and of frames that docs/scene-format.md does not allow.</summary>
    internal static class SceneGuards
    {
        // Epoch 1; room 7, salt 9, no flags, 50 ms, no hold, interval 1, 100 entities, "a".
        private const string Welcome = "01 00 07 09 00 80e1eb17 00 01 64 01 61";

        public static void MistakesAreNamed()
        {
            SceneClient client = Open(out _);
            Refused("not an entity of the schema", () => client.Shown<Cubes.Cube>());
            Refused("not an entity of the schema", () => client.OnSpawn<Cubes.Cube>((id, cube) => { }));
            Refused("not an input of the schema", () => client.SendInputs<Say>(_ => { }));
            Refused("only a client may send it", () => client.On<Buy>((ev, buy) => { }));
            Refused("only the server may send", () => client.Send(new Boom()));
            Refused("ServerKey is missing", () => Connection.Connect("127.0.0.1:9", new ConnectionConfig(), new SceneOptions().OptionsFor("game.invalid:9")));
            var unreliable = new ConnectionConfig { Channels = new[] { new ChannelConfig(ChannelMode.Unreliable) } };
            Refused("channel 0 must be ReliableOrdered", () => new SceneOptions { Transport = unreliable }.ConfigFor(DepotSchema.Instance));
            Throws("only in the step", () => client.Spawn(new Rocket()));
        }

        public static void OnlyThisMachineIsTrustedWithoutAKey()
        {
            foreach (string near in new[] { "127.0.0.1:1", "[::1]:1", "localhost:1", "http://localhost:1", "ws://[::1]" }) True(new SceneOptions().OptionsFor(near).InsecureSkipVerify, near);
            foreach (string far in new[] { "10.0.0.1:1", "localhost.invalid:1", "https://game.invalid" }) True(!new SceneOptions().OptionsFor(far).InsecureSkipVerify, far);
            True(!new SceneOptions { WebAddress = "http://game.invalid" }.OptionsFor("localhost:1").InsecureSkipVerify, "a fallback to another machine needs a key");
        }

        public static void AWelcomeIsAnsweredAndLaterAdditionsAreIgnored()
        {
            SceneClient client = Open(out ScriptedLink link);
            link.Arrive(2, Bytes(Welcome + "ffff"));
            link.Arrive(2, Bytes("01 63 ffff"));
            True(client.Update(), "it lives");
            Equal(("a", SceneState.Playing, TimeSpan.FromMilliseconds(50)), (client.Room, client.State, client.Period));
            Same("02 01", link.Sent.Single(), "that it is ready");

            link.Arrive(2, Bytes("01 02 05 80c2d72f"));
            client.Update();
            Equal(2.0, client.Dilation);
        }

        public static void AMalformedFrameEndsTheClient()
        {
            (int Channel, string Hex)[] frames =
            {
                (2, ""), (2, "01"), (2, "41"), (2, "81 05"), (2, "c0 05"), (2, "02 01 05 00"), (2, "01 01 05 ffffffff0f 01"), (2, "01 02 05 00"),
                (2, "02 00 07 09 00 00 00 01 64 01 61"), (2, "02 00 07 09 00 80e1eb17 00 41 64 01 61"), (2, "02 00 07 09 00 80e1eb17 00 01 64 02 61"),
                (1, "ff"), (0, "0100"), (0, "010000 ff"),
            };
            foreach (var (channel, hex) in frames)
            {
                SceneClient client = Open(out ScriptedLink link);
                RequestError? failure = null;
                client.Call(new Buy(), (_, error) => failure = error);
                link.Arrive(2, Bytes(Welcome));
                link.Arrive(channel, Bytes(hex));
                True(!client.Update() && link.Aborted != null, $"\"{hex}\" is refused");
                Equal((CloseCause.Violation, MessageFault.Closed), (client.Reason!.Cause, failure!.Cause));
            }
        }

        public static void MessagesForRoomsToComeAreBounded()
        {
            SceneClient client = Open(out ScriptedLink link);
            var large = new byte[1 << 20];
            large[0] = 0x42;
            for (int i = 0; i < 17; i++) link.Arrive(2, large);
            True(!client.Update(), "it gives up");
        }

        public static void AHandlerMayCloseButNotUpdate()
        {
            SceneClient client = Open(out ScriptedLink link);
            client.RoomEntered += _ =>
            {
                client.Close();
                client.Update();
            };
            link.Arrive(2, Bytes(Welcome));
            Throws("may not call Update", () => client.Update());
            Equal((SceneState.Closed, SendResult.Closed), (client.State, client.Send(new Say())));
        }

        public static void ASeatFileIsKeptForOneServerAndMendedIfDamaged()
        {
            string path = Path.GetTempFileName();
            try
            {
                File.WriteAllText(path, "gw1-ticket-000102030405060708090a0b0c0d0e0f a:1\n");
                Same("000102030405060708090a0b0c0d0e0f", SeatFile.Keep(path, "a:1"));
                string other = Hex(SeatFile.Keep(path, "b:1"));
                True(!other.StartsWith("00010203"), "another server gets another ticket");
                Same(other, SeatFile.Keep(path, "b:1"));
                File.WriteAllText(path, "gw1-ticket-zz b:1");
                Same(Hex(SeatFile.Keep(path, "b:1")), SeatFile.Keep(path, "b:1"));
            }
            finally
            {
                File.Delete(path);
            }
        }

        private static SceneClient Open(out ScriptedLink link)
        {
            ScriptedLink made = link = new ScriptedLink();
            var client = SceneClient.Connect("127.0.0.1:9", DepotSchema.Instance, new SceneOptions(), (config, options) => made);
            client.SendInputs<Controls>(_ => { });
            return client;
        }

        private static void Throws(string mention, Action action)
        {
            string message = "";
            try
            {
                action();
            }
            catch (InvalidOperationException e)
            {
                message = e.Message;
            }
            True(message.Contains(mention), $"\"{message}\" mentions {mention}");
        }
    }
}
