#nullable enable
using System;

namespace Gamewire.Replication
{
    /// <summary>What a rule takes its column to be.</summary>
    internal enum Role { Number, Real, Angle, Rotation }

    /// <summary>How one column is predicted, and which tables code the miss. A new one is plain.</summary>
    internal sealed class Rule
    {
        private const int MaxTerms = 7, Contexts = 16, Features = 7;
        private const ulong MaxPeriod = 1UL << 32;

        private readonly (Feature Feature, int Column, long Weight)[] terms = new (Feature, int, long)[MaxTerms];
        private readonly int[] tables = new int[1 + Contexts]; // the general one first
        private int termCount, signalA, signalB;
        private long period; // of an angle

        private enum Feature { Trend, Change, Rate, Age, Turn } // a turn of each of three parts

        /// <summary>Whether the column is in every row.</summary>
        public bool Dense { get; private set; }

        /// <summary>Whether it has a rate or turn term, and so is read after the columns that have none.</summary>
        public bool Late { get; private set; }

        /// <summary>Whether its column is a position, whose miss tells the time.</summary>
        public bool Paces { get; private set; }

        public Role Role { get; private set; }

        public void Read(BitReader r, Tables into, Shape shape, int column)
        {
            int columns = shape.Count, alphabet = RowReader.Symbols(shape.Columns[column]);
            Dense = r.ReadBool();
            Role = (Role)r.ReadUpTo((int)Role.Rotation);
            period = Role == Role.Angle ? (long)Math.Min(r.ReadGamma(), MaxPeriod + 1) : 0;
            termCount = r.ReadUpTo(MaxTerms);
            Late = Paces = false;
            bool suits = period <= (long)MaxPeriod && (Role != Role.Real || shape.Columns[column].IsFloat) && (Role != Role.Rotation || Rotations.Fit(shape, column));
            for (int i = 0; i < termCount; i++)
            {
                terms[i] = ((Feature)r.ReadIndex(Features), r.ReadIndex(columns), Bits.Unzigzag(r.ReadBits(r.ReadIndex(32))));
                int part = terms[i].Feature - Feature.Turn;
                Late |= terms[i].Feature == Feature.Rate || part >= 0;
                Paces |= terms[i].Feature == Feature.Rate && Role == Role.Number;
                suits &= part < 0 || (terms[i].Column + 3 <= columns && Rotations.Fit(shape, column - part - 1));
            }
            if (!suits) r.Fail("a rule does not suit its column");
            (signalA, signalB) = (r.ReadIndex(2 + 2 * columns), r.ReadIndex(2 + 2 * columns));
            for (int i = 0; i < tables.Length; i++) tables[i] = into.Add(r, alphabet);
        }

        public void CopyFrom(Rule other, Tables from, Tables into)
        {
            (Dense, Late, termCount, signalA, signalB) = (other.Dense, other.Late, other.termCount, other.signalA, other.signalB);
            (Paces, Role, period) = (other.Paces, other.Role, other.period);
            other.terms.CopyTo(terms, 0);
            for (int i = 0; i < tables.Length; i++) tables[i] = into.Copy(from, other.tables[i]);
        }

        public int Table(int[] signals)
        {
            int table = tables[1 + Math.Min((signals[signalA] + signals[signalB] + 2) / 3, Contexts - 1)];
            return table != Tables.Absent ? table : tables[0];
        }

        /// <summary>Predicts a column from the basis and the row so far.</summary>
        public ulong Predict(Shape shape, in Basis basis, ulong[] row, int column)
        {
            unchecked
            {
                long sum = 1 << 15;
                for (int i = 0; i < termCount; i++)
                {
                    (Feature feature, int j, long weight) = terms[i];
                    int part = feature - Feature.Turn;
                    if (part >= 0) sum += Rotations.Turn(shape, basis, row, column - part - 1, part, j, weight) << 16;
                    else if (Role == Role.Real) sum += weight * RealValue(feature, shape, basis, row, j);
                    else if (Role == Role.Angle && feature == Feature.Trend && j == column) sum += weight * (Fold((long)(basis.Base[j] - basis.Older[j])) * basis.Age / basis.Gap);
                    else sum += weight * Value(feature, shape, basis, row, j);
                }
                long step = sum >> 16;
                if (Role == Role.Real && step != 0) return shape.Columns[column].FromReal(Column.ToReal(basis.Base[column]) + step);
                return basis.Base[column] + (ulong)step;
            }
        }

        /// <summary>The way from a prediction to a number.</summary>
        public long Miss(in Column column, ulong number, ulong predicted) =>
            Role == Role.Angle ? Fold(unchecked((long)(number - predicted))) : column.Diff(number, predicted);

        /// <summary>The number that a prediction missed by so much.</summary>
        public ulong Arrive(ulong predicted, long miss) => unchecked(Role == Role.Angle ? (ulong)Mod((long)predicted + miss) : predicted + (ulong)miss);

        private static long Value(Feature feature, Shape shape, in Basis basis, ulong[] row, int j) => unchecked(feature switch
        {
            Feature.Trend => shape.Columns[j].Diff(basis.Base[j], basis.Older[j]) * basis.Age / basis.Gap,
            Feature.Change => shape.Columns[j].Diff(row[j], basis.Base[j]),
            Feature.Rate => basis.Rate(shape, row, j),
            _ => basis.Age,
        });

        private static long RealValue(Feature feature, Shape shape, in Basis basis, ulong[] row, int j)
        {
            if (feature == Feature.Age || !shape.Columns[j].IsFloat) return Value(feature, shape, basis, row, j) << Column.RealShift;
            return unchecked(feature switch
            {
                Feature.Trend => (Column.ToReal(basis.Base[j]) - Column.ToReal(basis.Older[j])) * basis.Age / basis.Gap,
                Feature.Change => Column.ToReal(row[j]) - Column.ToReal(basis.Base[j]),
                _ => basis.RealRate(row, j),
            });
        }

        private long Fold(long d) => Mod(unchecked(d + period / 2)) - period / 2;

        private long Mod(long n) => (n % period + period) % period;
    }
}
