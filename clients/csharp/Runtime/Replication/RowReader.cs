#nullable enable
using System;

namespace Gamewire.Replication
{
    /// <summary>Reads rows, as "Rows" in docs/replication-format.md has them. Its arrays are scratch.</summary>
    internal sealed class RowReader
    {
        // A column's symbols are the classes of its miss, and then these.
        private const int SameAsBase = 0, SameAsDefault = 1, SameAsOlder = 2, FromDefault = 3, Shortcuts = 4;

        private readonly BitReader r;
        private readonly int[] signals;
        private readonly bool[] coded;
        private readonly ulong[] reframedBase, reframedOlder;

        public RowReader(BitReader r, int columns)
        {
            this.r = r;
            signals = new int[2 + 2 * columns];
            coded = new bool[columns];
            reframedBase = new ulong[columns];
            reframedOlder = new ulong[columns];
        }

        public static int Symbols(in Column column) => Numbers.Classes(column.Width) + Shortcuts;

        /// <summary>Overwrites row, which holds nonsense if the reader fails.</summary>
        public void Read(Shape shape, Plan plan, Tables tables, Basis basis, ulong[] row)
        {
            Array.Copy(basis.Base, row, shape.Count);
            signals[1] = 2 * Bits.Width((ulong)basis.Age);
            bool quiet = false;
            for (int i = 0; i < shape.Count; i++)
            {
                (signals[2 + 2 * i], signals[3 + 2 * i]) = (shape.Columns[i].Distance(basis.Base[i], basis.Older[i]), 0);
                coded[i] = plan.Rules[i].Dense || basis.Base[i] != basis.Older[i];
                quiet |= !coded[i];
            }
            if (quiet) ReadList(plan, tables);

            for (int pass = 0; pass < 2; pass++)
            {
                for (int i = 0; i < shape.Count; i++)
                {
                    if (coded[i] && plan.Rules[i].Late == (pass == 1)) ReadValue(shape, plan, tables, ref basis, row, i);
                }
            }
        }

        private void ReadList(Plan plan, Tables tables)
        {
            for (int after = 0, step; (step = tables.Read(r, plan.Lists[after], plan.Lists.Length)) != 0; coded[after - 1] = true)
            {
                after += step;
                if (after < plan.Lists.Length) continue;
                r.Fail("a row names a column that it lacks");
                return;
            }
        }

        private void ReadValue(Shape shape, Plan plan, Tables tables, ref Basis basis, ulong[] row, int i)
        {
            Rule rule = plan.Rules[i];
            Column column = shape.Columns[i];
            ulong predicted = rule.Predict(shape, basis, row, i);
            int classes = Numbers.Classes(column.Width), symbol = tables.Read(r, rule.Table(signals), classes + Shortcuts);
            ulong value = (symbol - classes) switch
            {
                SameAsBase => basis.Base[i],
                SameAsDefault => shape.Defaults[i],
                SameAsOlder => basis.Older[i],
                FromDefault => unchecked(shape.Defaults[i] + (ulong)ReadSigned(r.ReadIndex(classes))),
                _ => rule.Arrive(predicted, ReadSigned(symbol)),
            };
            row[i] = Bits.Low(value, column.Width);
            if (!column.Valid(row[i])) r.Fail("a Float's number stands for no float");
            long miss = rule.Miss(column, row[i], predicted);
            signals[3 + 2 * i] = Bits.Width(Bits.Zigzag(miss));
            if (rule.Role == Role.Rotation) Reframe(shape, ref basis, i, row[i]);
            else if (plan.Noise > 0 && rule.Paces) basis.Pace(column.Diff(predicted, basis.Base[i]), miss, plan.Noise);
        }

        private void Reframe(Shape shape, ref Basis basis, int first, ulong largest)
        {
            if (largest == basis.Base[first] && largest == basis.Older[first]) return;
            Array.Copy(basis.Base, reframedBase, shape.Count);
            Array.Copy(basis.Older, reframedOlder, shape.Count);
            basis.Base = reframedBase;
            basis.Older = reframedOlder;
            Rotations.Reframe(shape, basis.Base, first, largest);
            Rotations.Reframe(shape, basis.Older, first, largest);
            for (int i = first + 1; i < first + 4; i++) signals[2 + 2 * i] = shape.Columns[i].Distance(basis.Base[i], basis.Older[i]);
        }

        private long ReadSigned(int numberClass) => Bits.Unzigzag(r.ReadNumber(numberClass));
    }
}
