#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire.Replication
{
    /// <summary>The public or the private lists of a version. They do not change while held, so the versions of an entity that only moves share them.</summary>
    internal sealed class Contents
    {
        public readonly ulong[] Room;
        public int Count, Holders;

        public Contents(int room) => Room = new ulong[room];

        public Span<ulong> Codes => new Span<ulong>(Room, 0, Count);

        public Contents Hold()
        {
            Holders++;
            return this;
        }
    }

    /// <summary>Recycles contents, whose rooms are powers of two.</summary>
    internal sealed class Shelf
    {
        public const int CodeBytes = 8;
        private const int SpareCodes = 1 << 16; // bounds the spares of each size, but for the first

        private readonly Stack<Contents>[] spare = Wire.Array(Bits.Width(Form.MostCodes), () => new Stack<Contents>());

        /// <summary>The bytes in those that are out.</summary>
        public long Held { get; private set; }

        /// <summary>Returns a copy of codes that is held once.</summary>
        public Contents Take(Span<ulong> codes)
        {
            int size = SizeClass(codes.Length);
            Contents contents = spare[size].Count > 0 ? spare[size].Pop() : new Contents(1 << size);
            codes.CopyTo(contents.Room);
            contents.Count = codes.Length;
            Held += CodeBytes * codes.Length;
            return contents.Hold();
        }

        public void Release(Contents? contents)
        {
            if (contents == null || --contents.Holders > 0) return;
            Held -= CodeBytes * contents.Count;
            int size = SizeClass(contents.Count);
            if (spare[size].Count <= SpareCodes >> size) spare[size].Push(contents);
        }

        private static int SizeClass(int codes) => Bits.Width((ulong)Math.Max(codes, 1) - 1);
    }
}
