#nullable enable
using System;

namespace Gamewire.Replication
{
    /// <summary>One list of fields, as the server's version of the schema has it. Its public and private fields travel apart.</summary>
    internal sealed class Kind
    {
        private readonly Form? newest; // if our version has more
        private readonly int version;
        private IEntity? sample;

        public Kind(int index, int listed, EntityType? type, Form form, Form? newest, int version)
        {
            (Index, Listed, Type, Form, this.newest, this.version) = (index, listed, type, form, newest, version);
            (Public, Private) = (new Shape(form, false), new Shape(form, true));
        }

        /// <summary>Its number in messages.</summary>
        public int Index { get; }

        /// <summary>Its index in the config.</summary>
        public int Listed { get; }

        public EntityType? Type { get; }

        public Form Form { get; }

        public Shape Public { get; }

        public Shape Private { get; }

        /// <summary>Whether its last field tells the users of one id apart.</summary>
        public bool HasLife => Form.Members.Length > 0 && Form.Members[Form.Members.Length - 1].Field.Life;

        /// <summary>Reports whether its entities are of a class, or of an interface.</summary>
        public bool Is<T>() => typeof(T) == typeof(IEntity) || (sample ??= Type?.Create()) is T;

        /// <summary>Returns a version's codes, as our schema has them. They are in one of the two lists, which are scratch.</summary>
        public Span<ulong> CodesOf(Version v, WireList<ulong> codes, WireList<ulong> other)
        {
            codes.Resize(Form.Members.Length);
            Public.Scatter(v.Public, codes.AsSpan());
            Private.Scatter(v.Private, codes.AsSpan());
            if (Form.HasLists)
            {
                Join(v, codes.AsSpan(), other);
                (codes, other) = (other, codes);
            }
            if (newest == null) return codes.AsSpan();
            Span<ulong> older = codes.AsSpan();
            other.Clear();
            newest.Widen(ref older, version, other);
            return other.AsSpan();
        }

        private void Join(Version v, Span<ulong> numbers, WireList<ulong> into)
        {
            into.Clear();
            Span<ulong> open = Public.CodesOf(v.PublicLists), hidden = Private.CodesOf(v.PrivateLists);
            for (int i = 0; i < numbers.Length; i++)
            {
                Member m = Form.Members[i];
                Span<ulong> value = m.InPublicLists ? m.Cut(ref open) : numbers.Slice(i, 1);
                Span<ulong> own = m.InPrivateLists ? m.Cut(ref hidden) : value;
                into.Append(v.Owned || m.Field.Private ? own : value);
            }
        }
    }
}
