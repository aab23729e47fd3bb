#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>What became of a packet at its receiver. The values are the kinds of an ack's runs.</summary>
    internal enum Fate : byte
    {
        Arrived = 0x40,
        Missing = 0x80,
        Discarded = 0xc0,
    }

    /// <summary>An ack as it came, pointing into its packet.</summary>
    internal struct Ack
    {
        public const int MaxRuns = 48, MaxRunLength = 63;
        public const long UnknownHold = -1;
        public const long FineStep = Time.Millisecond / 4;

        public long Largest, Hold;
        public ArraySegment<byte> Runs;

        /// <summary>When it left, in fine steps of its sender's clock, if it says.</summary>
        public ushort? Timestamp;

        /// <summary>How many packets the runs cover.</summary>
        public int Covered;

        public static int Length(byte run) => run & MaxRunLength;

        public static Fate Kind(byte run) => run <= MaxRunLength ? Fate.Arrived : (Fate)(run & ~MaxRunLength);

        public static int EncodeHold(long hold) =>
            (int)(hold < 128 * FineStep ? Math.Max(hold, 0) / FineStep : Math.Min(hold / Time.Millisecond + 96, 255));

        public static ushort EncodeTimestamp(long time) => unchecked((ushort)(time / FineStep));

        /// <summary>Reads the timestamp frame, if one comes next.</summary>
        public void ReadTimestamp(ref Reader r)
        {
            Reader ahead = r;
            if (ahead.Byte() != (int)FrameType.Timestamp) return;
            Timestamp = (ushort)ahead.Fixed(sizeof(ushort));
            r = ahead;
        }

        /// <summary>Reads an ack, whose largest number expands upwards from the previous one.</summary>
        public static Ack Read(ref Reader r, bool wide, long previous)
        {
            int size = wide ? 4 : 2;
            var ack = new Ack { Largest = previous + ((r.Fixed(size) - previous) & ((1L << (8 * size)) - 1)) };
            int hold = r.Byte();
            ack.Hold = hold < 128 ? hold * FineStep : hold < 255 ? (hold - 96) * Time.Millisecond : UnknownHold;

            Reader ahead = r;
            for (int count = 1; count <= MaxRuns; count++)
            {
                byte run = (byte)ahead.Byte();
                if (count == 1 && (Length(run) == 0 || Kind(run) == Fate.Missing)) break;
                ack.Covered += Length(run);
                if (run > MaxRunLength) continue;
                ack.Runs = r.Bytes(count);
                return ack;
            }
            r.Fail();
            return ack;
        }
    }
}
