#nullable enable
using System;

namespace Gamewire
{
    /// <summary>
    /// What the codecs compute with. Their results must be the same everywhere, so all arithmetic is in double,
    /// in the order of docs/quantize-format.md: runtimes differ in the precision that they give to float.
    /// </summary>
    internal static class Arithmetic
    {
        public const double MaxMagnitude = 1e100;

        /// <summary>The share of a magnitude that rounding can explain.</summary>
        public const double Noise = 1.0 / (1L << 50);

        /// <summary>
        /// Returns a * b, rounded. A product that is then added goes through here, since Unity compiles to C++,
        /// which may fuse the two within one expression.
        /// </summary>
        public static double Mul(double a, double b) => (double)(a * b);

        /// <summary>Halves go up. Math.Round would take them to the even neighbour.</summary>
        public static double Round(double x) => Math.Floor(x + 0.5);

        /// <summary>Reports whether one can divide by a length.</summary>
        public static bool Normalizable(double length) => length > 0 && length <= double.MaxValue;

        public static void Require(bool condition, string rule)
        {
            if (!condition) throw new ArgumentException(rule);
        }
    }
}
