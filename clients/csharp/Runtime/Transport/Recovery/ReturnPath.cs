#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// Measures how long acks wait on their way back, behind the server's own data. Sending less would not shorten that
    /// queue. An ack's arrival less its timestamp is its one-way delay, plus an unknown offset, and the queue is the rise in that.
    /// </summary>
    internal struct ReturnPath
    {
        // This bounds what timestamps can excuse. It covers the queue that the start of a transfer leaves on a slow link.
        private const long LongestQueue = 300 * Time.Millisecond;

        // After a round trip and this long with no timestamp, the server is taken to have stopped sending them.
        private const long StampGap = 250 * Time.Millisecond;

        // The allowance follows a longer queue at once, and a shorter one by one part in so many an ack.
        private const int AllowanceDecay = 20;

        private bool stamping;
        private long stampedAt;
        private ushort emptyDelay; // with no queue

        /// <summary>The longest queue of late.</summary>
        public long Allowance { get; private set; }

        /// <summary>The queue's part in the smoothed round trip.</summary>
        public long Smoothed { get; private set; }

        /// <summary>
        /// Finds the part of a round trip's rise that its ack spent on the way back.
        /// Returns false for an ack that lacks a timestamp while others have one.
        /// </summary>
        public bool Measure(ushort? timestamp, long roundTrip, long rise, long now, out long queue)
        {
            queue = 0;
            if (now - stampedAt > roundTrip + StampGap) this = default;
            if (timestamp == null) return !stamping;

            ushort delay = unchecked((ushort)(Ack.EncodeTimestamp(now) - timestamp.Value));
            if (!stamping) emptyDelay = delay; // until it is seen to drain, any queue is taken to be ours
            stamping = true;
            stampedAt = now;

            // Holding it within the rise of the whole trip also takes out the clocks' drift.
            queue = Math.Max(Math.Min(unchecked((short)(delay - emptyDelay)) * Ack.FineStep, rise), 0);
            emptyDelay = unchecked((ushort)(delay - Ack.EncodeTimestamp(queue)));
            queue = Math.Min(queue, LongestQueue);
            Allowance = Math.Max(queue, Allowance - (Allowance - queue) / AllowanceDecay);
            Smoothed += (queue - Smoothed) / 8;
            return true;
        }
    }
}
