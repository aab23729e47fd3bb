using System;
using Gamewire.Transport;

namespace Gamewire.Tests
{
    /// <summary>Does the driver's work for a session, with no socket, clock or thread. Time 0 is the start of the connect.</summary>
    internal sealed class VirtualConnection
    {
        private const long DialPoll = 10 * Time.Millisecond;

        private readonly Action<ArraySegment<byte>> send;
        private Dialer? dialer;

        public VirtualConnection(ConnectionConfig config, ConnectOptions options, Action<ArraySegment<byte>> send)
        {
            config = config.Resolve();
            Session = new Session(config);
            dialer = new Dialer(config, options.ParseKey(), options);
            this.send = send;
        }

        public Session Session { get; }

        public void Receive(ArraySegment<byte> datagram, long now)
        {
            if (dialer != null) dialer.Receive(datagram, 0, now);
            else Session.Receive(datagram, now);
        }

        /// <summary>Does what the driver does when it wakes.</summary>
        public void Turn(long now)
        {
            if (dialer != null) Dial(dialer, now);
            Session.Expire(now);
            for (ArraySegment<byte> datagram; (datagram = Session.Transmit(now)).Count > 0;) send(datagram);
            Session.Expire(now);
        }

        public long Deadline(long now) => dialer != null && !Session.Done ? now + DialPoll : Session.Deadline(now);

        private void Dial(Dialer dialing, long now)
        {
            if (!Session.Ended && dialing.Transmit(now, out _) is ArraySegment<byte> datagram) send(datagram);
            if (dialing.Failure != null) Session.Fail(dialing.Failure, now);
            Session.Doubt = dialing.Doubt;
            if (dialing.Agreement == null) return;
            Session.Start(dialing.Agreement, now);
            dialer = null;
        }
    }
}
