using System;
using Depot;
using Gamewire.Scenes;
using Gamewire.Unity;
using UnityEngine;

namespace Gamewire.Tests
{
    /// <summary>The code in docs/unity.md and docs/csharp-transport.md that is not the sample's. A Go test checks that they agree.</summary>
    internal static class Guide
    {
        public static void Transport(string address, string serverKey, byte[] token, byte[] input, Action<int, ArraySegment<byte>, TimeSpan> Apply)
        {
            var config = new ConnectionConfig
            {
                Protocol = "arena/3",
                Channels = new[] { new ChannelConfig(ChannelMode.ReliableOrdered), new ChannelConfig(ChannelMode.UnreliableSequenced) },
            };
            Connection conn = Connection.Connect(address, config, new ConnectOptions { ServerKey = serverKey, Token = token });

            // Each frame:
            foreach (ConnectionEvent ev in conn.Poll())
            {
                if (ev.Kind == EventKind.Message) Apply(ev.Channel, ev.Data, ev.At);
                if (ev.Kind == EventKind.Closed) Console.WriteLine(ev.Reason);
            }
            if (conn.Send(0, input) == SendResult.QueueFull) conn.Abort(1, "too slow");
            conn.Flush();
        }

        public static void Loop(string address, string key, Action<ulong, Player> Draw)
        {
            using SceneClient client = SceneClient.Connect(address, DepotSchema.Instance, new SceneOptions { ServerKey = key });
            while (client.Update()) // once a frame
            {
                foreach (var (id, player) in client.Shown<Player>()) Draw(id, player);
            }
            Console.WriteLine(client.Reason);
        }

        public static void Request(SceneClient client)
        {
            client.Call(new Buy { Item = 7 }, (bought, error) =>
            {
                if (bought != null) Debug.Log($"{bought.Count} in the bag");
                else Debug.LogWarning(error); // Cause, and the server's Code and Text
            });
        }

        public sealed class PlayerView : EntityView<Player>
        {
            protected override void Draw(Player player) => transform.rotation = Quaternion.Euler(0, 0, player.Facing * Mathf.Rad2Deg);
        }
    }
}
