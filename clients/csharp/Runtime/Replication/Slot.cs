#nullable enable
using System;

namespace Gamewire.Replication
{
    /// <summary>An entity's state as it arrived.</summary>
    internal sealed class Version
    {
        public readonly ulong[] Public, Private;
        public readonly ulong[] Older; // the public row that it was coded against, if Gap is not 0
        public ulong Tick, Id, Gap;
        public Contents? PublicLists, PrivateLists; // null if all are empty
        public Kind Kind = null!;
        public bool Owned;
        public Version? Next; // the next newer in its slot, or the next spare

        public Version(int columns) => (Public, Private, Older) = (new ulong[columns], new ulong[columns], new ulong[columns]);

        public bool SameEntity(Version other) => Id == other.Id && Kind == other.Kind;

        public bool SameState(Version other) =>
            Owned == other.Owned && Same(Public, other.Public, Kind.Public.Count) && Same(Private, other.Private, Kind.Private.Count) &&
            Kind.Public.SameLists(PublicLists, other.PublicLists) && Kind.Private.SameLists(PrivateLists, other.PrivateLists);

        private static bool Same(ulong[] a, ulong[] b, int count)
        {
            while (count > 0 && a[count - 1] == b[count - 1]) count--;
            return count == 0;
        }
    }

    /// <summary>Spare versions. It grows by half at a time, so that a slightly longer outage than any before makes no garbage.</summary>
    internal sealed class VersionPool
    {
        private readonly int columns;
        private readonly long most;
        private long made;
        private Version? spare;

        public VersionPool(Layout layout) => (columns, most) = (layout.MostFields, (layout.History + 1L) * layout.MaxEntities);

        public Shelf Shelf { get; } = new Shelf();

        public Version Take()
        {
            if (spare == null)
            {
                for (long n = Math.Max(Math.Min(16 + made / 2, most - made), 1); n > 0; n--, made++) Give(new Version(columns));
            }
            Version taken = spare!;
            (spare, taken.Next) = (taken.Next, null);
            return taken;
        }

        public void Give(Version version)
        {
            Shelf.Release(version.PublicLists);
            Shelf.Release(version.PrivateLists);
            version.PublicLists = version.PrivateLists = null;
            (version.Next, spare) = (spare, version);
        }
    }

    /// <summary>A place for an entity. Even when it is empty it keeps the versions that may yet be baselines, of which there is at least one.</summary>
    internal sealed class Slot
    {
        private Version oldest;
        private int count = 1;
        private int codeCount;

        public Slot(Version first, int fields) => (oldest, Last, Codes) = (first, first, new ulong[fields]);

        public Version Last { get; private set; }

        /// <summary>Of the last version.</summary>
        public ulong[] Codes { get; private set; }

        public bool Present { get; set; }

        public ulong Born { get; set; }

        /// <summary>When the entity was last known to be current.</summary>
        public ulong Tick { get; set; }

        public EntityState State => new EntityState(Last.Id, Last.Kind.Listed, Tick, Last.Owned, new ArraySegment<ulong>(Codes, 0, codeCount));

        /// <summary>Of the last version, or 0 if its kind has none.</summary>
        public uint Life => Last.Kind.HasLife ? (uint)Codes[codeCount - 1] : 0;

        /// <summary>Sets Codes. Room that they no longer need would escape MaxListBytes, so it is given up.</summary>
        public void Show(Span<ulong> codes)
        {
            const int Slack = 1024;
            codeCount = codes.Length;
            if (Codes.Length < codeCount || Codes.Length > 2 * codeCount + Slack) Codes = new ulong[codeCount + codeCount / 2];
            codes.CopyTo(Codes);
        }

        /// <summary>Finds the version of some age at a tick, the newest if there are several. An age of 0 names the last.</summary>
        public Version? Baseline(ulong tick, ulong age)
        {
            if (age == 0) return Last;
            Version? found = null;
            for (Version? v = oldest; v != null; v = v.Next)
            {
                if (tick - v.Tick == age) found = v;
            }
            return found;
        }

        /// <summary>Appends a version, and drops those before its baseline's tick: the server's baselines only move forward.</summary>
        public void Append(Version version, ulong baseline, int history, VersionPool pool)
        {
            Last = Last.Next = version;
            for (count++; count > history || oldest.Tick < baseline; count--)
            {
                Version dropped = oldest;
                oldest = dropped.Next!;
                pool.Give(dropped);
            }
        }
    }
}
