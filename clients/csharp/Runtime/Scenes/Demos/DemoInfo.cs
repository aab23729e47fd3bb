#nullable enable
using System;
using System.Text;
using Gamewire.Scenes.Internal;
using Gamewire.Timeline;

namespace Gamewire.Scenes
{
    /// <summary>What a demo says of itself.</summary>
    public sealed class DemoInfo
    {
        internal const int MaxInterval = 64;
        private const int ReplicationVersion = 3, MaxHistory = 1024, MaxBytes = 1 << 22;
        private const ulong PrivateFlag = 1, DirectFlag = 2;
        private const ulong LastMillisecond = 253_402_300_799_999; // of the year 9999

        // A player that has the schema needs nothing after the room's name.
        internal DemoInfo(ArraySegment<byte> header)
        {
            var r = new Payload(header);
            ulong format = r.Number();
            if (format != ReplicationVersion) throw new DemoException(DemoFault.Format, $"the demo's snapshots are of replication format {format}; upgrade Gamewire");
            History = (int)r.Number(MaxHistory);
            Fingerprint = r.Number();
            SchemaVersion = (int)r.Number(int.MaxValue);
            PeriodNanos = (long)r.Number(Nanos.Minute);
            Interval = (int)r.Number(MaxInterval);
            Began = DateTimeOffset.FromUnixTimeMilliseconds((long)Math.Min(r.Number(), LastMillisecond));
            ulong flags = r.Number();
            Private = (flags & PrivateFlag) != 0;
            Direct = (flags & DirectFlag) != 0;
            RoomId = r.Number();
            Room = Encoding.UTF8.GetString(r.Bytes());
            if (r.Failed || header.Count > MaxBytes || History == 0 || SchemaVersion == 0 || Interval == 0 || PeriodNanos < Nanos.Millisecond)
            {
                throw new DemoException(DemoFault.Damaged, "the demo's header breaks the format");
            }
        }

        /// <summary>The room's name. It can hold anything.</summary>
        public string Room { get; }

        /// <summary>The room's id.</summary>
        public ulong RoomId { get; }

        /// <summary>When the room opened, by the server's clock.</summary>
        public DateTimeOffset Began { get; }

        /// <summary>The time between ticks.</summary>
        public TimeSpan Period => Nanos.ToTimeSpan(PeriodNanos);

        /// <summary>The tick of time zero.</summary>
        public ulong FirstTick { get; internal set; }

        /// <summary>The version of the schema that it was recorded with.</summary>
        public int SchemaVersion { get; }

        /// <summary>Whether it has private fields.</summary>
        public bool Private { get; }

        /// <summary>Whether it has the messages to single players.</summary>
        public bool Direct { get; }

        /// <summary>How many frames were dropped for a slow disk.</summary>
        public ulong Lost { get; internal set; }

        /// <summary>Why the demo ends before its match did, or null. Playing may yet find a fault that opening did not.</summary>
        public DemoException? Problem { get; internal set; }

        internal ulong LastTick { get; set; }

        internal ulong Fingerprint { get; }

        internal long PeriodNanos { get; }

        internal int History { get; }

        internal int Interval { get; }
    }
}
