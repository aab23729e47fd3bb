#nullable enable
using System;

namespace Gamewire.Scenes.Internal
{
    /// <summary>A client's way to its server: one connection after another, on one clock. It begins with a connect under way.</summary>
    internal interface ILink : IDisposable
    {
        TimeSpan Now { get; }

        ConnectionStats Stats { get; }

        /// <summary>Replaces a connection that has ended.</summary>
        void Redial();

        /// <summary>Takes back the data of earlier events, and lets <see cref="Next"/> give those that wait now.</summary>
        void Poll();

        bool Next(out ConnectionEvent e);

        SendResult Send(int channel, ReadOnlySpan<byte> data);

        void Flush();

        void Rebind();

        void Close();

        void Abort(string reason);
    }

    /// <summary>A link over real connections.</summary>
    internal sealed class SocketLink : ILink
    {
        private readonly Func<Connection> connect;
        private Connection connection;
        private Connection.Events events;
        private TimeSpan began; // when the connection's own clock did

        public SocketLink(Func<Connection> connect)
        {
            this.connect = connect;
            connection = connect();
        }

        public TimeSpan Now => began + connection.Now;

        public ConnectionStats Stats => connection.Stats;

        public void Redial()
        {
            began = Now;
            connection.Dispose();
            connection = connect();
        }

        public void Poll() => events = connection.Poll();

        public bool Next(out ConnectionEvent e)
        {
            bool more = events.MoveNext();
            e = events.Current;
            e = new ConnectionEvent(e.Kind, e.Channel, e.Data, e.Tag, (began + e.At).Ticks, e.Reason);
            return more;
        }

        public SendResult Send(int channel, ReadOnlySpan<byte> data) => connection.Send(channel, data);

        public void Flush() => connection.Flush();

        public void Rebind() => connection.Rebind();

        public void Close() => connection.Close();

        public void Abort(string reason) => connection.Abort(0, reason);

        public void Dispose() => connection.Dispose();
    }
}
