#nullable enable
using System;
using static Gamewire.Arithmetic;

namespace Gamewire
{
    /// <summary>A codec for directions in 3D, by way of an octahedron. Any thread may use it.</summary>
    public sealed class UnitVecCodec
    {
        private readonly int partBits;
        private readonly long radius; // of the octahedron, in steps; also the code of 0

        /// <summary>Makes a codec that spends 2 to 20 bits on each of two coordinates.</summary>
        /// <exception cref="ArgumentException">bits is out of range.</exception>
        public UnitVecCodec(int bits)
        {
            Require(bits >= 2 && bits <= 20, "a unit vector takes 2 to 20 bits a coordinate");
            (partBits, radius) = (bits, (1L << (bits - 1)) - 1);
        }

        /// <summary>The size of a code.</summary>
        public int Bits => 2 * partBits;

        /// <summary>Returns the coordinates of v's direction, x in the low bits. A zero, NaN or infinite v counts as +z.</summary>
        public ulong Encode(Vec3 v)
        {
            double sum = Math.Abs((double)v.X) + Math.Abs((double)v.Y) + Math.Abs((double)v.Z);
            if (!Normalizable(sum)) (v, sum) = (new Vec3(0, 0, 1), 1);
            double scale = radius / sum;
            long x = (long)Round(Mul(v.X, scale)), room = radius - Math.Abs(x);
            long y = Math.Clamp((long)Round(Mul(v.Y, scale)), -room, room); // on the equator, both may round outwards
            if (v.Z < 0) (x, y) = Fold(x, y);
            return (ulong)((x + radius) | ((y + radius) << partBits));
        }

        /// <summary>Returns the unit vector that two coordinates stand for. Those above their range clamp.</summary>
        public Vec3 Decode(ulong x, ulong y) => Direction(Part(x), Part(y));

        private long Part(ulong code) => (long)Math.Min(code, (ulong)(2 * radius)) - radius;

        /// <summary>Stores the two coordinates of v from index at, and returns the index after them.</summary>
        public int GetCodes(Vec3 v, ulong[] codes, int at)
        {
            ulong code = Encode(v);
            (codes[at], codes[at + 1]) = (Gamewire.Bits.Low(code, partBits), code >> partBits);
            return at + 2;
        }

        private Vec3 Direction(long x, long y)
        {
            long z = radius - Math.Abs(x) - Math.Abs(y);
            if (z < 0) (x, y) = Fold(x, y);
            double k = 1 / Math.Sqrt(x * x + y * y + z * z);
            return new Vec3((float)(x * k), (float)(y * k), (float)(z * k));
        }

        private (long, long) Fold(long x, long y) => ((radius - Math.Abs(y)) * (x < 0 ? -1 : 1), (radius - Math.Abs(x)) * (y < 0 ? -1 : 1));

        /// <summary>Returns what a reader gets for v.</summary>
        public Vec3 Quantize(Vec3 v)
        {
            ulong code = Encode(v);
            return Decode(code & ((1UL << partBits) - 1), code >> partBits);
        }

        /// <summary>Writes the code of v.</summary>
        public void Write(BitWriter w, Vec3 v) => w.WriteBits(Encode(v), Bits);

        /// <summary>Reads a direction. A coordinate above its range is an error. After any error it returns +z.</summary>
        public Vec3 Read(BitReader r)
        {
            long x = r.ReadRange(-radius, radius), y = r.ReadRange(-radius, radius);
            return r.Failed ? new Vec3(0, 0, 1) : Direction(x, y);
        }
    }
}
