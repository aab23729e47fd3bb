#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// The packets that carry one backlog of data that is not bulk, such as the fragments of a large message.
    /// It is followed until each has its fate.
    /// </summary>
    internal struct Train
    {
        // Fewer bytes would let a small packet's jitter pass for a slow link.
        private const int LeastTimedBytes = 400;

        private long first, last, startedAt;
        private int unsettled, arrivedBytes;
        private long timed; // the packet whose round trip was last measured
        private long timedSpan; // from the start until it had passed the bottleneck

        public bool Begun => first != 0;

        /// <summary>Whether more packets may join it.</summary>
        public bool Leaving { get; private set; }

        public int Length => (int)(last - first) + 1;

        public bool Lost { get; private set; }

        /// <summary>The packets that arrived before any was lost.</summary>
        public int Intact { get; private set; }

        /// <summary>The bottleneck is at least this fast, in bytes a tick.</summary>
        public double Rate { get; private set; }

        public bool Has(long number) => first <= number && number <= last;

        public void Add(in SentPacket p, bool more)
        {
            if (!Begun)
            {
                first = p.Number;
                startedAt = p.At;
            }
            last = p.Number;
            unsettled++;
            Leaving = more;
        }

        /// <summary>Takes the time that a packet spent at the bottleneck, waiting and passing.</summary>
        public void Measured(in SentPacket p, long atBottleneck)
        {
            timed = p.Number;
            timedSpan = Math.Max(p.At - startedAt + atBottleneck, Time.Millisecond);
        }

        /// <summary>Takes a packet's fate, and returns whether that was the last.</summary>
        /// <remarks>An ack's packets are settled oldest first, so all that passed before the timed one has been counted.</remarks>
        public bool Settle(in SentPacket p, bool lost)
        {
            if (!lost)
            {
                arrivedBytes += p.Bytes;
                if (p.Number == timed && arrivedBytes >= LeastTimedBytes) Rate = Math.Max(Rate, (double)arrivedBytes / timedSpan);
            }
            if (!Lost) Intact = lost ? (int)(p.Number - first) : Length;
            Lost |= lost;
            return --unsettled == 0 && !Leaving;
        }
    }
}
