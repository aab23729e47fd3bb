#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire.Replication
{
    /// <summary>What a run says of its slots.</summary>
    internal enum Op { End, Stop, Same, Unknown, Update, Rebase, Spawn, Leave }

    /// <summary>A run of Same or Leave, or one slot's new version.</summary>
    internal struct Edit
    {
        public Op Op;
        public int Slot, Count;
        public Version? Version;
        public ulong Born;
        public ulong Baseline; // the tick of the first version to keep, or 0
    }

    /// <summary>Reads a message into edits, and changes no slot. Its work is bounded by MaxEntities and MaxListBytes, whatever the message says.</summary>
    internal sealed class Decoder
    {
        public const string AckAdvice = "acknowledge only messages that were decoded, which delivery receipts do only on a sequenced channel";
        public const string NoBaseline = "it needs a baseline that is not held; " + AckAdvice;
        private const int RunClasses = 25;

        private readonly BitReader r = new BitReader();
        private readonly Layout layout;
        private readonly List<Slot?> slots;
        private readonly VersionPool pool;
        private readonly Lessons lessons;
        private readonly RowReader rows;
        private readonly PatchReader patches;
        private readonly Model? plain; // for parcels
        private Header header;
        private bool keepsPiece, overflowed;

        public Decoder(Layout layout, List<Slot?> slots, VersionPool pool)
        {
            (this.layout, this.slots, this.pool) = (layout, slots, pool);
            lessons = new Lessons(layout);
            rows = new RowReader(r, layout.MostFields);
            patches = new PatchReader(r);
            plain = layout.HasLists ? new Model(layout) : null;
        }

        public Parcels Parcels { get; } = new Parcels();

        // How many more bytes of lists we may hold.
        private long Room => layout.MaxListBytes - pool.Shelf.Held - Parcels.Held;

        public Header Header => header;

        public List<Edit> Edits { get; } = new List<Edit>(64);

        /// <summary>Whether any run was Unknown.</summary>
        public bool Gaps { get; private set; }

        /// <summary>Whether the last run was End.</summary>
        public bool Ended { get; private set; }

        /// <summary>Why the last message was malformed.</summary>
        public string? Fault => r.Error;

        /// <summary>If the message is taken, the caller must apply the edits, and owns their versions.</summary>
        public DecodeResult Read(ArraySegment<byte> message, ulong newest)
        {
            r.Reset(message);
            Edits.Clear();
            keepsPiece = overflowed = false;
            DecodeResult result = Header.Read(r, layout, newest, out header);
            if (result == DecodeResult.Taken && !header.Follows(newest)) return result;
            if (result == DecodeResult.Taken)
            {
                Model model = lessons.Read(r, header);
                result = header.Parcel ? ReadPiece() : ReadRuns(model);
            }
            if (result == DecodeResult.Taken)
            {
                lessons.Commit(header);
                if (keepsPiece) Parcels.Commit();
                return result;
            }
            foreach (Edit edit in Edits)
            {
                if (edit.Version != null) pool.Give(edit.Version);
            }
            return overflowed ? DecodeResult.TooLarge : result;
        }

        // If the piece completes its parcel, this reads the record too.
        private DecodeResult ReadPiece()
        {
            Gaps = true;
            Ended = false;
            int slot = header.First;
            Parcels.ReadPiece(r, header);
            if (ReadEnd(8) != DecodeResult.Taken) return DecodeResult.Malformed;
            if (slot >= layout.MaxEntities) return DecodeResult.TooManyEntities;
            if (slot < slots.Count && slots[slot]?.Last.Tick >= Parcels.Tick) return DecodeResult.Taken; // the ack of its first copy was lost
            if (!Parcels.Completes)
            {
                keepsPiece = true;
                return Parcels.Growth > Room ? DecodeResult.TooLarge : DecodeResult.Taken;
            }
            r.Reset(Parcels.Join());
            ReadRecord(plain!, Op.Spawn, slot, Parcels.Tick);
            return ReadEnd(8 * Parcels.BlockBytes);
        }

        // Only zero bits may be left, and fewer than unit.
        private DecodeResult ReadEnd(int unit)
        {
            bool padding = r.Remaining < unit;
            while (padding && r.Remaining > 0 && !r.Failed) padding = r.ReadBits(Math.Min(r.Remaining, 64)) == 0;
            if (!padding) r.Fail("data follows the last run");
            return r.Failed ? DecodeResult.Malformed : DecodeResult.Taken;
        }

        private DecodeResult ReadRuns(Model model)
        {
            (Op op, int slot) = (Op.End, header.First);
            Gaps = false;
            do
            {
                int symbol = model.ReadRun(r, op);
                op = (Op)(symbol < 2 ? symbol : 2 + (symbol - 2) / RunClasses);
                int count = symbol < 2 ? 0 : 1 + (int)r.ReadNumber((symbol - 2) % RunClasses);
                if (r.Failed) return DecodeResult.Malformed;
                if (slot + count > layout.MaxEntities) return DecodeResult.TooManyEntities;
                Gaps |= op == Op.Unknown;
                if (op == Op.End) Edits.Add(new Edit { Op = Op.Same, Slot = slot, Count = layout.MaxEntities });
                if (op == Op.Same || op == Op.Leave) Edits.Add(new Edit { Op = op, Slot = slot, Count = count });
                slot = op >= Op.Update && op <= Op.Spawn ? ReadRecords(model, op, slot, count) : slot + count;
            }
            while (op > Op.Stop);
            Ended = op == Op.End;
            return ReadEnd(8);
        }

        // Returns the slot after the last record.
        private int ReadRecords(Model model, Op op, int slot, int count)
        {
            for (; count > 0 && !r.Failed; count--, slot++)
            {
                while (op != Op.Spawn && slot < slots.Count && slots[slot]?.Present != true) slot++;
                ReadRecord(model, op, slot, header.Tick);
            }
            return slot;
        }

        private void ReadRecord(Model model, Op op, int index, ulong tick)
        {
            var edit = new Edit { Op = op, Slot = index };
            Mode mode = Mode.Update;
            if (op == Op.Spawn) (edit.Born, mode) = (unchecked(tick - (r.ReadGamma() - 1)), r.ReadBool() ? Mode.Return : Mode.Fresh);

            Version? baseline = null;
            if (mode != Mode.Fresh)
            {
                Slot? slot = index < slots.Count ? slots[index] : null;
                baseline = slot?.Baseline(tick, op == Op.Update ? header.Age : r.ReadGamma() - 1);
                if (baseline == null || (mode == Mode.Update && !baseline.SameEntity(slot!.Last)))
                {
                    r.Fail(NoBaseline);
                    return;
                }
                if (!header.Chained) edit.Baseline = baseline.Tick; // or else the server may yet go back to an older one
            }

            Version v = edit.Version = pool.Take();
            v.Tick = tick;
            v.Kind = baseline?.Kind ?? layout.Kinds[r.ReadIndex(layout.Kinds.Length)];
            v.Id = baseline == null || (mode == Mode.Return && !r.ReadBool()) ? model.ReadId(r) : baseline.Id;
            ReadState(model, mode, v, baseline, ref edit);
            Edits.Add(edit);
        }

        private void ReadState(Model model, Mode mode, Version v, Version? baseline, ref Edit edit)
        {
            (Shape open, Shape hidden) = (v.Kind.Public, v.Kind.Private);
            var basis = new Basis(baseline?.Public ?? open.Defaults);
            v.Gap = 0;
            if (mode == Mode.Update)
            {
                v.Gap = v.Tick - baseline!.Tick;
                Array.Copy(baseline.Public, v.Older, open.Count);
                basis = new Basis(baseline, v.Gap);
            }
            rows.Read(open, model.PlanOf(v.Kind, mode), model.Tables, basis, v.Public);
            Version? last = edit.Slot < slots.Count ? slots[edit.Slot]?.Last : null;
            v.PublicLists = ReadLists(open, baseline?.PublicLists, last?.PublicLists, ref edit);
            v.Owned = edit.Op == Op.Update ? baseline!.Owned : v.Kind.Form.HasPrivate && r.ReadBool();
            if (!v.Owned)
            {
                hidden.Defaults.CopyTo(v.Private, 0);
                return;
            }
            rows.Read(hidden, hidden.Plain, model.Tables, new Basis(baseline?.Private ?? hidden.Defaults), v.Private);
            v.PrivateLists = ReadLists(hidden, baseline?.PrivateLists, last?.PrivateLists, ref edit);
        }

        // Returns contents that the caller holds, or null for empty lists.
        private Contents? ReadLists(Shape shape, Contents? old, Contents? last, ref Edit edit)
        {
            if (!shape.Lists.HasLists || !r.ReadBool()) return old?.Hold();
            if (r.ReadBool()) edit.Baseline = edit.Version!.Tick - Math.Min(r.ReadGamma(), edit.Version.Tick);
            Span<ulong> codes = patches.Read(shape.Lists, shape.CodesOf(old), (int)Math.Min(Room / Shelf.CodeBytes, Form.MostCodes));
            overflowed |= patches.Overflowed;
            if (r.Failed) return null;
            // A change is repeated until it is acknowledged.
            return last != null && last.Codes.SequenceEqual(codes) ? last.Hold() : pool.Shelf.Take(codes);
        }
    }
}
