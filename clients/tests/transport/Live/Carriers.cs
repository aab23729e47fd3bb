using System;
using System.Text;
using Gamewire.Transport;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>Connections over real WebSockets. The server's half is carriers_test.go.</summary>
    internal static class Carriers
    {
        /// <summary>Makes the driver of a WebGL build, on this runtime's WebSocket. Nothing pumps it between frames.</summary>
        public static Driver Pumped(Session session, Dialer dialer, Destination to) => new PumpedDriver(session, dialer, () => new NativeWebSocket(to.Web!, () => { }));

        /// <summary>
        /// Has numbered messages echoed on channel 0 all the while. The server names a carrier on channel 1, and we name it back once
        /// a round of messages has come back by it. An empty name ends the game.
        /// </summary>
        public static void Roam(Args args)
        {
            ConnectionConfig config = Game.Config(new ChannelConfig(ChannelMode.ReliableOrdered), new ChannelConfig(ChannelMode.ReliableOrdered));
            using var game = new Game(args["address"], config, new ConnectOptions { ServerKey = args["key"], WebAddress = args["web"] });
            int sent = 0, echoed = 0, echoedElsewhere = 0;
            string? wanted = null;
            game.Handle = e =>
            {
                if (e.Kind == EventKind.Connected) Console.WriteLine($"connected by {game.Connection.Stats.Carrier} after {e.At.TotalMilliseconds:F0} ms");
                if (e.Kind != EventKind.Message) return;
                if (e.Channel == 0) Equal(echoed++, Number(e.Data));
                if (e.Channel == 1) (wanted, echoedElsewhere) = (Encoding.UTF8.GetString(e.Data), echoed);
            };
            game.Until(() =>
            {
                if (sent < echoed + 20) game.Send(0, Pattern(sent, 4 + 97 * sent++ % 3000));
                if (game.Connection.Stats.Carrier.ToString() != wanted) echoedElsewhere = echoed;
                if (echoed > echoedElsewhere + 20)
                {
                    game.Send(1, Encoding.UTF8.GetBytes(wanted!));
                    wanted = null;
                }
                return wanted == "";
            }, sleepMs: 10);
            game.Until(() => echoed == sent);
            game.Finish();
        }

        /// <summary>Has 2 MB echoed by a server that cuts its sockets now and then, and changes socket once itself.</summary>
        public static void WebSocketAlone(Args args)
        {
            const int count = 1000;
            using Game game = Connect(args, Game.Config());
            int sent = 0, echoed = 0;
            game.Handle = e =>
            {
                if (e.Kind == EventKind.Message) Equal(echoed++, Number(e.Data));
                if (echoed == count / 10) game.Connection.Rebind();
            };
            game.Until(() =>
            {
                while (sent < Math.Min(echoed + 50, count)) game.Send(0, Pattern(sent, 4 + 4 * sent++));
                return echoed == count;
            });
            True(game.Connection.Stats.Carrier == Carrier.WebSocket && game.Connection.RemoteEndPoint == null, "it is on a WebSocket");
            game.Finish();
        }

        /// <summary>Prints why a connect fails.</summary>
        public static void Refusal(Args args)
        {
            using Game game = Connect(args, new ConnectionConfig { Timeout = TimeSpan.Parse(args["timeout"]) });
            Console.Write(game.UntilClosed());
        }

        private static Game Connect(Args args, ConnectionConfig config)
        {
            var options = new ConnectOptions { ServerKey = args["key"] };
            return args["driver"] == "pumped" ? new Game(Connection.Connect(args["address"], config, options, Pumped)) : new Game(args["address"], config, options);
        }
    }
}
