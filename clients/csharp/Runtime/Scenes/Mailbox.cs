#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire.Scenes.Internal
{
    /// <summary>A message, and where it belongs.</summary>
    internal struct Letter
    {
        public int Epoch;
        public ulong Tick, Id;
        public ulong? Addressee; // in a demo
        public int Channel; // the schema's
        public ArraySegment<byte> Data;
        public TimeSpan At;
    }

    /// <summary>Holds messages until their ticks are drawn: by epoch and then tick, and otherwise as they came.</summary>
    internal sealed class Mailbox
    {
        private const int MaxBytes = 16 << 20;
        private const int LetterBytes = 64; // that each counts for, besides its own
        private const int LeastBuffer = 64, LargestKept = 1 << 10, MostKept = 256;

        private readonly List<Letter> waiting = new List<Letter>();
        private readonly Stack<byte[]> spare = new Stack<byte[]>();
        private long bytes;

        public int Count => waiting.Count;

        public bool Overfull => bytes > MaxBytes;

        public Letter this[int i] => waiting[i];

        /// <summary>Copies the letter's data.</summary>
        public void Add(Letter letter)
        {
            int size = letter.Data.Count;
            byte[]? buffer = spare.Count > 0 ? spare.Pop() : null;
            if (buffer == null || buffer.Length < size) buffer = new byte[Math.Max(size, LeastBuffer)];
            letter.Data.CopyTo(buffer);
            letter.Data = new ArraySegment<byte>(buffer, 0, size);
            int i = waiting.Count;
            while (i > 0 && Later(waiting[i - 1], letter)) i--;
            waiting.Insert(i, letter);
            bytes += size + LetterBytes;
        }

        public void RemoveFirst(int count)
        {
            for (int i = 0; i < count; i++)
            {
                ArraySegment<byte> data = waiting[i].Data;
                bytes -= data.Count + LetterBytes;
                if (data.Array!.Length <= LargestKept && spare.Count < MostKept) spare.Push(data.Array);
            }
            waiting.RemoveRange(0, count);
        }

        private static bool Later(in Letter a, in Letter b) => a.Epoch == b.Epoch ? a.Tick > b.Tick : Epoch.After(a.Epoch, b.Epoch);
    }
}
