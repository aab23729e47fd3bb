using System;
using System.Collections.Generic;
using Gamewire.Transport;
using static Gamewire.Transport.Time;

namespace Gamewire.Tests
{
    /// <summary>One direction of a simulated path.</summary>
    internal sealed class Link
    {
        public double DelayMs = 25, JitterMs, Loss, Reorder, Mbit = 1000, QueueMs = 100;
        public bool Polices; // drops what exceeds the rate and a burst of QueueMs, and queues nothing
        public double Repair; // the share of packets that wait a round trip for TCP to resend them, with all behind them
        public Carrier Carrier;
        public int Mtu = int.MaxValue;
        public int Sent, Overflows;

        private readonly SortedDictionary<(long At, int Serial), byte[]?> flying = new SortedDictionary<(long, int), byte[]?>();
        private readonly Queue<byte[]> inOrder = new Queue<byte[]>(); // as in netsim, jitter does not reorder: these share their arrival times
        private long freeAt, repairedAt;

        public long NextArrival
        {
            get
            {
                foreach (var packet in flying) return packet.Key.At;
                return Never;
            }
        }

        public Link Copy() => new Link { DelayMs = DelayMs, JitterMs = JitterMs, Loss = Loss, Reorder = Reorder, Repair = Repair, Carrier = Carrier };

        /// <summary>Takes a client's packet, and makes it look like a server's.</summary>
        public void Send(ArraySegment<byte> datagram, long now, Random random)
        {
            Sent++;
            if (random.NextDouble() < Loss || datagram.Count > Mtu) return;
            if (freeAt - now > QueueMs * Millisecond)
            {
                Overflows++;
                return;
            }
            freeAt = Math.Max(freeAt, now) + (long)((datagram.Count + 28) * 8 / (Mbit * 1e6) * Second);
            long arrival = (Polices ? now : freeAt) + (long)((DelayMs + JitterMs * (2 * random.NextDouble() - 1)) * Millisecond);
            if (Repair > 0 && random.NextDouble() < Repair) repairedAt = arrival + (long)((2 * DelayMs + 20) * Millisecond);
            arrival = Math.Max(arrival, repairedAt);
            byte[] packet = datagram.Slice(4).ToArray();
            packet[0] = (byte)(datagram[0] | Header.FromServer);
            bool held = random.NextDouble() < Reorder;
            if (!held) inOrder.Enqueue(packet);
            flying.Add((arrival + (held ? (long)(DelayMs * Millisecond) : 0), Sent), held ? packet : null);
        }

        public void Deliver(Session to, long now)
        {
            while (NextArrival <= now)
            {
                var first = System.Linq.Enumerable.First(flying);
                flying.Remove(first.Key);
                to.Receive(first.Value ?? inOrder.Dequeue(), now, Carrier);
            }
        }
    }

    /// <summary>Two sessions and the links between them, in virtual time. Each is woken only by packets, ticks and its own deadline.</summary>
    internal sealed class Simulation
    {
        public const long Tick = Second / 60;

        private readonly Random random;

        public Simulation(int seed, Link up, params ChannelConfig[] channels)
        {
            (random, Up, Down) = (new Random(seed), up, up.Copy());
            var config = new ConnectionConfig { Channels = channels };
            (A, B) = (Bench.Connect(config, (long)(2 * up.DelayMs * Millisecond)), Bench.Connect(config, (long)(2 * up.DelayMs * Millisecond)));
            if (up.Carrier == Carrier.Udp) return;
            A.Move(up.Carrier, 0);
            B.Move(up.Carrier, 0);
        }

        public Session A { get; }
        public Session B { get; }
        public Link Up { get; }
        public Link Down { get; }
        public long Now { get; private set; }

        /// <summary>Flushes both sides, and runs for one tick of a game.</summary>
        public void Step()
        {
            A.Flush();
            B.Flush();
            for (long end = Now + Tick; Now < end;)
            {
                Up.Deliver(B, Now);
                Down.Deliver(A, Now);
                long next = Math.Min(Run(A, Up), Run(B, Down));
                Check.True(next > Now, "a session that has been run has no work left");
                Now = Math.Min(Math.Min(end, next), Math.Min(Up.NextArrival, Down.NextArrival));
            }
        }

        private long Run(Session session, Link link)
        {
            session.Expire(Now);
            for (ArraySegment<byte> d; (d = session.Transmit(Now)).Count > 0;) link.Send(d, Now, random);
            session.Expire(Now);
            return session.Deadline(Now);
        }
    }
}
