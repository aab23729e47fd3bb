#nullable enable
using System;

namespace Gamewire.Replication
{
    /// <summary>Begins a message.</summary>
    internal struct Header
    {
        public const int PartBits = 20;
        private const int LowBits = 15, MaxLesson = 1 << 20;
        private const ulong ShortReach = 1024, MaxHigh = (1UL << (64 - PartBits - LowBits)) - 1;

        public ulong Tick;
        public ulong Age; // of the baselines of updates; or 1 more than that of the parcel
        public bool Odd; // flips with each new model
        public int Part; // of the tick's messages, from 0
        public bool Chained; // it is taken only straight after the message before it
        public int After; // that message's part, if this is a tick's first
        public int First; // the slot at which the runs begin
        public bool Parcel; // a piece of that slot's parcel takes the place of runs
        public int Offset, Size; // of a piece of the next model's description

        public ulong Position => Tick << PartBits | (uint)Part;

        /// <summary>Whether a client whose last message had some position may take this one.</summary>
        public bool Follows(ulong last) => !Chained || last == (Part > 0 ? Position - 1 : unchecked(Tick - Age) << PartBits | (uint)After);

        /// <summary>What acknowledges the message. The checksum tells it from another world's message of the same tick.</summary>
        public ulong TagOf(ArraySegment<byte> message) => (Tick & 0xffff) << 32 | ((ulong)Part & 0xff) << 24 | Crc32.Of(message) >> 8;

        /// <summary>Reads the header for a client whose last message had some position.</summary>
        public static DecodeResult Read(BitReader r, Layout layout, ulong newest, out Header h)
        {
            ulong low = r.ReadBits(LowBits), ahead = Bits.Low(unchecked(low - (newest >> PartBits)), LowBits);
            h = new Header { Tick = (newest >> PartBits) + ahead, Chained = r.ReadBool(), Odd = r.ReadBool(), Age = r.ReadGamma() };
            (bool whole, ulong theirs, ulong high) = (false, layout.Fingerprint, h.Tick >> LowBits);
            if (r.ReadBool())
            {
                whole = r.ReadBool();
                if (whole) (theirs, high) = (r.ReadBits(32), r.ReadGamma() - 1);
                h.Tick = high << LowBits | low;
                h.Part = r.ReadUpTo((1 << PartBits) - 1);
                if (h.Part > 0) h.First = r.ReadUpTo(Layout.MostEntities);
                else if (h.Chained) h.After = r.ReadUpTo((1 << PartBits) - 1);
                h.Parcel = h.Part > 0 && layout.HasLists && r.ReadBool();
                h.Size = r.ReadUpTo(MaxLesson);
                if (h.Size > 0) h.Offset = r.ReadUpTo(MaxLesson - h.Size);
            }
            if (high > MaxHigh) r.Fail("its tick is not below 2^44");
            if (!r.Failed && theirs != layout.Fingerprint) return DecodeResult.Layout;
            if (!whole && newest == 0) r.Fail(Decoder.NoBaseline);
            if (r.Failed) return DecodeResult.Malformed;
            return h.Tick == 0 || h.Position <= newest || (!whole && ahead > ShortReach) ? DecodeResult.Stale : DecodeResult.Taken;
        }
    }
}
