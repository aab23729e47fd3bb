#nullable enable
using System;
using System.Collections.Generic;
using static Gamewire.Transport.Settings;

// Codes are passed in a Span even where they are only read, because Mono 6.8 cannot index a ReadOnlySpan.
namespace Gamewire.Replication
{
    /// <summary>One field of a form.</summary>
    internal sealed class Member
    {
        public Member(in EntityField field, Form? item) => (Field, Item) = (field, item);

        public EntityField Field { get; }

        /// <summary>Null for a number.</summary>
        public Form? Item { get; }

        public bool InPublicLists => Item != null && !Field.Private;

        /// <summary>A list whose items have private fields is in both: without them, and whole.</summary>
        public bool InPrivateLists => Item != null && (Field.Private || Item.HasPrivate);

        /// <summary>Splits the member's value off the start of codes.</summary>
        public Span<ulong> Cut(ref Span<ulong> codes)
        {
            Span<ulong> value = codes.Slice(0, Size(codes));
            codes = codes.Slice(value.Length);
            return value;
        }

        public int Size(Span<ulong> codes) => 1 + (Item?.Size(codes.Slice(1), (int)codes[0]) ?? 0);
    }

    /// <summary>The fields of an entity or of a list's item. A value of it is a code for each number, and for each list a count and that many items.</summary>
    internal sealed class Form
    {
        /// <summary>In one entity, and so the most items in one list.</summary>
        public const int MostCodes = 1 << 20;
        private const int MaxDepth = 32;

        public Form(Member[] members)
        {
            Members = members;
            Defaults = Array.ConvertAll(members, m => m.Field.Default);
            HasLists = Array.Exists(members, m => m.Item != null);
            HasPrivate = Array.Exists(members, m => m.Field.Private || m.InPrivateLists);
        }

        public Member[] Members { get; }

        /// <summary>A value, whose lists are empty.</summary>
        public ulong[] Defaults { get; }

        public bool HasLists { get; }

        /// <summary>Whether any field is private, here or in an item.</summary>
        public bool HasPrivate { get; }

        /// <summary>Checks some fields, and leaves out those that are newer than a version.</summary>
        public static Form Of(IReadOnlyList<EntityField> fields, int version, int depth = 0)
        {
            var members = new List<Member>();
            for (int i = 0; i < fields.Count; i++)
            {
                EntityField f = fields[i];
                Require(f.Items != null || (f.Bits >= 1 && f.Bits <= 64), $"field \"{f.Name}\" has {f.Bits} Bits, outside 1..64");
                Require(!f.Float || f.Bits == 32, $"field \"{f.Name}\" is a Float, so it needs 32 Bits, not {f.Bits}");
                Require(Bits.Width(f.Default) <= f.Bits, $"field \"{f.Name}\" has a Default of {f.Default}, which exceeds its {f.Bits} Bits");
                Require(f.Max >= 0 && f.Max <= MostCodes, $"field \"{f.Name}\" has a Max of {f.Max}, outside 0..{MostCodes}");
                Require(f.Items == null || depth < MaxDepth, $"field \"{f.Name}\" is inside {MaxDepth} lists, which is too many");
                Require(!f.Life || (depth == 0 && i == fields.Count - 1), $"field \"{f.Name}\" is a Life, so it must be its kind's last");
                if (f.Since <= version) members.Add(new Member(f, f.Items == null ? null : Of(f.Items, version, depth + 1)));
            }
            return new Form(members.ToArray());
        }

        /// <summary>Returns the length of count values at the start of codes.</summary>
        public int Size(Span<ulong> codes, int count)
        {
            if (!HasLists) return count * Members.Length;
            int size = 0;
            for (; count > 0; count--)
            {
                foreach (Member m in Members) size += m.Size(codes.Slice(size));
            }
            return size;
        }

        /// <summary>Takes a value of an older version from codes, and adds it to into with defaults for the fields that it lacks.</summary>
        public void Widen(ref Span<ulong> codes, int version, WireList<ulong> into)
        {
            foreach (Member m in Members)
            {
                if (m.Field.Since > version)
                {
                    into.Add(m.Field.Default);
                    continue;
                }
                ulong code = codes[0];
                codes = codes.Slice(1);
                into.Add(code);
                for (; m.Item != null && code > 0; code--) m.Item.Widen(ref codes, version, into);
            }
        }
    }
}
