#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire.Replication
{
    /// <summary>A field as it travels: an unsigned number of some width. A float that is whole travels as that integer.</summary>
    internal readonly struct Column
    {
        public const int RealShift = 20; // a float's value is predicted in units of 2^-20
        private const long Zero = 3L << 31, Reach = 1 << 24; // of whole floats

        public readonly int Field; // its index in the kind
        public readonly int Width;
        public readonly bool IsFloat;

        public Column(int index, in EntityField field) => (Field, Width, IsFloat) = (index, field.Float ? 33 : field.Bits, field.Float);

        public ulong Number(ulong code)
        {
            if (!IsFloat) return code;
            double value = Codes.ToFloat32(code);
            // Comparing bits rules out fractions and -0 alike.
            bool whole = value >= -Reach && value <= Reach && Codes.OfFloat32((int)value) == code;
            return whole ? (ulong)(Zero + (int)value) : code;
        }

        public ulong Code(ulong number) => IsWhole(number) ? Codes.OfFloat32((long)number - Zero) : number;

        public bool Valid(ulong number) => !IsWhole(number) || ((long)number >= Zero - Reach && (long)number <= Zero + Reach);

        public long Diff(ulong a, ulong b) => Bits.SignExtend(unchecked(a - b), Width);

        public int Distance(ulong a, ulong b) => Bits.Width(Bits.Zigzag(Diff(a, b)));

        /// <summary>The value of a float's number, rounded toward zero. NaN and huge values count as zero.</summary>
        public static long ToReal(ulong number)
        {
            if (number > uint.MaxValue) return ((long)number - Zero) << RealShift;
            double value = Codes.ToFloat32(number);
            return Math.Abs(value) < 1L << 31 ? (long)(value * (1 << RealShift)) : 0;
        }

        /// <summary>The number of the float that is nearest to a value on the side of zero.</summary>
        public ulong FromReal(long value)
        {
            const int Precision = 24; // of a float, in bits
            ulong size = unchecked((ulong)(value < 0 ? -value : value));
            int excess = Math.Max(Bits.Width(size) - Precision, 0);
            float exact = (float)((double)(size >> excess) * (1L << excess) / (1 << RealShift));
            return Number(Codes.OfFloat32(value < 0 ? -exact : exact));
        }

        private bool IsWhole(ulong number) => IsFloat && number > uint.MaxValue;
    }

    /// <summary>A kind's public fields, or its private ones. A row holds one number for each that is not a list.</summary>
    internal sealed class Shape
    {
        public Shape(Form form, bool isPrivate)
        {
            EntityField[] fields = Array.ConvertAll(form.Members, m => m.Field);
            var columns = new List<Column>();
            for (int i = 0; i < fields.Length; i++)
            {
                if (fields[i].Private == isPrivate && fields[i].Items == null) columns.Add(new Column(i, fields[i]));
            }
            Columns = columns.ToArray();
            Defaults = Array.ConvertAll(Columns, c => c.Number(fields[c.Field].Default));
            Plain = new Plan(Count);
            Lists = new Form(Array.FindAll(form.Members, m => isPrivate ? m.InPrivateLists : m.InPublicLists));
        }

        public Form Lists { get; }

        public Column[] Columns { get; }

        public ulong[] Defaults { get; }

        public Plan Plain { get; }

        public int Count => Columns.Length;

        /// <summary>Returns a value of Lists. Null stands for empty lists.</summary>
        public Span<ulong> CodesOf(Contents? contents) => contents == null ? Lists.Defaults : contents.Codes;

        public bool SameLists(Contents? a, Contents? b) => a == b || CodesOf(a).SequenceEqual(CodesOf(b));

        /// <summary>Turns a row into its fields' codes.</summary>
        public void Scatter(ulong[] row, Span<ulong> codes)
        {
            for (int i = 0; i < Count; i++) codes[Columns[i].Field] = Columns[i].Code(row[i]);
        }
    }
}
