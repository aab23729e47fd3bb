#nullable enable
using System;
using static Gamewire.Arithmetic;

namespace Gamewire
{
    /// <summary>
    /// A codec for quaternions, which sends the three smallest parts. q and -q have one code, so interpolate
    /// decoded values along the shorter arc. Any thread may use it.
    /// </summary>
    public sealed class RotationCodec
    {
        // How much larger a part must be than an earlier one to count as the largest.
        private const double TieMargin = 1 + 1.0 / (1 << 22);

        private readonly int partBits;
        private readonly long zero; // the code of 0; ±1/√2 are as many steps away
        private readonly double scale; // steps per unit

        /// <summary>Makes a codec that spends 4 to 20 bits on each of three parts.</summary>
        /// <exception cref="ArgumentException">bits is out of range.</exception>
        public RotationCodec(int bits)
        {
            Require(bits >= 4 && bits <= 20, "a rotation takes 4 to 20 bits a part");
            (partBits, zero) = (bits, (1L << (bits - 1)) - 1);
            scale = Math.Sqrt(2 * zero * zero);
        }

        /// <summary>The size of a code.</summary>
        public int Bits => 2 + 3 * partBits;

        /// <summary>
        /// Returns the code of q as it is sent: the index of the largest part in the low 2 bits, then the other
        /// parts. A zero, NaN or infinite q counts as the identity.
        /// </summary>
        public ulong Encode(Quat q)
        {
            double square = Mul(q.X, q.X) + Mul(q.Y, q.Y) + Mul(q.Z, q.Z) + Mul(q.W, q.W);
            if (!Normalizable(square)) (q, square) = (Quat.Identity, 1);
            int largest = Largest(q);
            double k = (q[largest] < 0 ? -scale : scale) / Math.Sqrt(square);
            long a = (long)Round(Mul(q[largest > 0 ? 0 : 1], k));
            long b = (long)Round(Mul(q[largest > 1 ? 1 : 2], k));
            long c = (long)Round(Mul(q[largest > 2 ? 2 : 3], k));

            // Near a tie, rounding can lift a sent part above the omitted one, and the rotation would drift.
            while (Largest(Build(largest, a, b, c)) != largest)
            {
                if (Math.Abs(a) >= Math.Max(Math.Abs(b), Math.Abs(c))) a -= Math.Sign(a);
                else if (Math.Abs(b) >= Math.Abs(c)) b -= Math.Sign(b);
                else c -= Math.Sign(c);
            }
            return (ulong)(largest + (((a + zero) | ((b + zero) << partBits) | ((c + zero) << (2 * partBits))) << 2));
        }

        /// <summary>Stores the largest part's index and the other three from index at, and returns the index after them.</summary>
        public int GetCodes(Quat q, ulong[] codes, int at)
        {
            ulong code = Encode(q);
            codes[at++] = code & 3;
            for (int i = 0; i < 3; i++) codes[at++] = Gamewire.Bits.Low(code >> (2 + i * partBits), partBits);
            return at;
        }

        /// <summary>Returns the unit quaternion that four codes stand for. Those above their range clamp.</summary>
        public Quat Decode(ulong largest, ulong a, ulong b, ulong c) => Build((int)Math.Min(largest, 3), Part(a), Part(b), Part(c));

        private long Part(ulong code) => (long)Math.Min(code, (ulong)(2 * zero)) - zero;

        private Quat Build(int largest, long a, long b, long c)
        {
            long sent = a * a + b * b + c * c, omitted = 2 * zero * zero - sent;
            double step = 1 / (omitted < 0 ? Math.Sqrt(sent) : scale); // no encoder sends parts beyond unit length
            float p = (float)(a * step), q = (float)(b * step), r = (float)(c * step);
            float big = (float)(Math.Sqrt(Math.Max(omitted, 0)) * step);
            return largest switch
            {
                0 => new Quat(big, p, q, r),
                1 => new Quat(p, big, q, r),
                2 => new Quat(p, q, big, r),
                _ => new Quat(p, q, r, big),
            };
        }

        private static int Largest(Quat q)
        {
            int largest = 0;
            double bar = -1;
            for (int i = 0; i < 4; i++)
            {
                double size = Math.Abs((double)q[i]);
                if (size > bar) (largest, bar) = (i, size * TieMargin);
            }
            return largest;
        }

        /// <summary>Returns what a reader gets for q.</summary>
        public Quat Quantize(Quat q)
        {
            ulong code = Encode(q), mask = (1UL << partBits) - 1;
            return Decode(code & 3, code >> 2 & mask, code >> (2 + partBits) & mask, code >> (2 + 2 * partBits));
        }

        /// <summary>Writes the code of q.</summary>
        public void Write(BitWriter w, Quat q) => w.WriteBits(Encode(q), Bits);

        /// <summary>Reads a rotation. A part above its range is an error. After any error it returns the identity.</summary>
        public Quat Read(BitReader r)
        {
            int largest = (int)r.ReadBits(2);
            long a = r.ReadRange(-zero, zero), b = r.ReadRange(-zero, zero), c = r.ReadRange(-zero, zero);
            return r.Failed ? Quat.Identity : Build(largest, a, b, c);
        }
    }
}
