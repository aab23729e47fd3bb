#nullable enable
using System;
using System.Text;
using Gamewire.Prediction;
using Gamewire.Timeline;

// docs/scene-format.md has all of these bytes.
namespace Gamewire.Scenes.Internal
{
    /// <summary>A connection's channels. The schema's channel 0 is Control, and its others follow.</summary>
    internal static class Channel
    {
        public const int Tick = 0, Clock = 1, Control = 2;
    }

    /// <summary>An epoch counts the scenes that a connection has entered, so that nothing meant for one acts in the next.</summary>
    internal static class Epoch
    {
        public const int Bits = 6, First = 1;
        private const int Mask = (1 << Bits) - 1;

        /// <summary>Reports whether an epoch is yet to come for a side that is at now.</summary>
        public static bool After(int epoch, int now)
        {
            int ahead = (epoch - now) & Mask;
            return ahead > 0 && ahead <= Mask / 2;
        }
    }

    /// <summary>What a message on one of the schema's channels holds. It has the two bits after the epoch.</summary>
    internal enum FrameKind { Control, Message, Event, Answer }

    /// <summary>The sorts of control frame.</summary>
    internal enum ControlSort : ulong { Welcome, Entities, Period }

    /// <summary>All that a client needs to know of the scene that it has entered.</summary>
    internal sealed class Welcome
    {
        private const ulong RewindsFlag = 1, BackFlag = 2;
        private const int MaxInterval = 64, MostEntities = 1 << 20, MaxNameBytes = 255;

        public readonly ulong Room, Salt;
        public readonly long Period; // without dilation
        public readonly TimeSpan Hold;
        public readonly int Interval, MaxEntities;
        public readonly string Name;
        private readonly ulong flags;

        /// <summary>Ignores what a later release may add at the end. The result means nothing if r fails.</summary>
        public Welcome(BitReader r)
        {
            Room = r.ReadUvarint();
            Salt = r.ReadUvarint();
            flags = r.ReadUvarint();
            Period = (long)r.ReadUvarint(63);
            Hold = Nanos.ToTimeSpan((long)r.ReadUvarint(63));
            Interval = AtMost(r, MaxInterval);
            MaxEntities = AtMost(r, MostEntities);
            var name = new byte[AtMost(r, MaxNameBytes)];
            r.ReadRaw(name, 8 * name.Length);
            Name = Encoding.UTF8.GetString(name);
            if (!Nanos.IsPeriod(Period)) r.Fail("a period is from a microsecond to a minute");
        }

        public Welcome(DemoInfo demo) => (Room, Period, Interval, Name) = (demo.RoomId, demo.PeriodNanos, demo.Interval, demo.Room);

        /// <summary>Whether the scene has bodies, so that inputs should say what was drawn.</summary>
        public bool Rewinds => (flags & RewindsFlag) != 0;

        /// <summary>Whether the player has had this seat before.</summary>
        public bool Back => (flags & BackFlag) != 0;

        private static int AtMost(BitReader r, int limit)
        {
            ulong n = r.ReadUvarint();
            if (n > (ulong)limit) r.Fail("a number is too large");
            return r.Failed ? 0 : (int)n;
        }
    }

    /// <summary>A snapshot begins with its epoch and the server's word on our inputs.</summary>
    internal static class SnapshotHead
    {
        public const int Bytes = 3;
        private const int AppliedBits = 7, QueuedBits = 5, WaitBits = 6;
        private const long WaitUnit = 4 * Nanos.Millisecond;

        /// <summary>Reads what follows the epoch. It takes the number of an input that is known to have been applied.</summary>
        public static Ack ReadAck(BitReader r, ulong applied)
        {
            applied += unchecked(r.ReadBits(AppliedBits) - applied) & ((1 << AppliedBits) - 1);
            return new Ack(applied, (int)r.ReadBits(QueuedBits), Nanos.ToTimeSpan((long)r.ReadBits(WaitBits) * WaitUnit));
        }
    }

    /// <summary>What a scene says of an entity before its own fields: how often it has jumped, and when it was removed.</summary>
    internal static class Mark
    {
        public static readonly EntityField Field = new EntityField("scene", JumpBits + 8);

        private const int JumpBits = 4;
        private const ulong EndTicks = 255; // a tick of removal travels modulo this, plus 1

        public static int Jumps(ulong mark) => (int)(mark & ((1 << JumpBits) - 1));

        /// <summary>Returns the tick of the entity's removal, or 0, from the mark of a state of some tick.</summary>
        public static ulong RemovedAt(ulong mark, ulong tick)
        {
            ulong end = mark >> JumpBits;
            if (end == 0) return 0;
            ulong ago = (tick % EndTicks + EndTicks - (end - 1)) % EndTicks;
            return Math.Max(tick - Math.Min(ago, tick), 1);
        }
    }
}
