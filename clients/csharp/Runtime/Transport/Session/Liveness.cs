#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Knows when to ask a silent server for a sign of life, and when to give up on it.</summary>
    internal sealed class Liveness
    {
        // This keeps a NAT's mapping open however long the timeout is.
        private const long LongestKeepAlive = 5 * Time.Second;

        // An idle server is asked after this many hundredths of the timeout. One whose messages have just stopped is
        // asked much sooner, since its timeout is already running.
        private const int IdlePercent = 40, BusyPercent = 8;

        private long peerTimeout;
        private long messageAt; // when the server last sent something on a channel
        private long askedAt = Time.Never; // when it was first asked for an ack since it was heard
        private long graceUntil;

        public Liveness(long timeout) => Timeout = timeout;

        public long Timeout { get; private set; }

        public long HeardAt { get; private set; }

        public long KeepAliveAt => HeardAt + Share(Idle ? IdlePercent : BusyPercent);

        /// <summary>An idle server had no reason to speak until it was asked (RFC 9000, section 10.1).</summary>
        public long TimeoutAt => Math.Max((Idle ? Math.Min(askedAt, KeepAliveAt) : HeardAt) + Timeout, graceUntil);

        // Whether the server's messages had stopped when it was last heard.
        private bool Idle => HeardAt - messageAt > Share(BusyPercent) / 2;

        public void Start(long serverTimeout, long now)
        {
            peerTimeout = serverTimeout;
            messageAt = now;
            Heard(now);
        }

        public void Heard(long now)
        {
            HeardAt = now;
            askedAt = Time.Never;
        }

        public void HeardMessage() => messageAt = HeardAt;

        public void Asked(long now) => askedAt = Math.Min(askedAt, now);

        /// <summary>The server gets all of a shorter timeout to answer in, since it may have had no reason to speak so far.</summary>
        public void SetTimeout(long timeout, long now)
        {
            if (timeout < Timeout) graceUntil = now + timeout;
            Timeout = timeout;
        }

        private long Share(int percent) => Math.Min(Math.Min(Timeout, peerTimeout) * percent / 100, LongestKeepAlive);
    }
}
