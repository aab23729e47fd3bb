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
        public ulong Baseline; // its tick, or 0
    }

    /// <summary>Reads a message into edits, and changes no slot. Its work is bounded by MaxEntities, whatever the message says.</summary>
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
        private Header header;

        public Decoder(Layout layout, List<Slot?> slots, VersionPool pool) =>
            (this.layout, this.slots, this.pool, lessons, rows) = (layout, slots, pool, new Lessons(layout), new RowReader(r, layout.MostFields));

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
            DecodeResult result = Header.Read(r, layout.Fingerprint, newest, out header);
            if (result == DecodeResult.Taken && !header.Follows(newest)) return result;
            if (result == DecodeResult.Taken) result = ReadRuns(lessons.Read(r, header));
            if (result == DecodeResult.Taken)
            {
                lessons.Commit(header);
                return result;
            }
            foreach (Edit edit in Edits)
            {
                if (edit.Version != null) pool.Give(edit.Version);
            }
            return result;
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
            if (r.Remaining >= 8 || r.ReadBits(r.Remaining) != 0) r.Fail("data follows the last run");
            return r.Failed ? DecodeResult.Malformed : DecodeResult.Taken;
        }

        // Returns the slot after the last record.
        private int ReadRecords(Model model, Op op, int slot, int count)
        {
            for (; count > 0 && !r.Failed; count--, slot++)
            {
                while (op != Op.Spawn && slot < slots.Count && slots[slot]?.Present != true) slot++;
                ReadRecord(model, op, slot);
            }
            return slot;
        }

        private void ReadRecord(Model model, Op op, int index)
        {
            var edit = new Edit { Op = op, Slot = index };
            Mode mode = Mode.Update;
            if (op == Op.Spawn) (edit.Born, mode) = (unchecked(header.Tick - (r.ReadGamma() - 1)), r.ReadBool() ? Mode.Return : Mode.Fresh);

            Version? baseline = null;
            if (mode != Mode.Fresh)
            {
                Slot? slot = index < slots.Count ? slots[index] : null;
                baseline = slot?.Baseline(header.Tick, op == Op.Update ? header.Age : r.ReadGamma() - 1);
                if (baseline == null || (mode == Mode.Update && !baseline.SameEntity(slot!.Last)))
                {
                    r.Fail(NoBaseline);
                    return;
                }
                if (!header.Chained) edit.Baseline = baseline.Tick; // or else the server may yet go back to an older one
            }

            Version v = edit.Version = pool.Take();
            Edits.Add(edit);
            v.Tick = header.Tick;
            v.Kind = baseline?.Kind ?? layout.Kinds[r.ReadIndex(layout.Kinds.Length)];
            v.Id = baseline == null || (mode == Mode.Return && !r.ReadBool()) ? model.ReadId(r) : baseline.Id;
            ReadRows(model, mode, v, baseline);
        }

        private void ReadRows(Model model, Mode mode, Version v, Version? baseline)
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
            v.Owned = hidden.Count > 0 && r.ReadBool();
            if (v.Owned) rows.Read(hidden, hidden.Plain, model.Tables, new Basis(baseline?.Private ?? hidden.Defaults), v.Private);
            else hidden.Defaults.CopyTo(v.Private, 0);
        }
    }
}
