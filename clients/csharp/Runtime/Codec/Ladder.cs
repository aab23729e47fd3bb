#nullable enable
using System;
using static Gamewire.Arithmetic;

namespace Gamewire
{
    /// <summary>The three numbers that place a <see cref="FloatCodec"/>'s levels. quantize/ladder.go gives the reasons.</summary>
    internal readonly struct Ladder
    {
        private const double MaxDigits = 1e7, MaxPower = 1e22, MaxPerUnit = 1e6, MaxShift = 0.25;
        private const int LowBits = (1 << 12) - 1;

        public readonly double Lo, Hi, Step;

        public Ladder(double lo, double hi, double step) => (Lo, Hi, Step) = (lo, hi, step);

        /// <summary>The error that a double's rounding can explain.</summary>
        public double Noise => Magnitude * Arithmetic.Noise;

        private double Magnitude => Math.Max(Math.Abs(Lo), Math.Abs(Hi));

        public void Check()
        {
            Require(Lo <= Hi && Magnitude <= MaxMagnitude, "both ends must be numbers within ±1e100, the low end first");
            Require(Step >= 1 / MaxMagnitude && Step <= MaxMagnitude, "the step must be a positive number, from 1e-100 to 1e100");
            Require(Magnitude / Step <= 1L << 46, "the step is too fine for a double; use a larger one, or narrow the range");
        }

        /// <summary>Returns what this was before its numbers passed through float, or this if nothing shows that they did.</summary>
        public Ladder Intended()
        {
            var m = new Ladder(Unrounded(Lo), Unrounded(Hi), Unrounded(Step));
            bool zeroWas = Whole(Lo), zeroIs = m.Whole(m.Lo);
            bool rangeWas = Whole(Hi - Lo), rangeIs = m.Whole(m.Hi - m.Lo);
            bool spoiled = (zeroWas && !zeroIs) || (rangeWas && !rangeIs);
            bool shown = m.Step != Step || zeroIs != zeroWas || rangeIs;
            double shift = Math.Max(Math.Abs(Lo - m.Lo), Math.Abs(Hi - m.Hi));
            return spoiled || !shown || shift > m.Step * MaxShift ? this : m;
        }

        private bool Whole(double length) => Math.Abs(Mul(Round(length / Step), Step) - length) <= Noise;

        // Returns the 1/n or the short decimal of which x is the float, or x if there is none.
        private static double Unrounded(double x)
        {
            int bits = FloatBits(x);
            if (BitConverter.Int32BitsToSingle(bits) != x || (bits & LowBits) == 0) return x;
            double n = Round(1 / x);
            if (n != 0 && Math.Abs(n) < MaxPerUnit && FloatBits(1 / n) == bits) return 1 / n;
            for (double power = 1; power <= MaxPower; power *= 10)
            {
                double digits = Round(Mul(x, power));
                if (Math.Abs(digits) < MaxDigits && FloatBits(digits / power) == bits) return digits / power;
            }
            return x;
        }

        // Bits, since a runtime may hold a float with more precision than it has.
        private static int FloatBits(double x) => BitConverter.SingleToInt32Bits((float)x);
    }
}
