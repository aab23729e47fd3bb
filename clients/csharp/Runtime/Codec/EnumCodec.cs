#nullable enable
using System;

namespace Gamewire
{
    /// <summary>A codec for the members of an enum, whose codes are their places in order of value. Any thread may use it.</summary>
    public sealed class EnumCodec
    {
        private readonly string name;
        private readonly long[] members;
        private readonly int[] since, older; // for each member, its version, and the index of what earlier ones get
        private int newest = 1;

        /// <summary>Makes a codec for one or more distinct values.</summary>
        public EnumCodec(string name, params long[] members)
        {
            Arithmetic.Require(members.Length > 0, "an enum needs a member");
            (this.name, this.members) = (name, (long[])members.Clone());
            Array.Sort(this.members);
            (since, older) = (new int[members.Length], new int[members.Length]);
            since.AsSpan().Fill(1);
        }

        /// <summary>Is called by generated code, for a member that a version added. Earlier ones get the member at olderIndex.</summary>
        public EnumCodec Added(int index, int version, int olderIndex)
        {
            since[index] = version;
            older[index] = olderIndex;
            newest = Math.Max(newest, version);
            return this;
        }

        /// <summary>Returns the code of v, or of the first member if v is none.</summary>
        public ulong Encode(long v) => (ulong)Math.Max(Array.BinarySearch(members, v), 0);

        /// <summary>Returns the member that a code stands for, or else the first.</summary>
        public long Decode(ulong code) => members[code < (ulong)members.Length ? code : 0];

        /// <summary>Returns an entity's code for one of the versions that gave the enum members.</summary>
        public ulong Encode(long v, int version)
        {
            int index = Array.BinarySearch(members, v);
            if (index < 0) return 0;
            index = StandIn(index, version);
            if (since[index] < version) return 0;
            return (ulong)(Count(index, version, version) + (version == 1 ? 0 : 1));
        }

        /// <summary>Returns the member that an entity's code for version 1 stands for.</summary>
        public long DecodeFirst(ulong code) => Nth(code, 1, 1);

        /// <summary>Returns the member that an entity's code for a later version stands for, given that of the earlier codes.</summary>
        public long Decode(long earlier, ulong code, int version) => code == 0 ? earlier : Nth(code - 1, version, version);

        /// <summary>Writes the code of v. It is an error if v is no member.</summary>
        public void Write(BitWriter w, long v)
        {
            int index = Array.BinarySearch(members, v);
            if (index < 0) w.Fail($"{v} is not a member of {name}");
            else if (w.Knows(newest)) w.WriteRange(index, 0, members.Length - 1);
            else w.WriteRange(Count(StandIn(index, w.Version), 1, w.Version), 0, Count(members.Length, 1, w.Version) - 1);
        }

        /// <summary>Reads a member. A code above the last is an error. After any error it returns the first.</summary>
        public long Read(BitReader r)
        {
            if (r.Knows(newest)) return members[r.ReadRange(0, members.Length - 1)];
            return Nth((ulong)r.ReadRange(0, Count(members.Length, 1, r.Version) - 1), 1, r.Version);
        }

        private int StandIn(int index, int version)
        {
            while (since[index] > version) index = older[index];
            return index;
        }

        // Counts the members before an index that came in the versions first to last.
        private int Count(int end, int first, int last)
        {
            int count = 0;
            for (int i = 0; i < end; i++)
            {
                if (since[i] >= first && since[i] <= last) count++;
            }
            return count;
        }

        // Returns a member by its rank among those of the versions first to last, or else the first of them.
        private long Nth(ulong rank, int first, int last)
        {
            if (rank >= (ulong)Count(members.Length, first, last)) rank = 0;
            for (int i = 0; ; i++)
            {
                if (since[i] < first || since[i] > last) continue;
                if (rank == 0) return members[i];
                rank--;
            }
        }
    }
}
