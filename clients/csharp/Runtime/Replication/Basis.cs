#nullable enable
using System;

namespace Gamewire.Replication
{
    /// <summary>What a row is read against. Reading the row changes it.</summary>
    internal struct Basis
    {
        private const ulong Reach = 32; // ticks over which a trend counts
        private const int ElapsedShift = 12;
        private const long MaxPacedStep = 1 << 24;

        public readonly long Age, Gap;
        public ulong[] Base, Older;
        private long elapsed, evidence;

        /// <summary>A row with no past.</summary>
        public Basis(ulong[] row) => (Base, Older, Age, Gap, elapsed, evidence) = (row, row, 1, 1, 1 << ElapsedShift, 0);

        /// <summary>The public row of an update's baseline.</summary>
        public Basis(Version baseline, ulong age)
        {
            bool trends = age <= Reach && baseline.Gap >= 1 && baseline.Gap <= Reach;
            Base = baseline.Public;
            Older = trends ? baseline.Older : baseline.Public;
            Age = (long)Math.Min(age, Reach);
            Gap = trends ? (long)baseline.Gap : 1;
            elapsed = Age << ElapsedShift;
            evidence = 0;
        }

        /// <summary>Twice the distance that a column covered since the baseline, if it is a velocity.</summary>
        public long Rate(Shape shape, ulong[] row, int j) => unchecked((long)(row[j] + Base[j] - 2 * shape.Defaults[j]) * elapsed) >> ElapsedShift;

        /// <summary>The same for a Float, by its values.</summary>
        public long RealRate(ulong[] row, int j) => unchecked((Column.ToReal(row[j]) + Column.ToReal(Base[j])) * elapsed) >> ElapsedShift;

        /// <summary>Corrects the time since the baseline, from how far a position was to move and how far that missed.</summary>
        public void Pace(long step, long miss, int noise)
        {
            if (step == 0 || step <= -MaxPacedStep || step >= MaxPacedStep) return;
            long half = Math.Abs(step) / 2;
            if (miss > half || miss < -half) return;
            unchecked
            {
                evidence += step * step;
                long stretch = (step * miss << ElapsedShift) / (evidence + (1L << noise));
                elapsed += elapsed * stretch >> ElapsedShift;
            }
        }
    }
}
