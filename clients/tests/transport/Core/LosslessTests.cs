using System;
using System.Collections.Generic;
using System.Linq;
using Gamewire.Transport;
using static Gamewire.Tests.Check;
using static Gamewire.Transport.Time;

namespace Gamewire.Tests
{
    /// <summary>The rules of docs/web-format.md for a carrier that loses nothing, in virtual time at a round trip of 50 ms.</summary>
    internal static class LosslessTests
    {
        private const int Ordered = 0, State = 1, Urgent = 2;
        private const long Rtt = 50 * Millisecond;

        public static void NothingIsResentForBeingLate()
        {
            var link = new Link(Carrier.WebSocket);
            link.Send(Ordered, "c0ffee");
            List<byte[]> packets = link.Run(3 * Second, answering: false);
            Equal(1, packets.Count(p => Peer.Holds(p, "c0ffee")), "packets with the message");
            Between(7, 8, packets.Count - 1, "asks in a stall of 3 s, 400 ms apart");
            Equal(0, link.Session.Stats(link.Now).PacketsLost, "packets lost");
        }

        public static void AGapInTheAcksIsStillALoss()
        {
            var link = new Link(Carrier.WebSocket);
            link.Send(Ordered, "c0ffee");
            link.Run(Millisecond, answering: false);
            link.Send(Ordered, "bb");
            Equal(1, link.Run(Second).Count(p => Peer.Holds(p, "c0ffee")), "resends");
        }

        public static void UrgentMessagesGetNoCopies()
        {
            int Copies(Carrier carrier)
            {
                var link = new Link(carrier);
                for (int i = 0; i < 20; i++)
                {
                    link.Send(State, "aa");
                    link.Run(10 * Millisecond, answering: i % 2 == 1);
                }
                link.Run(Second);
                link.Send(Urgent, "c0ffee");
                return link.Run(Second).Count(p => Peer.Holds(p, "c0ffee")) - 1;
            }
            True(Copies(Carrier.Udp) > 0, "such losses call for copies on UDP");
            Equal(0, Copies(Carrier.WebSocket), "copies");
        }

        public static void NoLargerSizeIsTried()
        {
            int Largest(Carrier carrier)
            {
                var link = new Link(carrier);
                link.Send(Ordered, Script.Zeros(250_000));
                return link.Run(3 * Second).Max(p => p.Length);
            }
            True(Largest(Carrier.Udp) > 1200, "such an upload tries larger datagrams on UDP");
            Between(1150, 1200, Largest(Carrier.WebSocket), "the largest datagram");
        }

        public static void StateIsFreshAfterAStall()
        {
            var link = new Link(Carrier.WebSocket);
            var during = new List<byte[]>();
            for (int tick = 0; tick < 100; tick++)
            {
                link.Send(State, $"feed{tick:x2}");
                during.AddRange(link.Run(20 * Millisecond, answering: false));
            }
            // The stall shows after two round trips, the ack delay of 60 ms and 35 ms more.
            Between(1, 10, during.Count(p => Peer.Holds(p, "feed")), "states that were written into the stall");
            Equal(0, link.Session.Budget, "the budget");

            link.Session.Receive(link.Peer.Ack(Peer.Number(during[0])), link.Now, Carrier.WebSocket);
            Equal(Rtt, link.Session.Stats(link.Now).Rtt.Ticks, "the round trip, without the stall");
            List<byte[]> after = link.Run(Millisecond);
            int[] states = Enumerable.Range(0, 100).Where(tick => after.Exists(p => Peer.Holds(p, $"feed{tick:x2}"))).ToArray();
            True(states.Contains(99) && states.Min() >= 95, $"only the last 100 ms follow: {string.Join(" ", states)}");
        }

        public static void AnUploadIsNotResentOrHeldBackByRepairs()
        {
            const int size = 2 << 20;
            for (int seed = 0; seed < 4; seed++)
            {
                Simulation sim = Upload(seed, new Tests.Link { Mbit = 10, DelayMs = 50, Repair = 0.05 }, size);
                ConnectionStats stats = sim.A.Stats(sim.Now);
                Console.WriteLine($"2 MB at 100 ms with 5% repaired: {(double)sim.Now / Second:f1} s, {stats.BytesSent} bytes");
                Equal(0, stats.PacketsLost, "packets lost");
                Between(size, 1.05 * size, stats.BytesSent, "bytes sent");
                // By the formula of Mathis et al., Reno itself would take 27 s at this loss.
                Between(0, 27, (double)sim.Now / Second, "seconds");
            }
        }

        public static void AnUploadKeepsAProxysQueueShort()
        {
            var link = new Tests.Link { Mbit = 2, DelayMs = 20 };
            Simulation sim = Upload(1, link, 2_500_000);
            Between(10, 12.5, (double)sim.Now / Second, "seconds for what the link carries in ten");
            Between(40, 140, sim.A.Stats(sim.Now).Rtt.TotalMilliseconds, "the round trip");
        }

        public static void DataWaitsForABacklog()
        {
            var link = new Link(Carrier.WebSocket);
            link.Session.Backlogged = true;
            link.Send(Ordered, "c0ffee");
            Equal(0, link.Run(100 * Millisecond).Count, "packets");
            link.Session.Backlogged = false;
            True(Peer.Holds(link.Run(Millisecond).Single(), "c0ffee"), "the message follows");
        }

        public static void AMoveCountsAllInFlightAsLost()
        {
            foreach (Carrier to in new[] { Carrier.WebSocket, Carrier.Udp })
            {
                var link = new Link(Carrier.WebSocket);
                link.Send(Ordered, "c0ffee");
                link.Send(State, "feed", 7);
                link.Run(Second, answering: false);
                link.Session.Move(to, link.Now);
                var sent = link.Run(Millisecond);
                Equal(to == Carrier.Udp ? 2 : 1, sent.Count, "packets, with a witness where the path may be too narrow");
                byte[] first = sent[0];
                True(Peer.Holds(first, "c0ffee") && !Peer.Holds(first, "feed") && Peer.Asks(first), "the reliable message alone is sent again, and asks");
                Equal((EventKind.Lost, 7ul), link.Session.Poll().Select(e => (e.Kind, e.Tag)).Single());
            }
        }

        // Returns once it has arrived, by a socket whose queue has no bound.
        private static Simulation Upload(int seed, Tests.Link link, int size)
        {
            link.Carrier = Carrier.WebSocket;
            link.QueueMs = double.PositiveInfinity;
            var sim = new Simulation(seed, link, new ChannelConfig(ChannelMode.ReliableOrdered) { Bulk = true, MaxMessage = size });
            Equal(SendResult.Queued, sim.A.Send(0, new byte[size], null, 0));
            while (!sim.B.Poll().Any(e => e.Kind == EventKind.Message))
            {
                True(!sim.A.Ended, "the connection lasts");
                sim.Step();
            }
            return sim;
        }

        private sealed class Link
        {
            private readonly Queue<(long At, int Number)> acks = new Queue<(long, int)>();

            public Link(Carrier carrier)
            {
                var channels = new[]
                {
                    new ChannelConfig(ChannelMode.ReliableOrdered), new ChannelConfig(ChannelMode.Unreliable),
                    new ChannelConfig(ChannelMode.ReliableOrdered) { Urgent = true },
                };
                Session = Bench.Connect(new ConnectionConfig { Channels = channels }, Rtt);
                Session.Move(carrier, 0);
                Run(2 * Rtt);
            }

            public Session Session { get; }

            public Peer Peer { get; } = new Peer();

            public long Now { get; private set; }

            public void Send(int channel, string hex, ulong? tag = null)
            {
                Equal(SendResult.Queued, Session.Send(channel, Bytes(hex), tag, Now));
                Session.Flush();
            }

            /// <summary>Returns what is sent in this time. While answering, each packet is acknowledged a round trip later.</summary>
            public List<byte[]> Run(long duration, bool answering = true)
            {
                var sent = new List<byte[]>();
                for (long end = Now + duration; Now < end; Now += Millisecond)
                {
                    while (acks.Count > 0 && acks.Peek().At <= Now) Session.Receive(Peer.Ack(acks.Dequeue().Number), Now, Session.Carrier);
                    foreach (byte[] packet in Peer.Drain(Session, Now))
                    {
                        sent.Add(packet);
                        if (answering) acks.Enqueue((Now + Rtt, Peer.Number(packet)));
                    }
                    True(Session.Deadline(Now) > Now, "no deadline is left in the past, which would make a driver spin");
                }
                return sent;
            }
        }
    }
}
