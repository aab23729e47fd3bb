using System;
using System.Collections.Generic;
using System.Linq;
using Gamewire.Transport;
using static Gamewire.Tests.Check;
using static Gamewire.Transport.Time;

namespace Gamewire.Tests
{
    /// <summary>Rates and latencies, which a real clock on a busy machine could not judge.</summary>
    internal static class SimulatedTests
    {
        private static double Percentile(List<double> values, double share) => values.OrderBy(v => v).ElementAt((int)(share * values.Count));

        private static double AgeMs(ConnectionEvent e) => (e.At.Ticks - BitConverter.ToInt64(e.Data.Array!, 0)) / (double)Millisecond;

        private static void SendStamp(Simulation sim, int channel) =>
            Equal(SendResult.Queued, sim.A.Send(channel, BitConverter.GetBytes(sim.Now).Concat(new byte[92]).ToArray(), null, sim.Now));

        // Uploads what the link carries in ten seconds, beside 100 bytes of state at 60 Hz.
        private static void Upload(string name, Link link, double leastShare, double mostAddedMs, double mostDropped)
        {
            var sim = new Simulation(1, link, new ChannelConfig(ChannelMode.ReliableOrdered) { Bulk = true, MaxMessage = 16 << 20 }, new ChannelConfig(ChannelMode.Unreliable));
            int size = (int)(link.Mbit * 1e6 / 8 * 10);
            sim.A.Send(0, new byte[size], null, 0);
            var ages = new List<double>();
            for (bool done = false; !done; sim.Step())
            {
                True(sim.Now < 100 * Second, "the upload ends");
                SendStamp(sim, 1);
                foreach (ConnectionEvent e in sim.B.Poll())
                {
                    if (e.Channel == 1) ages.Add(AgeMs(e) - link.DelayMs);
                    else done = true;
                }
            }
            double share = 10.0 * Second / sim.Now, added = Percentile(ages, 0.95), dropped = (double)link.Overflows / link.Sent;
            Console.WriteLine($"{name}: goodput {100 * share:f0}%, state p95 {added:f0} ms above the delay, {100 * dropped:f1}% dropped by the bottleneck");
            Between(leastShare, 1, share, "goodput");
            Between(0, mostAddedMs, added, "added latency");
            Between(0, mostDropped, dropped, "the share dropped");
        }

        public static void AnUploadFillsTheLinkButNotItsQueue() => Upload("10 Mbit/s, 50 ms", new Link { Mbit = 10 }, 0.8, 25, 0.01);

        public static void AnUploadSparesASlowLink() => Upload("1 Mbit/s, 100 ms", new Link { Mbit = 1, DelayMs = 50, QueueMs = 1000 }, 0.7, 80, 0.01);

        public static void RandomLossIsNotCongestion() =>
            Upload("5 Mbit/s, 100 ms, 10% loss, 5% reordered", new Link { Mbit = 5, DelayMs = 50, Loss = 0.1, Reorder = 0.05 }, 0.55, 80, 0.01);

        public static void JitterIsNotCongestion() => Upload("5 Mbit/s, 80 ms, 20 ms of jitter", new Link { Mbit = 5, DelayMs = 40, JitterMs = 20 }, 0.6, 80, 0.01);

        public static void APolicerIsNotRandomLoss() => Upload("2 Mbit/s policer, 50 ms", new Link { Mbit = 2, QueueMs = 64, Polices = true }, 0.65, 5, 0.15);

        public static void ALongerRouteIsNotAQueue()
        {
            var sim = new Simulation(1, new Link { Mbit = 5, DelayMs = 10 }, new ChannelConfig(ChannelMode.ReliableOrdered) { Bulk = true, MaxMessage = 16 << 20 });
            sim.A.Send(0, new byte[16 << 20], null, 0);
            while (sim.Now < 2 * Second) sim.Step();
            sim.Up.DelayMs = 90;
            while (sim.Now < 7 * Second) sim.Step();
            Between(0.7, 1, sim.A.Stats(sim.Now).SendRate * 8 / 5e6, "the link's share in use");
        }

        private static (double P99, double Bytes) Inputs(bool urgent, double loss)
        {
            var sim = new Simulation(2, new Link { DelayMs = 50, Loss = loss }, new ChannelConfig(ChannelMode.ReliableOrdered) { Urgent = urgent });
            var ages = new List<double>();
            for (; sim.Now < 60 * Second; sim.Step())
            {
                SendStamp(sim, 0);
                ages.AddRange(sim.B.Poll().Select(AgeMs));
            }
            ConnectionStats stats = sim.A.Stats(sim.Now);
            Between(98, 102, stats.Rtt.TotalMilliseconds, "the round trip");
            Between(loss / 3, loss * 2, stats.Loss, "the loss");
            Console.WriteLine($"urgent {urgent}, {100 * loss}% loss: p99 {Percentile(ages, 0.99):f0} ms, {stats.BytesSent / ages.Count} bytes a message");
            return (Percentile(ages, 0.99), stats.BytesSent);
        }

        public static void UrgentIsFreeOnACleanLinkAndHidesLossOnABadOne()
        {
            Equal(Inputs(false, 0), Inputs(true, 0));
            Between(150, 400, Inputs(false, 0.05).P99, "plain p99");
            Between(50, 90, Inputs(true, 0.05).P99, "urgent p99");
        }

        public static void HigherPriorityGoesFirstAndEqualsTakeTurns()
        {
            ChannelConfig Channel(int priority) => new ChannelConfig(ChannelMode.ReliableOrdered) { Priority = priority };
            var sim = new Simulation(1, new Link(), Channel(0), Channel(0), Channel(1));
            for (int i = 0; i < 9; i++) sim.A.Send(i % 3, new byte[1000], null, 0);
            while (sim.Now < Second) sim.Step();
            Equal("222010101", string.Concat(sim.B.Poll().Select(e => e.Channel)));
        }

        public static void AnIdleConnectionLivesOnLittleAndADeadOneTimesOut()
        {
            var sim = new Simulation(1, new Link(), new ChannelConfig(ChannelMode.Unreliable));
            while (sim.Now < 60 * Second) sim.Step();
            True(!sim.A.Ended && !sim.B.Ended, "both live");
            Between(10, 40, sim.Up.Sent, "packets in a minute");
            sim.Down.Loss = 1;
            long heard = sim.Now - sim.A.Stats(sim.Now).Silence.Ticks;
            while (!sim.A.Done) sim.Step();
            ConnectionEvent end = sim.A.Poll().Single();
            Equal((CloseCause.Timeout, (4 + 10) * Second), (end.Reason!.Cause, end.At.Ticks - heard)); // it is asked after 4 s
        }

        public static void StateIsFreshSoonAfterAnOutage()
        {
            var sim = new Simulation(1, new Link(), new ChannelConfig(ChannelMode.UnreliableSequenced));
            for (; sim.Now < 8 * Second; sim.Step())
            {
                sim.Up.Loss = sim.Down.Loss = sim.Now > Second && sim.Now < 6 * Second ? 1 : 0;
                sim.A.Send(0, BitConverter.GetBytes(sim.Now).Concat(new byte[1000]).ToArray(), null, sim.Now);
                foreach (ConnectionEvent e in sim.B.Poll()) Between(25, sim.Now > 7 * Second ? 30 : 200, AgeMs(e), "age");
            }
            Between(55_000, 70_000, sim.B.Stats(sim.Now).ReceiveRate, "the rate");
        }

        // Small windows, a slow reader, cancels, outages and a changing MTU, with every promise of every mode checked at the end.
        public static void EveryModeKeepsItsPromisesInChaos()
        {
            for (int seed = 1; seed <= 20; seed++)
            {
                var random = new Random(seed);
                var sim = new Simulation(seed, new Link { JitterMs = 10, Reorder = 0.2 }, Enumerable.Range(1, 5).Select(m => new ChannelConfig((ChannelMode)m)
                {
                    MaxMessage = 5000, Window = 5000 + random.Next(2) * 9000, WindowMessages = 1 + random.Next(20), SendQueue = 30_000, Urgent = random.Next(2) == 0,
                }).ToArray());
                var sent = new List<(int Channel, Transfer? Cancelled)>();
                var got = new List<int>();
                var receipts = new Dictionary<int, EventKind>();
                for (; sim.Now < 40 * Second; sim.Step())
                {
                    if (random.Next(30) == 0) sim.Up.Loss = sim.Down.Loss = sim.Now < 8 * Second && random.Next(5) == 0 ? 0.9 : 0.15;
                    if (seed % 2 == 0 && sim.Now < 8 * Second && random.Next(100) == 0) sim.Up.Mtu = random.Next(512, 1300);
                    for (int i = sim.Now < 8 * Second ? random.Next(4) : 0; i > 0; i--)
                    {
                        int channel = random.Next(5);
                        byte[] data = Pattern(sent.Count, 4 + random.Next(random.Next(3) == 0 ? 4997 : 100));
                        Transfer? transfer = channel < 3 && random.Next(5) == 0 ? new Transfer(sim, data.Length) : null;
                        SendResult result = transfer == null ? sim.A.Send(channel, data, (ulong)sent.Count, sim.Now) : sim.A.SendShared(channel, data, (ulong)sent.Count, transfer, sim.Now);
                        if (result == SendResult.Queued) sent.Add((channel, transfer));
                    }
                    if (sent.Count > 0) sent[random.Next(Math.Max(sent.Count - 30, 0), sent.Count)].Cancelled?.Cancel();
                    if (random.Next(4) == 0) got.AddRange(sim.B.Poll().Select(e => Number(e.Data)));
                    foreach (ConnectionEvent e in sim.A.Poll())
                    {
                        True(e.Kind != EventKind.Closed, $"seed {seed} ends with {e.Reason}");
                        receipts.Add((int)e.Tag, e.Kind);
                    }
                }

                Equal((sent.Count, got.Count, 0L), (receipts.Count, got.Distinct().Count(), sim.A.Stats(sim.Now).Queued), $"seed {seed}: receipts, messages and queue");
                int newest = sent.FindLastIndex(m => m.Channel == 2);
                for (int n = 0; n < sent.Count; n++)
                {
                    bool promised = sent[n].Cancelled == null && (sent[n].Channel < 2 || n == newest);
                    True(receipts[n] == EventKind.Delivered ? got.Contains(n) : !promised, $"seed {seed}: message {n} is rightly {receipts[n]}");
                }
                foreach (int channel in new[] { 0, 2, 4 })
                {
                    int[] order = got.Where(n => sent[n].Channel == channel).ToArray();
                    True(order.Length > 0 && order.SequenceEqual(order.OrderBy(n => n)), $"seed {seed}: channel {channel} is in order");
                }
            }
        }
    }
}
