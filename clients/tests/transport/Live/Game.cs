using System;
using System.Linq;
using System.Threading;

namespace Gamewire.Tests
{
    /// <summary>A game's loop around a real connection. It sets no deadline: the Go test has one.</summary>
    internal sealed class Game : IDisposable
    {
        public Game(Args args, ConnectionConfig config) : this(args["address"], config, new ConnectOptions { ServerKey = args["key"] }) { }

        public Game(string address, ConnectionConfig config, ConnectOptions options) : this(Connection.Connect(address, config, options)) { }

        public Game(Connection connection) => Connection = connection;

        public Connection Connection { get; }

        /// <summary>Hears every event.</summary>
        public Action<ConnectionEvent> Handle { get; set; } = _ => { };

        public bool Connected { get; private set; }

        public CloseReason? End { get; private set; }

        /// <summary>A config with a timeout that a busy machine cannot reach.</summary>
        public static ConnectionConfig Config(params ChannelConfig[] channels) =>
            new ConnectionConfig { Timeout = TimeSpan.FromMinutes(1), Channels = channels.Length > 0 ? channels : null };

        /// <summary>Channels 0 to 4 in the five modes, and then an urgent ordered one.</summary>
        public static ChannelConfig[] EveryMode() =>
            Enumerable.Range(1, 5).Select(m => new ChannelConfig((ChannelMode)m)).Append(new ChannelConfig(ChannelMode.ReliableOrdered) { Urgent = true }).ToArray();

        /// <summary>Flushes, sleeps a little and polls.</summary>
        public void Frame(int sleepMs = 2)
        {
            Connection.Flush();
            Thread.Sleep(sleepMs);
            foreach (ConnectionEvent e in Connection.Poll())
            {
                Check.True(End == null, "Closed is the last event");
                Connected |= e.Kind == EventKind.Connected;
                End = e.Reason;
                Handle(e);
            }
        }

        /// <summary>Runs frames until done, which may also send, says so. The connection must last.</summary>
        public void Until(Func<bool> done, int sleepMs = 2)
        {
            for (; !done(); Frame(sleepMs))
            {
                if (End != null) throw new InvalidOperationException($"the connection ended: {End}");
            }
        }

        public CloseReason UntilClosed()
        {
            Until(() => End != null);
            return End!;
        }

        /// <summary>Closes in good order, with code 0 and "done".</summary>
        public void Finish()
        {
            Connection.Close(0, "done");
            Check.Equal("Game 0 \"done\"", UntilClosed().ToString());
        }

        public void Send(int channel, byte[] data) => Check.Equal(SendResult.Queued, Connection.Send(channel, data));

        public void Dispose() => Connection.Dispose();
    }
}
