#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Times the wait for an ack that was asked for: first probes, ever further apart, and then giving up.</summary>
    internal sealed class Prober
    {
        private const long LeastSlack = 15 * Time.Millisecond, LongestBackoff = 400 * Time.Millisecond;

        private readonly RoundTrip rtt;
        private readonly long peerAckDelay;
        private long lastAsk, waitingSince;
        private int probes;

        public Prober(RoundTrip rtt, long peerAckDelay) => (this.rtt, this.peerAckDelay) = (rtt, peerAckDelay);

        public long ProbeAt => lastAsk + Math.Max(Wait, Math.Min(Wait << probes, LongestBackoff));

        public long GiveUpAt => waitingSince + Math.Max(Time.Second, Math.Min(3 * Wait, Time.Second + 3 * (rtt.Least + peerAckDelay)));

        /// <summary>How long an ack that was asked for may take.</summary>
        public long Wait => rtt.Smoothed + Math.Max(4 * rtt.Variation, LeastSlack) + peerAckDelay;

        /// <summary>Hears of a packet that asks. It is the first if no other is outstanding.</summary>
        public void Asked(long now, bool first)
        {
            lastAsk = now;
            if (first) waitingSince = now;
        }

        public void Probed() => probes = Math.Min(probes + 1, 8);

        public void Answered(long now) => (probes, waitingSince) = (0, now);
    }
}
