#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// Looks for a larger size, one probe at a time (RFC 8899, section 5.3). It begins with the size that last failed.
    /// If that passes, the path has widened or was never narrow, and the ceiling is next. From a failure on, it bisects.
    /// </summary>
    internal struct SizeSearch
    {
        // How near a search comes to the path's size: about 1% of it.
        private const int Precision = 16;

        // A search waits for this many full packets, so that the odd large message does not pay for one.
        private const int FullPackets = 16;

        // The rest between searches is far below the RFC's ten minutes, because a match is no longer than that.
        private const long LeastRest = Time.Second;
        private const int MaxRestDoublings = 5;

        private long restUntil;
        private int tooLarge; // the least that has failed, or more than the ceiling
        private int failures, full, rests;

        public SizeSearch(int tooLarge) : this() => this.tooLarge = tooLarge;

        /// <summary>The size being tried, or zero between searches.</summary>
        public int Candidate { get; private set; }

        public void SentFull(in SizeLimits limits, long now)
        {
            if (Candidate == 0 && now >= restUntil && ++full == FullPackets) Begin(limits);
        }

        public void Begin(in SizeLimits limits)
        {
            Candidate = Math.Min(tooLarge, limits.Ceiling);
            tooLarge = limits.Ceiling + 1;
            full = 0;
        }

        /// <summary>Notes a probe of the candidate that failed.</summary>
        public void Failed(int size, in SizeLimits limits, long now)
        {
            if (++failures < SizeFinder.MaxProbes) return;
            tooLarge = Candidate;
            Advance(size, limits, now);
        }

        /// <summary>Picks the next candidate above the size that is known to pass.</summary>
        public void Advance(int size, in SizeLimits limits, long now)
        {
            failures = 0;
            if (size < limits.Start && limits.Start < tooLarge) Candidate = limits.Start;
            else if (size < limits.Ceiling && limits.Ceiling < tooLarge) Candidate = limits.Ceiling;
            else if (tooLarge - size > Precision) Candidate = (size + tooLarge) / 2;
            else Rest(now);
        }

        private void Rest(long now)
        {
            Candidate = 0;
            restUntil = now + (LeastRest << rests);
            rests = Math.Min(rests + 1, MaxRestDoublings);
        }
    }
}
