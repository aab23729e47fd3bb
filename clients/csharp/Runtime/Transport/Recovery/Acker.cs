#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Remembers which packets have arrived, both to refuse replays and to write acks, and knows when an ack is due.</summary>
    internal sealed class Acker
    {
        private const int Window = 960, Slots = 1024, Reports = 8, PromptAfterGap = 2;

        private readonly Fate[] fates = new Fate[Slots];
        private readonly long[] lowest = new long[Reports]; // the lowest packet that was news to each of the last acks
        private readonly long delay;
        private long largestAt, news = long.MaxValue;
        private bool largestWide;
        private int acks, prompt;

        public Acker(long ackDelay)
        {
            delay = ackDelay - ackDelay / 16; // timers run late
            for (int i = 0; i < Reports; i++) lowest[i] = long.MaxValue;
        }

        public long Largest { get; private set; }

        public long Deadline { get; private set; } = Time.Never;

        public bool HasNews => news != long.MaxValue;

        /// <summary>Whether the next ack answers a packet that asked for it at once.</summary>
        public bool AskedNow { get; private set; }

        public bool IsFresh(long number) => number > Largest || (number > 0 && Largest - number < Window && FateOf(number) == Fate.Missing);

        public void Record(Header h, Fate fate, long now)
        {
            bool late = h.Number < Largest;
            if (!late)
            {
                if (h.Number > Largest + 1) prompt = PromptAfterGap;
                for (long n = Math.Max(Largest + 1, h.Number - Slots); n < h.Number; n++) FateOf(n) = Fate.Missing;
                (Largest, largestAt, largestWide) = (h.Number, now, h.Wide);
            }
            FateOf(h.Number) = fate;
            news = Math.Min(news, h.Number);
            AskedNow |= h.Ask == Ask.Now;
            if (h.Ask != Ask.None) Deadline = Math.Min(Deadline, h.Ask == Ask.Now || late || prompt > 0 ? now : now + delay);
            if (!late && prompt > 0) prompt--;
        }

        /// <summary>Begins a payload with an ack. Nothing changes until <see cref="Sent"/>.</summary>
        public void Write(PacketBuilder packet, long now)
        {
            packet.Header.Flags |= Header.AckBit | (largestWide ? Header.WideAckBit : 0);
            Writer w = packet.Writer.Fixed(Largest, largestWide ? 4 : 2).Byte(Ack.EncodeHold(now - largestAt));

            long floor = Math.Min(news, Largest);
            foreach (long n in lowest) floor = Math.Min(floor, n);
            floor = Math.Max(floor, Largest - Window + 1);
            long next = Largest;
            for (int runs = 1; runs < Ack.MaxRuns; runs++)
            {
                Fate fate = FateOf(next);
                int length = 0;
                for (; next >= floor && length < Ack.MaxRunLength && FateOf(next) == fate; next--) length++;
                if (next < floor && fate == Fate.Arrived)
                {
                    w.Byte(length);
                    return;
                }
                w.Byte((int)fate | length);
                if (next < floor) break;
            }
            w.Byte(0);
        }

        public void Sent()
        {
            lowest[acks++ & (Reports - 1)] = news;
            news = long.MaxValue;
            AskedNow = false;
            Deadline = Time.Never;
        }

        private ref Fate FateOf(long number) => ref fates[number & (Slots - 1)];
    }
}
