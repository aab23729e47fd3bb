#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// Keeps a large message from overflowing a short queue, which the window does not: a game may use little of the
    /// path, and still send more at once than the queue holds. Overflow shows as trains that begin to lose at the same
    /// place, more often than chance explains. Trains are then paced at the rate that they came through at.
    /// </summary>
    internal struct BurstLimiter
    {
        // The packets of the largest unreliable message allowed by default. A longer backlog is the window's affair.
        private const int LongestTrain = 64;

        // How many packets the place of an overflow may move by, with whatever else is in the queue.
        private const int EdgeTolerance = 1;

        // How unlikely a run of losses must be, as chance, to count as overflow. On a clean link two trains are enough.
        private const double OverflowOdds = 1e-4;

        // How much likelier chance becomes with each train that passes. One that only just overflows does so half the time.
        private const double PassOdds = 2;

        // The chance of loss that even a clean link is allowed, and the packets that it averages over.
        private const double LeastRandomLoss = 0.002;
        private const int RandomLossMemory = 512;

        // The pace stays under the measured rate by more than that can be overstated.
        private const double Gain = 0.9;

        // Lowers a limit that did not stop the loss. A policer's rate shows in no delay, and is found by these steps.
        private const double Backoff = 0.75;

        // 128 kbit/s. Loss that goes on below it has another cause.
        private const double LeastRate = 16_000.0 / Time.Second;

        // How many trains a limit lasts for. Finding it again loses two or three, which is 1%.
        private const int LimitTrains = 256;

        private Train train;
        private int backlog; // packets since the data last ran out

        // The run of trains that lost at one place.
        private int edge; // the packets that got through before it
        private int suspects;
        private double odds; // of the run, as chance
        private double suspectRate; // the highest that they showed

        // What other trains met up to their first loss, by which chance is judged.
        private double packets, losses;

        private double linkRate; // in bytes a tick; zero for no limit
        private double ceiling; // for linkRate, once a limit has proved too high
        private int burst; // datagrams that may leave at once
        private int trainsLeft;

        /// <summary>When another packet may leave.</summary>
        public long Next { get; private set; }

        /// <summary>Notes a packet, and whether more data waits. Returns whether its round trip is wanted.</summary>
        public bool Sent(in SentPacket p, bool more, int datagram, long slack)
        {
            bool begins = more && backlog == 0 && !train.Begun;
            backlog++;
            if (begins || train.Leaving) train.Add(p, more && backlog < LongestTrain);
            if (linkRate > 0 && backlog < LongestTrain)
            {
                double rate = linkRate * Gain;
                long ahead = Math.Max((long)((burst - 1) * datagram / rate), slack);
                Next = Math.Max(Next, p.At - ahead) + (long)(p.Bytes / rate);
            }
            if (!more) backlog = 0;
            return train.Has(p.Number) && (suspects > 0 || linkRate > 0);
        }

        /// <summary>Takes how far a packet's round trip was above the lowest.</summary>
        public void Measured(in SentPacket p, long excess)
        {
            if (train.Has(p.Number)) train.Measured(p, excess);
        }

        /// <summary>Takes a packet's fate. The pace is what the window allows.</summary>
        public void Settle(in SentPacket p, bool lost, double pace)
        {
            if (!p.Live || !train.Has(p.Number) || !train.Settle(p, lost)) return;
            if (!train.Lost) Passed();
            else if (train.Intact == 0) CountRandom(1, 1); // the first packet finds the queue empty
            else if (Suspect()) Limit(pace);
            ForgetTrain();
            trainsLeft = Math.Max(trainsLeft - 1, 0);
            if (trainsLeft == 0) linkRate = 0;
        }

        public void ForgetTrain() => train = default;

        private void Passed()
        {
            CountRandom(train.Intact, 0);
            if (train.Intact > edge) odds *= PassOdds;
            if (train.Intact > edge + EdgeTolerance || odds >= 1) Acquit();
            // A train's first packets leave at once, and so find a faster link.
            if (linkRate > 0) linkRate = Math.Min(Math.Max(linkRate, train.Rate), ceiling);
        }

        // Takes a train that may have overflowed, and returns whether that is now clear.
        private bool Suspect()
        {
            int places = 2 * EdgeTolerance + 1;
            if (suspects == 0 || Math.Abs(train.Intact - edge) > EdgeTolerance)
            {
                Acquit();
                odds = 1;
                places = train.Length - 1;
            }
            edge = train.Intact;
            suspects++;
            suspectRate = Math.Max(suspectRate, train.Rate);
            double chance = Math.Max(losses / Math.Max(packets, 1), LeastRandomLoss);
            odds *= Math.Min(chance * places, 1);
            return odds < OverflowOdds && suspectRate > 0;
        }

        // The suspects' losses were chance after all.
        private void Acquit()
        {
            CountRandom(suspects * (edge + 1), suspects);
            suspects = 0;
            suspectRate = 0;
        }

        private void CountRandom(int sent, int lost)
        {
            packets += sent;
            losses += lost;
            if (packets <= RandomLossMemory) return;
            packets /= 2;
            losses /= 2;
        }

        private void Limit(double pace)
        {
            int halfQueue = Math.Max(edge / 2, 1);
            if (linkRate == 0)
            {
                ceiling = double.PositiveInfinity;
                burst = halfQueue;
                trainsLeft = LimitTrains;
            }
            else
            {
                ceiling = Math.Max(Math.Min(linkRate, pace) * Backoff, LeastRate);
                burst = Math.Max(Math.Min(burst / 2, halfQueue), 1);
            }
            linkRate = Math.Min(Math.Max(suspectRate, LeastRate), ceiling);
            suspects = 0;
            suspectRate = 0;
        }
    }
}
