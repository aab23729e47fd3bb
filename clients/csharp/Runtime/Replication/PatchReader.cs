#nullable enable
using System;

namespace Gamewire.Replication
{
    /// <summary>Makes a new value of a form from an old one and a patch. See "Lists" in docs/replication-format.md.</summary>
    internal sealed class PatchReader
    {
        public const string TooLarge = "the entities' lists are too large";
        private const int GroupFields = 8, RawBits = 8;

        private readonly BitReader r;
        private readonly WireList<ulong> codes = new WireList<ulong>();
        private int room;

        public PatchReader(BitReader r) => this.r = r;

        /// <summary>Whether the last Read failed for want of room.</summary>
        public bool Overflowed { get; private set; }

        /// <summary>Returns at most room codes, which are valid until the next Read and mean nothing if the reader has failed.</summary>
        public Span<ulong> Read(Form form, Span<ulong> old, int room)
        {
            this.room = room;
            Overflowed = false;
            codes.Clear();
            ReadItem(form, old);
            return codes.AsSpan();
        }

        // Returns what follows the old value.
        private Span<ulong> ReadItem(Form form, Span<ulong> old)
        {
            int n = form.Members.Length;
            if (n == 0 && r.ReadBool()) r.Fail("an item without fields has changed");
            bool flagged = true;
            for (int i = 0; i < n; i++)
            {
                Member m = form.Members[i];
                if (n > GroupFields && i % GroupFields == 0) flagged = r.ReadBool();
                Span<ulong> was = m.Cut(ref old);
                bool changed = n == 1 || (flagged && r.ReadBool());
                if (!changed) Keep(was);
                else if (m.Item == null) Keep(ReadNumber(m.Field.Bits, was[0]));
                else ReadList(m.Item, m.Field.Max, (int)was[0], was.Slice(1));
            }
            return old;
        }

        private ulong ReadNumber(int width, ulong old)
        {
            if (width <= RawBits || !r.ReadBool()) return r.ReadBits(width);
            int length = r.ReadIndex(width);
            ulong miss = length == 0 ? 0 : 1UL << (length - 1) | r.ReadBits(length - 1);
            return Bits.Low(unchecked(old + (ulong)Bits.Unzigzag(miss)), width);
        }

        private void ReadList(Form item, int max, int left, Span<ulong> old)
        {
            int start = codes.Count, done = 0; // items of the new list
            Keep(0);
            int edits = r.ReadUpTo(2 * max);
            int low = Math.Max(Bits.Width((ulong)(left / Math.Max(edits, 1))) - 1, 0);
            for (; edits > 0 && !r.Failed; edits--)
            {
                int gap = ReadGap(low, left), size = item.Size(old, gap);
                Keep(old.Slice(0, size));
                old = old.Slice(size);
                left -= gap;
                done += gap;
                if (left > 0 && !r.ReadBool())
                {
                    old = ReadItem(item, old);
                    left--;
                    done++;
                }
                else if (left > 0 && r.ReadBool())
                {
                    int n = 1 + r.ReadUpTo(left - 1);
                    old = old.Slice(item.Size(old, n));
                    left -= n;
                }
                else
                {
                    for (int n = 1 + r.ReadUpTo(max - done - 1); n > 0 && !r.Failed; n--, done++) ReadItem(item, item.Defaults);
                }
            }
            if (done + left > max) r.Fail("a list has too many items");
            Keep(old);
            if (!r.Failed) codes[start] = (ulong)(done + left);
        }

        private int ReadGap(int low, int most)
        {
            int gap = 0;
            while (gap <= most && !r.ReadBool() && !r.Failed) gap += 1 << low;
            gap += (int)r.ReadBits(low);
            if (gap > most) r.Fail("an edit is beyond the end of its list");
            return r.Failed ? 0 : gap;
        }

        private void Keep(ulong code)
        {
            if (Fits(1)) codes.Add(code);
        }

        private void Keep(Span<ulong> more)
        {
            if (Fits(more.Length)) codes.Append(more);
        }

        private bool Fits(int more)
        {
            if (!r.Failed && codes.Count + more > room)
            {
                Overflowed = true;
                r.Fail(TooLarge);
            }
            return !r.Failed;
        }
    }
}
