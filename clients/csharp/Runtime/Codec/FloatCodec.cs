#nullable enable
using System;
using static Gamewire.Arithmetic;

namespace Gamewire
{
    /// <summary>
    /// A fixed-point codec, whose levels are lo, lo + step and so on, and hi. Both ends come back exactly, and
    /// so does zero if it is a level. Like every codec it never changes, so any thread may use it.
    /// </summary>
    public sealed class FloatCodec
    {
        private readonly double lo, hi, scale;
        private readonly double start; // lo as intended
        private readonly double top; // values from here up are nearest to hi
        private readonly long last; // hi's code

        // Level k is origin + (first + k) * numerator / denominator, which makes 0.3 come back as 0.3.
        private readonly double origin, first, numerator, denominator;

        /// <summary>
        /// Makes a codec for lo..hi. Floats do as well as doubles: a step of 0.1f gives the levels of 0.1, and the two
        /// ends still come back just as they were given.
        /// </summary>
        /// <exception cref="ArgumentException">The range is empty or not finite, or the step does not suit it.</exception>
        public FloatCodec(double lo, double hi, double step) : this(new Ladder(lo, hi, step), false) { }

        /// <summary>Makes a codec from arguments that never were floats and mean every digit, as those in a schema do.</summary>
        /// <exception cref="ArgumentException">The range is empty or not finite, or the step does not suit it.</exception>
        public static FloatCodec Exact(double lo, double hi, double step) => new FloatCodec(new Ladder(lo, hi, step), true);

        private FloatCodec(Ladder given, bool exact)
        {
            given.Check();
            Ladder l = exact ? given : given.Intended();
            (lo, hi) = (given.Lo, given.Hi);
            start = l.Lo;
            scale = 1 / l.Step;
            (numerator, denominator) = 1 / Round(scale) == l.Step ? (1.0, Round(scale)) : (l.Step, 1.0);
            first = Round(l.Lo / l.Step);
            if (Math.Abs(first * numerator / denominator - l.Lo) > l.Noise) (origin, first) = (l.Lo, 0);
            last = (long)Round((l.Hi - l.Lo) / l.Step);
            if (Math.Min(l.Hi, hi) - Level(last) > l.Noise || (last == 0 && hi > lo)) last++;
            Bits = Gamewire.Bits.Width((ulong)last);
            double below = last > 1 ? Level(last - 1) : l.Lo;
            top = Math.Min((below + l.Hi) * 0.5, hi);
        }

        /// <summary>The size of a code.</summary>
        public int Bits { get; }

        /// <summary>The number of codes, which start at 0.</summary>
        public ulong Levels => (ulong)last + 1;

        private double Level(long k) => origin + (first + k) * numerator / denominator;

        /// <summary>Returns the code of the nearest level. Values outside the range clamp, and NaN counts as zero.</summary>
        public ulong Encode(double x)
        {
            if (double.IsNaN(x)) x = 0;
            if (x <= lo) return 0;
            return (ulong)(x >= top ? last : Math.Min((long)(Mul(x - start, scale) + 0.5), last - 1));
        }

        /// <summary>Returns the level that a code stands for. Codes above the last give hi.</summary>
        public double Decode(ulong code) => code >= (ulong)last ? hi : code == 0 ? lo : Level((long)code);

        /// <summary>Writes the code of x.</summary>
        public void Write(BitWriter w, double x) => w.WriteBits(Encode(x), Bits);

        /// <summary>Reads a value. A code above the last is an error. After any error it returns lo.</summary>
        public double Read(BitReader r) => Decode((ulong)r.ReadRange(0, last));
    }
}
