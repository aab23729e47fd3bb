#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Times the wait for an ack that was asked for: first probes, ever further apart, and then giving up.</summary>
    /// <remarks>On a lossless carrier silence is a stall and no loss, so nothing is given up.</remarks>
    internal sealed class Prober
    {
        private const long LeastSlack = 15 * Time.Millisecond, LongestBackoff = 400 * Time.Millisecond;
        private const long LongWait = 500 * Time.Millisecond;

        // How much later than usual an ack must be for a lossless carrier to count as stalled: two frames of a page.
        private const long StallMargin = 35 * Time.Millisecond;

        private readonly RoundTrip rtt;
        private readonly long peerAckDelay;
        private long lastAsk, waitingSince;
        private int probes;
        private bool lossless;

        public Prober(RoundTrip rtt, long peerAckDelay) => (this.rtt, this.peerAckDelay) = (rtt, peerAckDelay);

        /// <summary>Whether a lossless carrier has stopped moving.</summary>
        public bool Stalled => lossless && probes > 0;

        public long ProbeAt => lossless ? StallProbeAt : lastAsk + Math.Max(Wait, Math.Min(Wait << probes, LongestBackoff));

        public long GiveUpAt => lossless ? Time.Never : waitingSince + Math.Max(Time.Second, Math.Min(3 * Wait, Time.Second + 3 * (rtt.Least + peerAckDelay)));

        /// <summary>How long an ack that was asked for may take.</summary>
        public long Wait => rtt.Smoothed + Math.Max(4 * rtt.Variation, LeastSlack) + peerAckDelay;

        /// <summary>The same, or less if the latest round trip was far below the mean, which is slow to follow a faster route.</summary>
        public long RecentWait => Math.Min(Wait, 2 * rtt.Latest + LeastSlack + peerAckDelay);

        // This runs from the last ack, since a sender may never pause. TCP mends a loss in one more round trip,
        // and the variation that a past queue left behind can be far more.
        private long StallProbeAt
        {
            get
            {
                if (Stalled) return lastAsk + LongestBackoff;
                long usual = rtt.Smoothed + 4 * rtt.Variation;
                long mended = 2 * Math.Min(rtt.Smoothed, rtt.Latest);
                return waitingSince + Math.Min(usual, mended) + peerAckDelay + StallMargin;
            }
        }

        /// <summary>Starts afresh on a new carrier.</summary>
        public void Restart(bool losslessCarrier)
        {
            lossless = losslessCarrier;
            probes = 0;
        }

        /// <summary>Hears of a packet that asks. It is the first if no other is outstanding.</summary>
        public void Asked(long now, bool first)
        {
            lastAsk = now;
            if (first) waitingSince = now;
        }

        /// <summary>Whether an ack has been awaited for longer than one loss on an ordinary path explains.</summary>
        public bool WaitedLong(long now) => now - waitingSince >= LongWait;

        public void Probed() => probes = Math.Min(probes + 1, 8);

        public void Answered(long now) => (probes, waitingSince) = (0, now);
    }
}
