#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>The copies of urgent messages that have yet to be sent, oldest first.</summary>
    internal sealed class UrgentCopies
    {
        private const int MaxSize = 256;

        // Packets of one train tend to share a fate, so a copy waits a little even for a free ride. Copies that are
        // too few to outlast a burst of loss one after another wait longer: at 60 Hz they take every second packet.
        private const long LeastGap = 4 * Time.Millisecond, SpreadGap = 20 * Time.Millisecond;

        // How long a copy then waits for a ride before it takes a packet of its own: more than a tick at 60 Hz.
        private const long RideWait = 21 * Time.Millisecond;

        // Losses come in bursts if one makes the next more likely by this much.
        // That is five standard deviations of the estimate at 20% independent loss.
        private const double BurstMargin = 0.25;

        // The share of messages that may lose every copy to one burst. Each holds up about ten behind it.
        private const double BurstRisk = 1.0 / 40_000;

        // These last a quarter of a second at 60 Hz, when a resend would do as well.
        private const int MaxCopies = 16;

        // A message's copies take at most Budget bytes, with FrameOverhead for each, but any may have BaseCopies.
        private const int Budget = 640, FrameOverhead = 5, BaseCopies = 5;

        private struct Copy
        {
            public long Id, From, Gap; // From: when it may take a ride
            public int Left;
        }

        private readonly Ring<Copy> queue = new Ring<Copy>();

        public long Deadline => queue.Count > 0 ? queue.Front.From + RideWait : Time.Never;

        /// <summary>Plans the copies of a message that has just left. An ack ends them early.</summary>
        public void Add(long id, int size, in LossMeter loss, long now)
        {
            if (size > MaxSize) return;
            int wanted = Wanted(loss);
            int affordable = Math.Max(BaseCopies, Budget / (size + FrameOverhead));
            long gap = wanted > affordable ? SpreadGap : LeastGap;
            if (wanted > 1) queue.Add() = new Copy { Id = id, From = now + gap, Gap = gap, Left = Math.Min(wanted, affordable) - 1 };
        }

        /// <summary>Finds the message whose copy is due.</summary>
        public bool Peek(long now, bool freeRide, out long id)
        {
            id = queue.Front.Id;
            return queue.Count > 0 && now >= (freeRide ? queue.Front.From : Deadline);
        }

        /// <summary>Passes that copy. If it was not sent, no more follow.</summary>
        public void Advance(long now, bool sent)
        {
            Copy copy = queue.Front;
            queue.RemoveFront();
            copy.From = now + copy.Gap;
            if (sent && --copy.Left > 0) queue.Add() = copy;
        }

        // How many packets in a row must carry a message, so that about one in a few thousand waits for a resend.
        private static int Wanted(in LossMeter loss)
        {
            double rate = loss.Rate;
            int independent = rate >= 0.13 ? BaseCopies : rate >= 0.085 ? 4 : rate >= 0.012 ? 3 : rate >= 0.001 ? 2 : 1;
            if (independent == 1 || loss.AfterLoss < rate + BurstMargin) return independent;
            int inBurst = 1;
            for (double risk = rate; risk > BurstRisk && inBurst < MaxCopies; risk *= loss.AfterLoss) inBurst++;
            return Math.Max(independent, inBurst);
        }
    }
}
