#nullable enable
using System;
using System.Buffers.Binary;

namespace Gamewire
{
    /// <summary>
    /// Appends bit fields to a buffer of its own, which grows as needed and is kept across <see cref="Reset"/>.
    /// Errors are sticky: after the first, writes have no effect, so check <see cref="Failed"/> once, at the end.
    /// A writer is for one thread at a time, and keeps nothing that it is given.
    /// </summary>
    public sealed class BitWriter
    {
        private const int MaxBytes = 1 << 27; // an int still counts the bits
        private const int Slack = 16; // a write stores up to 9 bytes

        private byte[] buffer; // in the last byte, the bits above Length are zero
        private BitFault fault;

        /// <summary>Makes an empty writer with room for some bytes.</summary>
        public BitWriter(int capacity = 256) => buffer = new byte[Math.Max(capacity, 0) + Slack];

        /// <summary>The number of bits written.</summary>
        public int Length { get; private set; }

        /// <summary>What has been written, padded with zero bits. It is valid until the writer next changes.</summary>
        public ArraySegment<byte> Bytes => new ArraySegment<byte>(buffer, 0, (Length + 7) >> 3);

        /// <summary>Whether there has been an error since <see cref="Reset"/>.</summary>
        public bool Failed { get; private set; }

        /// <summary>The first error and the bit at which it arose, or null.</summary>
        public string? Error => Failed ? $"write at bit {Length}: {fault}" : null;

        /// <summary>The version of the schema that the reader of these bits has. Zero means the newest, and Reset returns to that.</summary>
        public int Version { get; set; }

        /// <summary>Reports whether <see cref="Version"/> has what was added in version since.</summary>
        public bool Knows(int since) => Version == 0 || Version >= since;

        /// <summary>Empties the writer and clears its error.</summary>
        public void Reset()
        {
            (Length, Failed, Version) = (0, false, 0);
            buffer[0] = 0;
        }

        /// <summary>Makes cause the writer's error, unless it has one.</summary>
        public void Fail(string cause)
        {
            if (!Failed) (Failed, fault) = (true, new BitFault(cause));
        }

        private void Fail(string format, long a, long b = 0, long c = 0)
        {
            if (!Failed) (Failed, fault) = (true, new BitFault(format, a, b, c));
        }

        /// <summary>Writes v in n bits, 0 to 64. It is an error if v does not fit.</summary>
        public void WriteBits(ulong v, int n)
        {
            if (n < 0 || n > 64) Fail(BitFault.BadWidth, n);
            else CheckUnsigned(v, n);
            int at = Length >> 3, used = Length & 7;
            if (Failed || (at + Slack > buffer.Length && !Grow())) return;
            BinaryPrimitives.WriteUInt64LittleEndian(new Span<byte>(buffer, at, 8), buffer[at] | (v << used));
            buffer[at + 8] = (byte)(v >> 1 >> (63 - used));
            Length += n;
        }

        private bool Grow()
        {
            if (buffer.Length >= MaxBytes) Fail("a writer holds at most {0} bytes; split the data", MaxBytes);
            else Array.Resize(ref buffer, Math.Min(2 * buffer.Length, MaxBytes));
            return !Failed;
        }

        /// <summary>Writes one bit, set for true.</summary>
        public void WriteBool(bool v) => WriteBits(v ? 1UL : 0UL, 1);

        /// <summary>Writes a bit that says whether something follows, and returns it.</summary>
        public bool WriteIf(bool follows)
        {
            WriteBool(follows);
            return follows;
        }

        /// <summary>Writes a set of flags in the bits that mask spans. It is an error if v has one outside mask.</summary>
        public void WriteFlags(ulong v, ulong mask)
        {
            if ((v & ~mask) != 0) Fail("0x{0:x} has a bit that is none of the flags 0x{1:x}", unchecked((long)v), unchecked((long)mask));
            WriteBits(v, Bits.Width(mask));
        }

        /// <summary>Writes v in n bits of two's complement. It is an error if v does not fit.</summary>
        public void WriteSigned(long v, int n)
        {
            CheckSigned(v, n);
            WriteBits(Codes.OfSigned(v, n), n);
        }

        private void CheckSigned(long v, int n)
        {
            if (n >= 0 && n < 64 && Codes.ToSigned(unchecked((ulong)v), n) != v) Fail("{0} does not fit in {1} signed bits; clamp it or widen the field", v, n);
        }

        private void CheckUnsigned(ulong v, int n)
        {
            if (Bits.Low(v, n) != v) Fail($"{v} does not fit in {n} bits; clamp it or widen the field");
        }

        /// <summary>Writes v - lo in the fewest bits that hold hi - lo. It is an error if v is outside lo..hi.</summary>
        public void WriteRange(long v, long lo, long hi)
        {
            if (v < lo || v > hi) Fail("{0} is outside {1}..{2}; clamp it or widen the range", v, lo, hi);
            else WriteBits(unchecked((ulong)(v - lo)), Bits.RangeWidth(lo, hi));
        }

        /// <summary>Writes the 32 IEEE 754 bits of v.</summary>
        public void WriteFloat32(float v) => WriteBits(Codes.OfFloat32(v), 32);

        /// <summary>Writes the 64 IEEE 754 bits of v.</summary>
        public void WriteFloat64(double v) => WriteBits(Codes.OfFloat64(v), 64);

        /// <summary>Writes v in 8 to 80 bits, 8 for each 7 that it needs. It is an error if v exceeds width bits.</summary>
        public void WriteUvarint(ulong v, int width = 64)
        {
            CheckUnsigned(v, width);
            for (; v >= 0x80; v >>= 7) WriteBits((v & 0x7f) | 0x80, 8);
            WriteBits(v, 8);
        }

        /// <summary>Writes v in 8 to 80 bits, fewer the nearer it is to zero. It is an error if v exceeds width signed bits.</summary>
        public void WriteVarint(long v, int width = 64)
        {
            CheckSigned(v, width);
            WriteUvarint(Bits.Zigzag(v));
        }

        /// <summary>Writes v as its difference from a value that the reader also holds, in 1 to 76 bits.</summary>
        public void WriteDelta(long v, long baseline)
        {
            ulong difference = Bits.Zigzag(unchecked(v - baseline));
            int width = Bits.Width(difference), k = Bits.Width((ulong)width + 1) - 1;
            WriteBits(((Bits.Low((ulong)width + 1, k) << 1) | 1) << k, 2 * k + 1);
            if (width > 1) WriteBits(Bits.Low(difference, width - 1), width - 1);
        }

        /// <summary>Writes the length of a list of at most limit items.</summary>
        public void WriteCount(int count, int limit)
        {
            if (count > limit) Fail("length {0} exceeds the limit of {1}; send less or raise the limit", count, limit);
            WriteRange(count, 0, limit);
        }

        /// <summary>Reports whether an array has the length that its schema gives, and fails the writer if not.</summary>
        public bool CheckLength(int length, int wanted)
        {
            if (length != wanted) Fail("an array has {0} items, and its schema {1}", length, wanted);
            return length == wanted;
        }

        /// <inheritdoc cref="WriteBytes(ReadOnlySpan{byte}, int)"/>
        public void WriteBytes(WireList<byte> data, int limit) => WriteBytes(data.AsSpan(), limit);

        /// <summary>Writes the length of data, at most limit, and then data, without aligning.</summary>
        public void WriteBytes(ReadOnlySpan<byte> data, int limit)
        {
            WriteCount(data.Length, limit);
            WriteOctets(data);
        }

        /// <summary>Writes text as UTF-8, of at most limit bytes. Null is empty. Half a surrogate pair is an error.</summary>
        public void WriteString(string? text, int limit)
        {
            text ??= "";
            int bytes = Utf8.Size(text);
            if (bytes < 0) Fail("text has half a surrogate pair; cut strings between characters");
            WriteCount(bytes, limit);
            for (int i = 0; i < text.Length && !Failed;) WriteBits(Utf8.Next(text, ref i, out int size), 8 * size);
        }

        /// <summary>Writes the first n bits of data, with no length.</summary>
        public void WriteRaw(ReadOnlySpan<byte> data, int n)
        {
            if (n < 0 || n > 8L * data.Length)
            {
                Fail("cannot take {0} bits from {1} bytes", n, data.Length);
                return;
            }
            WriteOctets(data.Slice(0, n >> 3));
            if ((n & 7) != 0) WriteBits(Bits.Low(Word(data.Slice(n >> 3, 1)), n & 7), n & 7);
        }

        private void WriteOctets(ReadOnlySpan<byte> data)
        {
            for (; data.Length >= 8 && !Failed; data = data.Slice(8)) WriteBits(BinaryPrimitives.ReadUInt64LittleEndian(data), 64);
            if (!Failed) WriteBits(Word(data), 8 * data.Length);
        }

        // Loads up to 8 bytes. It copies them because Mono 6.8 cannot index a ReadOnlySpan.
        private static ulong Word(ReadOnlySpan<byte> data)
        {
            Span<byte> word = stackalloc byte[8];
            word.Clear();
            data.CopyTo(word);
            return BinaryPrimitives.ReadUInt64LittleEndian(word);
        }

        /// <summary>Writes zero bits up to the next byte boundary.</summary>
        public void Align() => WriteBits(0, -Length & 7);

        /// <summary>Keeps the first n bits and takes back the rest. It does not clear an error.</summary>
        public void Truncate(int n)
        {
            if (n < 0 || n > Length) Fail("cannot truncate to {0} bits; pass an earlier Length", n);
            if (Failed) return;
            Length = n;
            buffer[n >> 3] &= (byte)((1 << (n & 7)) - 1);
        }
    }
}
