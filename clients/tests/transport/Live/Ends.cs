using System;
using System.Linq;
using System.Text;
using System.Threading.Tasks;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>The client's half of ends_test.go. It prints how each connection ended.</summary>
    internal static class Ends
    {
        /// <summary>Each try is "name,address,key,token,protocol".</summary>
        public static void Refusals(Args args) => Together(args.All("try").Select(t => t.Split(',')).ToArray(), w =>
        {
            ConnectionConfig config = Game.Config(
                new ChannelConfig(w[0] == "mode" ? ChannelMode.ReliableLatest : ChannelMode.ReliableOrdered) { MaxMessage = 2 << 20 },
                new ChannelConfig(ChannelMode.Unreliable), new ChannelConfig(ChannelMode.ReliableOrdered));
            config.Protocol = w[4];
            if (w[0] == "silent") config.Timeout = TimeSpan.FromSeconds(1);
            using var game = new Game(w[1], config, new ConnectOptions { ServerKey = w[2], InsecureSkipVerify = w[2] == "", Token = Bytes(w[3]) });
            if (w[0] == "large") game.Send(0, new byte[(1 << 20) + 1]);
            if (w[0] == "channel") game.Send(2, new byte[1]);
            game.Until(() => game.Connected || game.End != null);
            if (!game.Connected) return $"{game.End!.Cause} {game.End.Code}";
            Equal((1 << 20, 0), (game.Connection.MaxMessage(0), game.Connection.MaxMessage(2)));
            Equal(SendResult.TooLarge, game.Connection.Send(0, new byte[(1 << 20) + 1]));
            Equal(SendResult.NoChannel, game.Connection.Send(2, default));
            Equal(SendResult.NoChannel, game.Connection.SendShared(1, new byte[1], 0, out _));
            game.Finish();
            return "Connected";
        });

        /// <summary>Each try is "name,address,key,token". The name goes to the server, and says who does what.</summary>
        public static void Run(Args args) => Together(args.All("try").Select(t => t.Split(',')).ToArray(), w =>
        {
            var options = new ConnectOptions { ServerKey = w[2], Token = Bytes(w[3]) };
            using var game = new Game(w[1], Game.Config(), options);
            int got = 0;
            bool heard = false;
            game.Handle = e =>
            {
                heard |= e.Kind == EventKind.Delivered;
                if (e.Kind == EventKind.Message && Number(e.Data) == 1) got += e.Data.Count;
            };
            game.Connection.SendTracked(0, Encoding.ASCII.GetBytes(w[0]), 0);
            if (w[0] == "close")
            {
                game.Send(0, Pattern(1, 20_000));
                game.Connection.Close(uint.MaxValue, "adiós");
            }
            game.Until(() => heard || game.End != null);
            if (w[0] == "abort") game.Connection.Abort(8, "rage");
            if (w[0] == "dispose") game.Connection.Dispose();
            using Game? rival = w[0] == "replace" ? new Game(w[1], Game.Config(), options) : null;
            rival?.Until(() => game.Connection.Stats.Unread > 0 || game.End != null); // a rival that fails must fail the case
            CloseReason reason = game.UntilClosed();
            Equal(SendResult.Closed, game.Connection.Send(0, default));
            if (reason.Remote || w[0] == "abort") System.Threading.Thread.Sleep(3000); // the close frame or its ack may need repeating
            return $"{reason.Cause} {reason.Code} remote={reason.Remote} got={got} {(reason.Cause == CloseCause.Game ? Uri.EscapeDataString(reason.Text) : "")}".Trim();
        });

        /// <summary>Connects with a token and a ticket, then with a stranger's ticket alone, and then with its own alone.</summary>
        public static void Returns(Args args)
        {
            byte[] ticket = ConnectOptions.NewTicket();
            Game Connect(byte[]? token, byte[] with, byte[] data) =>
                new Game(args["address"], Game.Config(), new ConnectOptions { ServerKey = args["key"], Token = token, Ticket = with, Data = data });

            using Game first = Connect(Bytes(args["token"]), ticket, Encoding.ASCII.GetBytes("first"));
            bool held = false;
            first.Handle = e => held |= e.Kind == EventKind.Message;
            first.Until(() => held);
            using Game stranger = Connect(null, ConnectOptions.NewTicket(), new byte[0]);
            Equal(CloseCause.TokenMissing, stranger.UntilClosed().Cause);
            using Game second = Connect(null, ticket, Encoding.ASCII.GetBytes(new string('x', 32)));
            second.Until(() => second.Connected);
            Equal(CloseCause.Replaced, first.UntilClosed().Cause);
            second.Finish();
        }

        private static void Together(string[][] tries, Func<string[], string> run)
        {
            Task<string>[] tasks = tries.Select(w => Task.Factory.StartNew(() => $"{w[0]}: {run(w)}", TaskCreationOptions.LongRunning)).ToArray();
            foreach (Task<string> task in tasks) Console.WriteLine(task.Result);
        }
    }
}
