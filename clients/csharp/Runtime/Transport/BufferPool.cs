#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire.Transport
{
    /// <summary>
    /// One connection's spare arrays, in powers of two. ArrayPool keeps too few of each size for a window of
    /// messages. Arrays above 256 KiB, and spares beyond 8 MiB, are left to the collector.
    /// </summary>
    internal sealed class BufferPool
    {
        private const int Smallest = 64, Classes = 13, Largest = Smallest << (Classes - 1), MaxSpare = 8 << 20;

        // Small arrays are made this many bytes at a time, so that a deepening backlog does not allocate in every frame.
        private const int Batch = 8 << 10;

        private readonly Stack<byte[]>[] spares = new Stack<byte[]>[Classes];
        private int spareBytes;

        public BufferPool()
        {
            for (int i = 0; i < Classes; i++) spares[i] = new Stack<byte[]>();
        }

        /// <summary>Returns an array of at least this size, holding anything.</summary>
        public byte[] Take(int size)
        {
            if (size == 0) return Array.Empty<byte>();
            if (size > Largest) return new byte[size];
            int c = Class(size);
            int length = Smallest << c;
            if (spares[c].Count > 0)
            {
                spareBytes -= length;
                return spares[c].Pop();
            }
            for (int made = length; made < Batch && spareBytes + length <= MaxSpare; made += length) Give(new byte[length]);
            return new byte[length];
        }

        public byte[] TakeCopy(ArraySegment<byte> data)
        {
            byte[] array = Take(data.Count);
            Buffer.BlockCopy(data.Array!, data.Offset, array, 0, data.Count);
            return array;
        }

        public void Give(byte[]? array)
        {
            if (array == null || array.Length == 0 || array.Length > Largest || spareBytes + array.Length > MaxSpare) return;
            spareBytes += array.Length;
            spares[Class(array.Length)].Push(array);
        }

        private static int Class(int size)
        {
            int c = 0;
            while (Smallest << c < size) c++;
            return c;
        }
    }
}
