#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire.Replication
{
    /// <summary>The records that are arriving in pieces. Each grows with what has arrived, whatever size the server claims. Nothing changes until Commit.</summary>
    internal sealed class Parcels
    {
        public const int BlockBytes = 16;
        private const int HeldBlockBytes = 2 * BlockBytes, MaxBlocks = 1 << 22;
        private const int SpareBlocks = 128; // bounds the assembly that is kept for the next parcel

        private readonly Dictionary<int, Assembly> bySlot = new Dictionary<int, Assembly>();
        private readonly List<int> dropped = new List<int>();
        private Assembly? spare;
        private byte[] whole = Array.Empty<byte>();

        // The piece that was last read.
        private readonly List<Block> piece = new List<Block>();
        private Assembly? into; // null if its parcel is new
        private int slot, size, first, fresh;

        /// <summary>The bytes that the blocks count for.</summary>
        public long Held { get; private set; }

        /// <summary>The tick of the piece's parcel.</summary>
        public ulong Tick { get; private set; }

        /// <summary>The bytes that keeping the piece would add to Held.</summary>
        public long Growth => (long)fresh * HeldBlockBytes;

        /// <summary>Whether the piece is all that its parcel lacks.</summary>
        public bool Completes => (into?.Blocks.Count ?? 0) + fresh == size;

        public void ReadPiece(BitReader r, in Header h)
        {
            if (h.Age > h.Tick) r.Fail("its parcel is from before the first tick");
            Tick = unchecked(h.Tick - (h.Age - 1));
            slot = h.First;
            size = 1 + r.ReadUpTo(MaxBlocks - 1);
            first = r.ReadIndex(size);
            piece.Clear();
            for (int n = 1 + r.ReadUpTo(size - first - 1); n > 0 && !r.Failed; n--) piece.Add(new Block { Low = r.ReadBits(64), High = r.ReadBits(64) });

            if (!bySlot.TryGetValue(slot, out into) || into.Tick != Tick || into.Size != size) into = null;
            fresh = 0;
            for (int i = 0; i < piece.Count; i++) fresh += into?.Blocks.ContainsKey(first + i) == true ? 0 : 1;
        }

        /// <summary>Returns the parcel that the piece completes, which is valid until the next call.</summary>
        public ArraySegment<byte> Join()
        {
            if (whole.Length < size * BlockBytes) whole = new byte[size * BlockBytes];
            for (int i = 0; i < size; i++)
            {
                Block block = i >= first && i - first < piece.Count ? piece[i - first] : into!.Blocks[i];
                for (int k = 0; k < BlockBytes; k++) whole[i * BlockBytes + k] = unchecked((byte)((k < 8 ? block.Low : block.High) >> 8 * (k % 8)));
            }
            return new ArraySegment<byte>(whole, 0, size * BlockBytes);
        }

        /// <summary>Keeps a piece that does not complete its parcel.</summary>
        public void Commit()
        {
            if (into == null)
            {
                Drop(slot);
                into = bySlot[slot] = spare ?? new Assembly();
                spare = null;
                (into.Tick, into.Size) = (Tick, size);
            }
            for (int i = 0; i < piece.Count; i++) into.Blocks[first + i] = piece[i];
            Held += Growth;
        }

        /// <summary>Forgets the parcels of some slots, since the server has said something else of those.</summary>
        public void DropAll(int start, int count)
        {
            if (bySlot.Count == 0) return;
            if (count <= bySlot.Count)
            {
                for (int i = start; i < start + count; i++) Drop(i);
                return;
            }
            dropped.Clear();
            foreach (KeyValuePair<int, Assembly> entry in bySlot)
            {
                if (entry.Key >= start && entry.Key < start + count) dropped.Add(entry.Key);
            }
            foreach (int i in dropped) Drop(i);
        }

        private void Drop(int index)
        {
            if (!bySlot.Remove(index, out Assembly? assembly)) return;
            Held -= (long)assembly.Blocks.Count * HeldBlockBytes;
            if (assembly.Blocks.Count > SpareBlocks) return;
            assembly.Blocks.Clear();
            spare = assembly;
        }

        private struct Block
        {
            public ulong Low, High;
        }

        private sealed class Assembly
        {
            public readonly Dictionary<int, Block> Blocks = new Dictionary<int, Block>();
            public ulong Tick;
            public int Size; // in blocks
        }
    }
}
