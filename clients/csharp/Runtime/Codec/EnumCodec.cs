#nullable enable
using System;

namespace Gamewire
{
    /// <summary>A codec for the members of an enum, whose codes are their places in order of value. Any thread may use it.</summary>
    public sealed class EnumCodec
    {
        private readonly string name;
        private readonly long[] members;
        private (int Index, int Since, int Older)[] added = Array.Empty<(int, int, int)>();

        /// <summary>Makes a codec for one or more distinct values.</summary>
        public EnumCodec(string name, params long[] members)
        {
            Arithmetic.Require(members.Length > 0, "an enum needs a member");
            (this.name, this.members) = (name, (long[])members.Clone());
            Array.Sort(this.members);
        }

        /// <summary>
        /// Is called by generated code, in order of index, for each member that a version added. Builds before that
        /// version get the member at the index older.
        /// </summary>
        public EnumCodec Added(int index, int since, int older)
        {
            Array.Resize(ref added, added.Length + 1);
            added[added.Length - 1] = (index, since, older);
            return this;
        }

        /// <summary>Returns the code of v, or of the first member if v is none.</summary>
        public ulong Encode(long v) => (ulong)Math.Max(Array.BinarySearch(members, v), 0);

        /// <summary>Returns the member that a code stands for, or else the first.</summary>
        public long Decode(ulong code) => members[code < (ulong)members.Length ? code : 0];

        /// <summary>Writes the code of v. It is an error if v is no member.</summary>
        public void Write(BitWriter w, long v)
        {
            int index = Array.BinarySearch(members, v);
            if (index < 0) w.Fail($"{v} is not a member of {name}");
            index = Known(w, index);
            int code = index, last = members.Length - 1;
            foreach (var member in added)
            {
                if (w.Knows(member.Since)) continue;
                last--;
                if (member.Index < index) code--;
            }
            w.WriteRange(code, 0, last);
        }

        // Returns the index of the member that the writer's version gets for another.
        private int Known(BitWriter w, int index)
        {
            foreach (var member in added)
            {
                if (member.Index == index && !w.Knows(member.Since)) return Known(w, member.Older);
            }
            return index;
        }

        /// <summary>Reads a member. A code above the last is an error. After any error it returns the first.</summary>
        public long Read(BitReader r)
        {
            int last = members.Length - 1;
            foreach (var member in added)
            {
                if (!r.Knows(member.Since)) last--;
            }
            long index = r.ReadRange(0, last);
            foreach (var member in added)
            {
                if (!r.Knows(member.Since) && member.Index <= index) index++;
            }
            return members[index];
        }
    }
}
