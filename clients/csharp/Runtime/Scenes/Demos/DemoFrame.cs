#nullable enable
using System;

// docs/demo-format.md has all of these bytes.
namespace Gamewire.Scenes.Internal
{
    /// <summary>Reads the numbers and the sized bytes of a block. After a fault it gives zeros.</summary>
    internal struct Payload
    {
        private const int More = 0x80; // in a byte of a number

        private ArraySegment<byte> rest;

        public Payload(ArraySegment<byte> bytes) => (rest, Failed) = (bytes, false);

        public bool Failed { get; private set; }

        public int Remaining => rest.Count;

        public ulong Number(ulong most = ulong.MaxValue)
        {
            ulong n = 0;
            for (int i = 0; i < rest.Count; i++)
            {
                if (i == 9 && rest[i] > 1) break; // it has over 64 bits
                n |= (ulong)(rest[i] & ~More) << (7 * i);
                if (rest[i] >= More) continue;
                if (n > most) break;
                rest = rest.Slice(i + 1);
                return n;
            }
            Fail();
            return 0;
        }

        public ArraySegment<byte> Bytes()
        {
            ulong size = Number();
            if (size > (ulong)rest.Count) Fail();
            if (Failed) return rest;
            ArraySegment<byte> bytes = rest.Slice(0, (int)size);
            rest = rest.Slice(bytes.Count);
            return bytes;
        }

        public void Fail()
        {
            rest = rest.Slice(0, 0);
            Failed = true;
        }
    }

    /// <summary>One snapshot, and the messages since the last.</summary>
    internal struct DemoFrame
    {
        private const ulong MaxTick = (1UL << 44) - 1;
        private const int AudienceBits = 2, MaxChannel = 31;

        public ulong Tick;
        public bool Key; // its snapshot is the first of a new replica
        public ulong Lost; // frames that are missing just before it
        public ArraySegment<byte> Snapshot;
        private Payload messages;

        private enum Audience { Everyone, Viewers, OnePlayer }

        /// <summary>Reports whether a payload is well formed, for a frame after that of some tick, or 0.</summary>
        public static bool TryParse(ArraySegment<byte> payload, bool key, ulong previous, DemoInfo info, out DemoFrame f)
        {
            var r = new Payload(payload);
            ulong longest = (ulong)(long.MaxValue / 2 / info.PeriodNanos); // so that times can be added
            f = new DemoFrame { Key = key, Tick = r.Number(Math.Min(MaxTick, longest)), Lost = key ? r.Number() : 0, Snapshot = r.Bytes() };
            f.messages = r;
            DemoFrame copy = f;
            for (ulong oldest = previous + 1; copy.NextMessage(out Letter letter); oldest = letter.Tick)
            {
                if (letter.Tick < oldest) return false;
            }
            if (copy.messages.Failed || f.Tick <= previous || (key && f.Snapshot.Count == 0)) return false;
            if (previous == 0) return key && f.Lost == 0;
            return f.Lost > 0 ? f.Lost <= f.Tick - previous : f.Tick - previous <= (ulong)info.Interval;
        }

        /// <summary>Takes the next message, in order of tick.</summary>
        public bool NextMessage(out Letter letter)
        {
            letter = new Letter { Epoch = Epoch.First };
            if (messages.Remaining == 0) return false;
            int first = (int)messages.Number(MaxChannel << AudienceBits | (int)Audience.OnePlayer);
            var audience = (Audience)(first % (1 << AudienceBits));
            ulong age = messages.Number(DemoInfo.MaxInterval - 1);
            if (audience > Audience.OnePlayer || age >= Tick) messages.Fail();
            letter.Channel = first >> AudienceBits;
            letter.Tick = unchecked(Tick - age);
            if (audience == Audience.Viewers) letter.Id = messages.Number();
            if (audience == Audience.OnePlayer) letter.Addressee = messages.Number();
            letter.Data = messages.Bytes();
            return !messages.Failed;
        }
    }
}
