using System;
using System.Collections.Generic;
using Gamewire.Scenes;
using Gamewire.Scenes.Internal;
using Gamewire.Transport;

namespace Gamewire.Tests
{
    /// <summary>The real transport, with its datagrams and its time in a test's hands.</summary>
    internal sealed class VirtualLink : ILink
    {
        private readonly Func<VirtualConnection> connect;
        private VirtualConnection connection;
        private long began;
        private int polled;

        public VirtualLink(ConnectionConfig config, ConnectOptions options, Action<ArraySegment<byte>> send)
        {
            connect = () => new VirtualConnection(config, options, send);
            connection = connect();
        }

        public TimeSpan Now { get; set; }

        public ConnectionStats Stats => connection.Session.Stats(Local);

        private long Local => Now.Ticks - began;

        public void Receive(byte[] datagram) => connection.Receive(datagram, Local);

        /// <summary>Returns when the next turn is due, or -1 for never.</summary>
        public long Turn()
        {
            connection.Turn(Local);
            long deadline = connection.Deadline(Local);
            return deadline == Time.Never ? -1 : began + deadline;
        }

        public void Redial()
        {
            began = Now.Ticks;
            connection = connect();
        }

        public void Poll() => polled = connection.Session.BeginPoll();

        public bool Next(out ConnectionEvent e)
        {
            e = default;
            if (polled-- <= 0) return false;
            e = connection.Session.TakeEvent();
            e = new ConnectionEvent(e.Kind, e.Channel, e.Data, e.Tag, began + e.At.Ticks, e.Reason);
            return true;
        }

        public SendResult Send(int channel, ReadOnlySpan<byte> data) => connection.Session.Send(channel, data, null, Local);

        public void Flush() => connection.Session.Flush();

        public void Rebind() => throw new NotSupportedException();

        public void Close() => connection.Session.Close(Farewell.OfGame(0, ""), Local);

        public void Abort(string reason) => connection.Session.Abort(Farewell.OfGame(0, reason), Local);

        public void Dispose() => Close();
    }

    /// <summary>No transport at all: a test gives the messages, and sees those that are sent, each after a byte of its channel.</summary>
    internal sealed class ScriptedLink : ILink
    {
        private readonly Queue<ConnectionEvent> events = new Queue<ConnectionEvent>();

        public List<byte[]> Sent { get; } = new List<byte[]>();

        public string? Aborted { get; private set; }

        public TimeSpan Now { get; set; }

        public ConnectionStats Stats { get; set; }

        public void Arrive(int channel, byte[] data) => events.Enqueue(new ConnectionEvent(EventKind.Message, channel, data, 0, Now.Ticks, null));

        public bool Next(out ConnectionEvent e) => events.TryDequeue(out e);

        public SendResult Send(int channel, ReadOnlySpan<byte> data)
        {
            var sent = new byte[1 + data.Length];
            sent[0] = (byte)channel;
            data.CopyTo(sent.AsSpan(1));
            Sent.Add(sent);
            return SendResult.Queued;
        }

        public void Abort(string reason) => Aborted = reason;

        public void Redial() => throw new NotSupportedException();

        public void Rebind() => throw new NotSupportedException();

        public void Poll() { }

        public void Flush() { }

        public void Close() { }

        public void Dispose() { }
    }
}
