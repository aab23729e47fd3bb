#nullable enable
using System;

namespace Gamewire.Replication
{
    /// <summary>Prediction for the four columns of a rotation, as "Rotations" in docs/replication-format.md has it.</summary>
    internal static class Rotations
    {
        private const int AngleShift = 20;
        private const long MaxHalfAngle = 2 << AngleShift;

        /// <summary>Whether the columns from first on have a rotation's widths.</summary>
        public static bool Fit(Shape shape, int first)
        {
            if (first < 0 || first + 4 > shape.Count || shape.Columns[first].Width != 2) return false;
            int width = shape.Columns[first + 1].Width;
            return width >= 4 && width <= 20 && shape.Columns[first + 2].Width == width && shape.Columns[first + 3].Width == width;
        }

        /// <summary>Gives a row's rotation the parts that it would have with another one left out.</summary>
        public static void Reframe(Shape shape, ulong[] row, int first, ulong largest)
        {
            if (row[first] == largest) return;
            Span<long> q = stackalloc long[4];
            long zero = Expand(shape, row, first, row[first], q);
            long sign = q[(int)(largest & 3)] < 0 ? -1 : 1;
            for (int k = 0; k < 3; k++) row[first + 1 + k] = unchecked((ulong)(zero + sign * q[PartIndex(k, largest)]));
        }

        /// <summary>How far a part moves, if the three columns from spin on are an angular velocity.</summary>
        public static long Turn(Shape shape, in Basis basis, ulong[] row, int first, int part, int spin, long weight)
        {
            unchecked
            {
                Span<long> h = stackalloc long[3];
                long square = 0;
                for (int axis = 0; axis < 3; axis++)
                {
                    int j = spin + axis;
                    long rate = shape.Columns[j].IsFloat ? basis.RealRate(row, j) : basis.Rate(shape, row, j);
                    h[axis] = Math.Min(Math.Max(weight * rate >> 16, -MaxHalfAngle), MaxHalfAngle);
                    square += h[axis] * h[axis];
                }
                square >>= AngleShift;
                long fourth = square * square >> AngleShift;
                long sinc = (1 << AngleShift) - square / 6 + fourth / 120;
                long cosLessOne = fourth / 24 - square / 2;

                Span<long> q = stackalloc long[4];
                Expand(shape, basis.Base, first, row[first], q);
                int i = PartIndex(part, row[first]);
                long product = i < 3
                    ? h[i] * q[3] + h[(i + 1) % 3] * q[(i + 2) % 3] - h[(i + 2) % 3] * q[(i + 1) % 3]
                    : -(h[0] * q[0] + h[1] * q[1] + h[2] * q[2]);
                return ((product >> AngleShift) * sinc + q[i] * cosLessOne) >> AngleShift;
            }
        }

        // Fills q with the whole quaternion, and returns the number that stands for zero.
        private static long Expand(Shape shape, ulong[] row, int first, ulong largest, Span<long> q)
        {
            unchecked
            {
                long zero = (1L << (shape.Columns[first + 1].Width - 1)) - 1;
                long square = 2 * zero * zero;
                for (int k = 0; k < 3; k++)
                {
                    long part = (long)row[first + 1 + k] - zero;
                    q[PartIndex(k, largest)] = part;
                    square -= part * part;
                }
                q[(int)(largest & 3)] = (long)Math.Sqrt(Math.Min(Math.Max(square, 0), 1L << 48));
                return zero;
            }
        }

        private static int PartIndex(int k, ulong largest) => k >= (int)(largest & 3) ? k + 1 : k;
    }
}
