#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>The estimate of RFC 9002, section 5.3, with the variation updated before the mean.</summary>
    internal sealed class RoundTrip
    {
        private bool measured;

        public long Smoothed { get; private set; }

        public long Variation { get; private set; }

        public long Latest { get; private set; }

        /// <summary>The least sample since the last silence.</summary>
        public long Least { get; private set; }

        /// <summary>Forgets the samples before the latest, as far as the least goes.</summary>
        public void ResetLeast() => Least = Latest;

        /// <summary>Starts afresh from a guess, which the first sample replaces.</summary>
        public void Restart(long guess) => (Smoothed, Latest, Least, Variation, measured) = (guess, guess, guess, guess / 2, false);

        public void Add(long sample)
        {
            if (!measured)
            {
                Restart(sample);
                measured = true;
                return;
            }
            Latest = sample;
            Least = Math.Min(Least, sample);
            Variation += (Math.Abs(Smoothed - sample) - Variation) / 4;
            Smoothed += (sample - Smoothed) / 8;
        }
    }
}
