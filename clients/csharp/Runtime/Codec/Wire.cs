#nullable enable
using System;

namespace Gamewire
{
    /// <summary>Small steps that generated code shares.</summary>
    public static class Wire
    {
        /// <summary>Compares bits, so NaN equals itself and -0 differs from 0.</summary>
        public static bool Same(float a, float b) => Codes.OfFloat32(a) == Codes.OfFloat32(b);

        /// <inheritdoc cref="Same(float, float)"/>
        public static bool Same(double a, double b) => Codes.OfFloat64(a) == Codes.OfFloat64(b);

        /// <summary>Compares texts. Null is empty.</summary>
        public static bool Same(string? a, string? b) => (a ?? "") == (b ?? "");

        /// <summary>Compares bytes.</summary>
        public static bool Same(WireList<byte> a, WireList<byte> b) => a.AsSpan().SequenceEqual(b.AsSpan());

        /// <summary>Makes into a copy of from.</summary>
        public static void Copy(WireList<byte> into, WireList<byte> from) => into.SetAll(from.AsSpan());

        /// <summary>Orders a map's keys that are arrays, by the first item in which they differ.</summary>
        public static int CompareKeys<T>(T[] a, T[] b) where T : IComparable<T> => a.AsSpan().SequenceCompareTo(b);

        /// <summary>Returns an array of new items.</summary>
        public static T[] Array<T>(int length, Func<T> create)
        {
            var items = new T[length];
            for (int i = 0; i < length; i++) items[i] = create();
            return items;
        }
    }
}
