#nullable enable
using System;
using System.Text;

namespace Gamewire
{
    /// <summary>Turns the plain fields of an entity into codes, and back. What is out of range clamps or wraps.</summary>
    public static class Codes
    {
        /// <summary>Returns 1 for true.</summary>
        public static ulong OfBool(bool v) => v ? 1UL : 0UL;

        /// <summary>Returns the low n bits of v.</summary>
        public static ulong OfSigned(long v, int n) => Bits.Low(unchecked((ulong)v), n);

        /// <summary>Takes the low n bits of a code as two's complement.</summary>
        public static long ToSigned(ulong code, int n) => Bits.SignExtend(code, n);

        /// <summary>Returns v - lo, after clamping v.</summary>
        public static ulong OfRange(long v, long lo, long hi) => unchecked((ulong)(Math.Clamp(v, lo, hi) - lo));

        /// <inheritdoc cref="OfRange"/>
        public static ulong OfUnsignedRange(ulong v, long lo, long hi) => OfRange((long)Math.Min(v, long.MaxValue), lo, hi);

        /// <summary>Returns lo + code, but at most hi.</summary>
        public static long ToRange(ulong code, long lo, long hi) => unchecked(lo + (long)Math.Min(code, (ulong)(hi - lo)));

        /// <summary>Returns the IEEE 754 bits of v.</summary>
        public static ulong OfFloat32(float v) => unchecked((uint)BitConverter.SingleToInt32Bits(v));

        /// <summary>Takes the low 32 bits of a code as a float.</summary>
        public static float ToFloat32(ulong code) => BitConverter.Int32BitsToSingle(unchecked((int)code));

        /// <summary>Returns the IEEE 754 bits of v.</summary>
        public static ulong OfFloat64(double v) => unchecked((ulong)BitConverter.DoubleToInt64Bits(v));

        /// <summary>Takes a code as a double.</summary>
        public static double ToFloat64(ulong code) => BitConverter.Int64BitsToDouble(unchecked((long)code));

        /// <summary>Returns the code of a list's length.</summary>
        public static ulong OfCount(int count) => (ulong)count;

        /// <summary>Takes a code as a list's length, but at most limit.</summary>
        public static int ToCount(ulong code, int limit) => (int)Math.Min(code, (ulong)limit);

        /// <summary>Stores a count and the bytes from index at, and returns the index after the last.</summary>
        public static int OfBytes(WireList<byte> bytes, ulong[] codes, int at)
        {
            codes[at++] = OfCount(bytes.Count);
            foreach (byte b in bytes) codes[at++] = b;
            return at;
        }

        /// <summary>Undoes <see cref="OfBytes"/>, and returns the same index.</summary>
        public static int ToBytes(ulong[] codes, int at, int limit, WireList<byte> bytes)
        {
            bytes.Resize(ToCount(codes[at++], limit));
            for (int i = 0; i < bytes.Count; i++) bytes[i] = unchecked((byte)codes[at++]);
            return at;
        }

        /// <summary>Is <see cref="OfBytes"/> for a text's UTF-8. Null is empty, and so is a text with half a surrogate pair.</summary>
        public static int OfText(string? text, ulong[] codes, int at)
        {
            if (text == null || Utf8.Size(text) < 0) text = "";
            codes[at++] = OfCount(Utf8.Size(text));
            for (int i = 0; i < text.Length;)
            {
                for (uint bytes = Utf8.Next(text, ref i, out int size); size > 0; size--, bytes >>= 8) codes[at++] = bytes & 0xff;
            }
            return at;
        }

        /// <summary>Undoes <see cref="OfText"/>. It allocates nothing if that gives the text of reuse. Bytes that are not UTF-8 give "".</summary>
        public static string ToText(ulong[] codes, int at, int limit, string? reuse)
        {
            int size = ToCount(codes[at++], limit);
            if (size == 0) return "";
            if (reuse != null && Matches(reuse, codes, at, size)) return reuse;
            Span<byte> bytes = size <= 256 ? stackalloc byte[size] : new byte[size];
            for (int i = 0; i < size; i++) bytes[i] = unchecked((byte)codes[at + i]);
            string text = Encoding.UTF8.GetString(bytes);
            return Matches(text, codes, at, size) ? text : ""; // unless something was replaced
        }

        private static bool Matches(string text, ulong[] codes, int at, int count)
        {
            if (Utf8.Size(text) != count) return false;
            for (int i = 0; i < text.Length;)
            {
                for (uint bytes = Utf8.Next(text, ref i, out int size); size > 0; size--, bytes >>= 8)
                {
                    if (((codes[at++] ^ bytes) & 0xff) != 0) return false;
                }
            }
            return true;
        }
    }
}
