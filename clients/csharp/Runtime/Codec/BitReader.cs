#nullable enable
using System;
using System.Buffers.Binary;
using System.Text;

namespace Gamewire
{
    /// <summary>
    /// Takes bit fields from an array. No input makes it throw, loop, or allocate more than the input could hold.
    /// Errors are sticky: after the first, reads return zero or the low end of their range, so check
    /// <see cref="Failed"/> once, at the end. A reader is for one thread at a time. It never changes its input,
    /// and nothing that it returns points into it.
    /// </summary>
    public sealed class BitReader
    {
        private byte[] data = Array.Empty<byte>();
        private int offset; // of the input in data
        private int end; // in bits; equal to Position after an error
        private BitFault fault;

        /// <summary>The number of bits read. After an error, the bit at which it arose.</summary>
        public int Position { get; private set; }

        /// <summary>The number of unread bits, counting the last byte's padding. Zero after an error.</summary>
        public int Remaining => end - Position;

        /// <summary>Whether there has been an error since the last reset.</summary>
        public bool Failed { get; private set; }

        /// <summary>The first error and the bit at which it arose, or null.</summary>
        public string? Error => Failed ? $"read at bit {Position}: {fault}" : null;

        /// <summary>The version of the schema that the writer of these bits had. Zero means the newest, and Reset returns to that.</summary>
        public int Version { get; set; }

        /// <summary>Reports whether <see cref="Version"/> has what was added in version since.</summary>
        public bool Knows(int since) => Version == 0 || Version >= since;

        /// <summary>Starts reading input, which must not change meanwhile, and clears any error.</summary>
        public void Reset(ArraySegment<byte> input)
        {
            (data, offset, Position, Failed) = (input.Array ?? Array.Empty<byte>(), input.Offset, 0, false);
            Version = 0;
            if (input.Count > int.MaxValue / 8) FailAt(0, "an int cannot count the bits of {0} bytes; split the input", input.Count);
            else end = 8 * input.Count;
        }

        /// <summary>Starts reading count bytes of input, from start.</summary>
        public void Reset(byte[] input, int start, int count) => Reset(new ArraySegment<byte>(input, start, count));

        /// <summary>Makes cause the reader's error, unless it has one.</summary>
        public void Fail(string cause)
        {
            if (!Failed) (Failed, fault, end) = (true, new BitFault(cause), Position);
        }

        private ulong FailAt(int bit, string format, long a = 0, long b = 0, long c = 0)
        {
            if (!Failed) (Failed, fault, Position, end) = (true, new BitFault(format, a, b, c), bit, bit);
            return 0;
        }

        private bool Has(int n)
        {
            if (n > Remaining) FailAt(Position, "input ends early: {0} bits wanted, {1} left", n, Remaining);
            return !Failed;
        }

        /// <summary>Reads a field of n bits, 0 to 64.</summary>
        public ulong ReadBits(int n)
        {
            if (n < 0 || n > 64) return FailAt(Position, BitFault.BadWidth, n);
            if (n == 0 || !Has(n)) return 0;
            int at = offset + (Position >> 3), skip = Position & 7;
            Position += n;
            if (skip + n <= 64 && at + 8 <= data.Length)
            {
                return Bits.Low(BinaryPrimitives.ReadUInt64LittleEndian(new ReadOnlySpan<byte>(data, at, 8)) >> skip, n);
            }
            ulong v = (ulong)data[at] >> skip;
            for (int got = 8 - skip; got < n; got += 8) v |= (ulong)data[++at] << got;
            return Bits.Low(v, n);
        }

        /// <summary>Reads one bit.</summary>
        public bool ReadBool() => ReadBits(1) != 0;

        /// <summary>Reads a set of flags. One outside mask is an error.</summary>
        public ulong ReadFlags(ulong mask)
        {
            int start = Position;
            ulong v = ReadBits(Bits.Width(mask));
            return (v & ~mask) == 0 ? v : FailAt(start, "a bit is no flag; check that both sides use the same flags");
        }

        /// <summary>Reads n bits of two's complement.</summary>
        public long ReadSigned(int n) => Bits.SignExtend(ReadBits(n), n);

        /// <summary>Reads a value in lo..hi. One above hi is an error.</summary>
        public long ReadRange(long lo, long hi)
        {
            int start = Position;
            if (lo > hi) FailAt(start, "{0}..{1} is empty; give the low end first", lo, hi);
            ulong above = ReadBits(Bits.RangeWidth(lo, hi));
            if (above > unchecked((ulong)(hi - lo)))
            {
                above = FailAt(start, "a value is outside {0}..{1}; check that both sides use the same range", lo, hi);
            }
            return unchecked(lo + (long)above);
        }

        /// <summary>Reads 32 IEEE 754 bits. A peer can send NaN or an infinity this way.</summary>
        public float ReadFloat32() => Codes.ToFloat32(ReadBits(32));

        /// <summary>Reads 64 IEEE 754 bits.</summary>
        public double ReadFloat64() => Codes.ToFloat64(ReadBits(64));

        /// <summary>Reads a varint. One that exceeds width bits or is not in its shortest form is an error.</summary>
        public ulong ReadUvarint(int width = 64)
        {
            int start = Position;
            ulong v = 0;
            for (int shift = 0; ; shift += 7)
            {
                ulong group = ReadBits(8);
                if (Failed) return 0;
                if (shift == 63 && group > 1) return FailAt(start, "varint exceeds 64 bits");
                if (shift > 0 && group == 0) return FailAt(start, "varint is not in its shortest form");
                v |= (group & 0x7f) << shift;
                if (group < 0x80) return Bits.Low(v, width) == v ? v : FailAt(start, "varint exceeds {0} bits", width);
            }
        }

        /// <summary>Reads what <see cref="BitWriter.WriteVarint"/> wrote.</summary>
        public long ReadVarint(int width = 64) => Bits.Unzigzag(ReadUvarint(width));

        /// <summary>Reads what <see cref="BitWriter.WriteDelta"/> wrote against the same baseline.</summary>
        public long ReadDelta(long baseline)
        {
            int start = Position, k = 0;
            while (k < 7 && !ReadBool()) k++;
            int width = k == 7 ? 65 : ((1 << k) | (int)ReadBits(k)) - 1;
            if (width > 64) FailAt(start, "delta exceeds 64 bits");
            ulong difference = width == 0 ? 0 : (1UL << (width - 1)) | ReadBits(width - 1);
            return Failed ? 0 : unchecked(baseline + Bits.Unzigzag(difference));
        }

        /// <summary>
        /// Reads the length of a list whose items take at least itemBits each. It is an error if the rest of
        /// the input cannot hold that many, so the result is safe to loop over or allocate for.
        /// </summary>
        public int ReadCount(int limit, int itemBits)
        {
            int start = Position, count = (int)ReadRange(0, limit);
            if (itemBits <= 0 || count <= Remaining / itemBits) return count;
            return (int)FailAt(start, "input ends early: {0} items of {1} bits announced, {2} bits left", count, itemBits, Remaining);
        }

        /// <summary>Reads a length of at most limit, and returns that many bytes in a new array.</summary>
        public byte[] ReadBytes(int limit)
        {
            var bytes = new byte[ReadCount(limit, 8)];
            ReadRaw(bytes, 8 * bytes.Length);
            return bytes;
        }

        /// <summary>Reads a length of at most limit, and replaces the content of into with that many bytes.</summary>
        public void ReadBytes(WireList<byte> into, int limit)
        {
            into.Resize(ReadCount(limit, 8));
            ReadRaw(into.AsSpan(), 8 * into.Count);
        }

        /// <summary>
        /// Reads what <see cref="BitWriter.WriteString"/> wrote. If the text is that of reuse, it returns reuse
        /// and allocates nothing. Bytes that are not UTF-8 are an error.
        /// </summary>
        public string ReadString(int limit, string? reuse = null)
        {
            int size = ReadCount(limit, 8), start = Position;
            if (size == 0) return "";
            if (reuse != null && Matches(reuse, start, size)) return reuse;
            Position = start;
            Span<byte> bytes = size <= 256 ? stackalloc byte[size] : new byte[size];
            ReadRaw(bytes, 8 * size);
            string text = Encoding.UTF8.GetString(bytes);
            if (Matches(text, start, size)) return text; // nothing was replaced
            FailAt(start, "text is not UTF-8");
            return "";
        }

        // Reads size bytes from bit start, and stops early unless they are those of text.
        private bool Matches(string text, int start, int size)
        {
            Position = start;
            if (Utf8.Size(text) != size) return false;
            for (int i = 0; i < text.Length;)
            {
                if (Utf8.Next(text, ref i, out int bytes) != ReadBits(8 * bytes)) return false;
            }
            return true;
        }

        /// <summary>Copies the next n bits to destination, padding the last byte. After an error it copies nothing.</summary>
        public void ReadRaw(Span<byte> destination, int n)
        {
            if (n < 0 || n > 8L * destination.Length) FailAt(Position, "cannot read {0} bits into {1} bytes", n, destination.Length);
            if (!Has(n)) return;
            int i = 0;
            for (; n >= 64; n -= 64, i += 8) BinaryPrimitives.WriteUInt64LittleEndian(destination.Slice(i), ReadBits(64));
            for (; n > 0; n -= 8) destination[i++] = (byte)ReadBits(Math.Min(n, 8));
        }

        /// <summary>Skips to the next byte boundary. It is an error if a skipped bit is set.</summary>
        public void Align()
        {
            int start = Position;
            if (ReadBits(-start & 7) != 0) FailAt(start, "padding is not zero; check that both sides use the same layout");
        }
    }
}
