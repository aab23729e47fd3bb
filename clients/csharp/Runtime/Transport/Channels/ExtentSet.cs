#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Gamewire.Transport
{
    /// <summary>
    /// Some of the bytes of a message, noted in an array of the pool's. Fragments change size with the path, and a
    /// resend may overlap what arrived late, so both ends keep track of bytes and not of fragments.
    /// </summary>
    internal struct ExtentSet
    {
        private const int ExtentSize = 2 * sizeof(int);

        private byte[]? store;

        /// <summary>How many separate stretches there are.</summary>
        public int Count { get; private set; }

        public Extent First => Items[0];

        // The first Count are in order, with a gap between each two.
        private Span<Extent> Items => MemoryMarshal.Cast<byte, Extent>(store.AsSpan());

        /// <summary>Adds bytes, and returns how many of them are new.</summary>
        public int Add(Extent bytes, BufferPool pool)
        {
            if (bytes.Length == 0) return 0;
            if (store == null || Count * ExtentSize == store.Length) Grow(pool);
            Span<Extent> items = Items;
            int first = Search(bytes.Start), last = first, had = 0;
            for (; last < Count && items[last].Start <= bytes.End; last++)
            {
                bytes = new Extent(Math.Min(bytes.Start, items[last].Start), Math.Max(bytes.End, items[last].End));
                had += items[last].Length;
            }
            MoveTail(last, first + 1);
            items[first] = bytes;
            return bytes.Length - had;
        }

        /// <summary>Returns the first stretch of these bytes that the set lacks, or else an empty one at their end.</summary>
        public Extent FirstMissing(Extent within)
        {
            int next = Search(within.Start), start = within.Start;
            if (next < Count && Items[next].Start <= start) start = Math.Min(Items[next++].End, within.End);
            return new Extent(start, next < Count ? Math.Min(within.End, Items[next].Start) : within.End);
        }

        /// <summary>Removes the bytes before an offset, which must lie in the first stretch or at its end.</summary>
        public void RemoveBefore(int offset)
        {
            if (offset == First.End) MoveTail(1, 0);
            else Items[0] = new Extent(offset, First.End);
        }

        public void Free(BufferPool pool)
        {
            pool.Give(store);
            this = default;
        }

        // Returns the index of the first stretch that ends at or after an offset.
        private int Search(int offset)
        {
            int low = 0, high = Count;
            while (low < high)
            {
                int middle = (low + high) / 2;
                if (Items[middle].End < offset) low = middle + 1;
                else high = middle;
            }
            return low;
        }

        private void MoveTail(int from, int to)
        {
            Buffer.BlockCopy(store!, from * ExtentSize, store!, to * ExtentSize, (Count - from) * ExtentSize);
            Count += to - from;
        }

        private void Grow(BufferPool pool)
        {
            byte[] larger = pool.Take(Math.Max(2 * Count, 1) * ExtentSize);
            store?.CopyTo(larger, 0);
            pool.Give(store);
            store = larger;
        }
    }
}
