#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// A window that bounds the bytes in flight, and a pacer that spreads them over the round trip. Bulk data must fit
    /// beside everything else. Other data is counted alone, so that it never waits for an upload.
    /// </summary>
    internal sealed class Congestion
    {
        private const int InitialDatagrams = 16, LeastDatagrams = 4, MostDatagrams = 4096, BulkBurst = 2, TickBurst = 10;
        private const double Gentle = 1.0 / 32, Doubling = 1, BelowQueue = 0.93;

        // The pacer runs ahead of the window, or the window could never fill.
        private const double PacingGain = 1.25, DoublingGain = 2;

        // From this allowance for late acks on, the window is so loose that the pace must limit, with no gain.
        private const double FullAllowance = 7 * Time.Millisecond;

        // Waits last whole milliseconds, and end late, so a sender may catch up this much on any clock.
        private const long LeastSlack = 3 * Time.Millisecond;

        // A silent server may still hear us, so live data keeps going at SilentRate datagrams a second. It leaves in
        // spurts, since an even pace would make every message wait. With no acks, a window would be spent at once.
        private const int SilentRate = 20, SilentWindow = 4 * SilentRate, SpurtDatagrams = 8;

        private readonly RoundTrip rtt;
        private readonly int datagram;
        private Pacer pacer;
        private QueueWatch queue;
        private LossWatch loss;
        private BurstLimiter bursts;
        private ReturnPath back;
        private ClockStep clock;
        private long lowest; // of the round trips
        private double window, oldLimit;
        private double growth; // of the window, in a round trip
        private long cutAt, drainedAt, roundStart, limitedAt = long.MinValue;
        private int bulkInFlight;
        private bool silent; // packets have been given up on, and none has arrived since
        private int spurt; // bytes of the present one
        private Pacer spurtPacer;

        public Congestion(RoundTrip rtt, int maxDatagram)
        {
            (this.rtt, datagram) = (rtt, maxDatagram);
            Restart(0);
        }

        /// <summary>The bytes that may be in flight. That includes those whose acks wait in a queue on the way back.</summary>
        public int Window => (int)(window + Rate * back.Allowance);

        public int InFlight { get; private set; }

        /// <summary>The bytes left for data that is not bulk.</summary>
        public int Room => (silent ? SilentWindow * datagram : Window) - (InFlight - bulkInFlight);

        /// <summary>The same, within the present spurt if the server is silent.</summary>
        public int Budget => silent ? Math.Min(Room, SpurtDatagrams * datagram - spurt) : Room;

        private long NextSpurt => spurtPacer.Next(0, SilentPace);

        private double SilentPace => (double)SilentRate * datagram / Time.Second;

        // Bytes a tick.
        private double Rate => window * Gain / Math.Max(ForwardTrip, Time.Millisecond);

        private double Gain => growth >= Doubling ? DoublingGain : PacingGain - (PacingGain - 1) * Math.Min(back.Allowance / FullAllowance, 1);

        // The round trip, were the way back empty.
        private long ForwardTrip => back.Smoothed == 0 ? rtt.Smoothed : Math.Max(rtt.Smoothed - back.Smoothed, lowest);

        // A sender that can act only once in each step of its clock must send a step's worth then.
        private long Slack => LeastSlack + clock.Length;

        /// <summary>Whether the window is under so many datagrams of the first size.</summary>
        public bool HoldsFewerThan(int datagrams) => Window < datagrams * datagram;

        /// <summary>Forgets the path, for a new one.</summary>
        public void Restart(long now)
        {
            (window, growth, oldLimit, cutAt, drainedAt) = (InitialDatagrams * datagram, Doubling, 0, now, now);
            (pacer, queue, loss) = (default, default, default);
            bursts = default;
            back = default;
            lowest = long.MaxValue;
            silent = false;
        }

        /// <summary>Starts afresh on a path that dropped packets for their size. It is the same path, so half of its window still holds.</summary>
        public void Narrowed(long now)
        {
            double before = window;
            Restart(now);
            Resize(Math.Max(window, before / 2));
        }

        /// <summary>Starts over after the path has been silent, at no more than a new one gets.</summary>
        public void Silence(long now)
        {
            (window, growth, cutAt) = (Math.Min(window, InitialDatagrams * datagram), Doubling, now);
            silent = true;
        }

        /// <summary>Whether the path holds up data that is not bulk, for longer than a pacer's usual wait.</summary>
        public bool HoldsLive(long now) => Room <= 0 || (silent && NextSpurt > now);

        /// <summary>When data of this class may next leave. If the window is full that is never: an ack must come first.</summary>
        public long Next(bool bulk) => bulk ? NextByWindow(bulk) : Math.Max(NextByWindow(bulk), bursts.Next);

        /// <summary>The same, by the window and its pace alone.</summary>
        public long NextByWindow(bool bulk)
        {
            if (bulk ? InFlight >= Window : Room <= 0) return Time.Never;
            if (silent && !bulk) return NextSpurt;
            return pacer.Next((bulk ? BulkBurst : TickBurst) * datagram, Rate);
        }

        /// <summary>Whether the path has lately been what held the sender back.</summary>
        public bool IsLimited(long now) => limitedAt >= now - 2 * rtt.Smoothed - 10 * Time.Millisecond;

        public void Sent(in SentPacket p)
        {
            InFlight += p.Bytes;
            bulkInFlight += p.BulkBytes;
            pacer.Spend(p.Bytes, Rate, Slack, p.At);
            if (2 * InFlight >= Window) limitedAt = p.At;
        }

        /// <summary>Hears of a packet with data that is not bulk, and whether more waits. Returns whether it must ask for an ack.</summary>
        public bool SendingLive(in SentPacket p, bool more)
        {
            spurt = silent ? spurt + p.Bytes : 0;
            int full = SpurtDatagrams * datagram;
            if (spurt >= (more ? 2 * full : full)) // half a message is of no use
            {
                spurtPacer.Spend(spurt, SilentPace, (long)(full / SilentPace), p.At);
                spurt = 0;
            }
            return bursts.Sent(p, more, datagram, Slack);
        }

        /// <summary>Hears how late data that waited for the pacer was sent.</summary>
        public void TimerFired(long late) => clock.TimerFired(late);

        /// <summary>Takes a packet out of flight. If its fate is not evident, it will not be judged.</summary>
        public void Retire(in SentPacket p, bool evident)
        {
            if (!evident) bursts.ForgetTrain();
            InFlight -= p.Bytes;
            bulkInFlight -= p.BulkBytes;
        }

        /// <summary>Hears of a new sample of the round trip. After a cut, the queue is given a round trip to drain.</summary>
        public void Sample(in SentPacket p, ushort? timestamp, long now)
        {
            long sample = Math.Max(rtt.Latest, 1);
            lowest = Math.Min(lowest, sample);
            bursts.Measured(p, sample - lowest + clock.Length);
            if (!back.Measure(timestamp, sample, sample - lowest, now, out long waited) || p.At < drainedAt) return;

            // Go on as if the way back were empty.
            double inFlight = (double)p.InFlight * (sample - waited) / sample;
            double share = queue.Add(sample - waited, (long)(ForwardTrip * datagram / window), clock.Length, now, IsLimited(now));
            // The sample speaks of what was in flight when its packet left. The window may have doubled since.
            if (share < 1) Cut(Math.Max(BelowQueue * share * Math.Min(inFlight / window, 1), 0.2), now);
        }

        public void Judge(in SentPacket p, bool lost, long now)
        {
            bursts.Settle(p, lost, Rate);
            silent &= lost;
            if (p.At < cutAt) return;
            double factor = loss.Add(p, lost, rtt.Smoothed, now);
            if (factor < 1) Cut(factor, now);
            else if (factor > 1) Resize(window * factor);
            else if (!lost && p.Limited) Grow(p, now);
        }

        // Past the old limit with no sign of trouble, growth doubles each round trip.
        private void Grow(in SentPacket p, long now)
        {
            if (p.At >= roundStart)
            {
                roundStart = now;
                if (window > oldLimit && growth < Doubling) growth = Math.Min(2 * growth, Doubling / 2);
            }
            Resize(window + p.Bytes * Math.Max(growth, datagram / 2 / window));
        }

        private void Cut(double factor, long now)
        {
            (oldLimit, growth, cutAt) = (growth >= Doubling ? window * factor / BelowQueue : window, Gentle, now);
            drainedAt = now + rtt.Latest;
            Resize(window * factor);
        }

        private void Resize(double bytes) => window = Math.Min(Math.Max(bytes, LeastDatagrams * datagram), MostDatagrams * datagram);
    }
}
