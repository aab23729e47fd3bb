#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Measures how many packets a path loses, and how those losses cluster.</summary>
    internal struct LossMeter
    {
        // The rate averages over this many packets. The least keeps one early loss from reading as half of all.
        private const int Memory = 256, LeastMemory = 32;

        // AfterLoss averages over RunMemory losses. It starts as if PriorLosses had come in bursts of three:
        // taking independent losses for bursts costs a few bytes, and the other mistake a resend.
        private const int RunMemory = 32, PriorLosses = 8;
        private const double PriorAfterLoss = 2.0 / 3;

        private int packets, losses;
        private long next; // the packet after the latest loss

        public double Rate { get; private set; }

        /// <summary>The share of losses that came right after another. Where they are independent, it is the rate.</summary>
        public double AfterLoss { get; private set; }

        public void Add(long number, bool lost)
        {
            packets = Math.Min(packets + 1, Memory);
            Rate += ((lost ? 1 : 0) - Rate) / Math.Max(packets, LeastMemory);
            if (!lost) return;
            if (losses == 0)
            {
                losses = PriorLosses;
                AfterLoss = PriorAfterLoss;
            }
            losses = Math.Min(losses + 1, RunMemory);
            AfterLoss += ((number == next ? 1 : 0) - AfterLoss) / losses;
            next = number + 1;
        }
    }
}
