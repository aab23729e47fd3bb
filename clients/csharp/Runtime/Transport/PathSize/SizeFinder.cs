#nullable enable

namespace Gamewire.Transport
{
    /// <summary>The sizes of datagram that a connection allows. They may be equal.</summary>
    internal struct SizeLimits
    {
        public int Floor; // what a path must carry
        public int Start; // what a new path is taken to carry
        public int Ceiling;
    }

    /// <summary>
    /// Finds the largest datagram that the path carries, by RFC 8899 and with no use of ICMP. A lost packet proves
    /// little, so each probe is followed by a witness, the smallest packet that there is. A size has failed only if
    /// the one is lost and the other arrives, which an outage does not cause and a burst of loss seldom does.
    /// </summary>
    internal sealed class SizeFinder
    {
        /// <summary>How many probes must fail to rule a size out (RFC 8899, section 5.1.2). No more are ever in flight.</summary>
        public const int MaxProbes = 3;

        // The same within the floor, where failure ends the connection. Chance does that under once in a million.
        private const int MaxFloorProbes = 20;

        // A packet this close to the size is one that a larger size would help.
        private const int NearlyFull = 64;

        private readonly SizeLimits agreed;
        private SizeLimits limits;
        private BlackHoleWatch watch;
        private SizeSearch search;
        private FloorWatch floor;
        private long from; // earlier packets say nothing of the present size
        private int probes; // in flight
        private bool witnessDue;

        public SizeFinder(SizeLimits agreed)
        {
            this.agreed = agreed;
            Restart(0);
        }

        /// <summary>The largest datagram to send now.</summary>
        public int Size { get; private set; }

        public int Floor => limits.Floor;

        /// <summary>The size of a datagram that the path drops though it is within the floor, or zero.</summary>
        public int Blocked => watch.Failures < MaxFloorProbes ? 0 : watch.Size;

        /// <summary>When <see cref="Probe"/> or <see cref="Blocked"/> next has news.</summary>
        public long Deadline
        {
            get
            {
                if (witnessDue || Blocked > 0 || (probes == 0 && search.Candidate > 0)) return 0;
                return probes < MaxProbes ? watch.Deadline : Time.Never;
            }
        }

        /// <summary>Forgets the old path. The first packet on the new one has this number.</summary>
        public void Restart(long next)
        {
            limits = agreed;
            Size = limits.Start;
            from = next;
            watch = default;
            floor = default;
            search = new SizeSearch(limits.Ceiling + 1);
        }

        /// <summary>Looks no higher than the first size, until the next path.</summary>
        public void KeepToStart() => limits.Ceiling = limits.Start;

        /// <summary>Whether a probe is in flight, or packets of this one's size keep being lost.</summary>
        public bool InDoubt(in SentPacket p) => probes > 0 || floor.Suspects(p.Size, p.At);

        /// <summary>Makes the next packet a witness.</summary>
        public void AddWitness() => witnessDue = true;

        /// <summary>Notes a packet of data, whose ack takes at most ackWait. Returns whether it must ask for that ack.</summary>
        /// <remarks>Above the first size there is little to save but packets, so only a heavy sender looks there.</remarks>
        public bool Sent(in SentPacket p, bool heavy, long ackWait)
        {
            bool wantsMore = Size < limits.Start || (heavy && Size < limits.Ceiling);
            if (wantsMore && p.Size > Size - NearlyFull) search.SentFull(limits, p.At);
            return (p.Size > limits.Floor || floor.Suspects(p.Size, p.At)) && watch.Sent(p, ackWait);
        }

        /// <summary>Once the deadline has come, returns the size to pad the next packet to, or zero for a witness.</summary>
        /// <remarks>While the peer is silent the watch sends witnesses alone, since its probes would prove nothing.</remarks>
        public int Probe(long now, bool silent)
        {
            if (silent && !witnessDue && now >= watch.Deadline)
            {
                watch.Postpone(now);
                return 0;
            }
            witnessDue = !witnessDue;
            if (!witnessDue) return 0;
            probes++;
            return now >= watch.Deadline ? watch.Probe(limits.Floor, now) : search.Candidate;
        }

        public void Arrived(in SentPacket p, long now)
        {
            if (p.Probe) probes--;
            if (p.Number < from) return;
            floor.Arrived(p.Size, now);
            watch.Arrived(p, now);
            if (!p.Probe || p.Size <= Size) return;
            Size = p.Size;
            search.Advance(Size, limits, now);
        }

        /// <summary>Notes a packet that was lost or given up on, and whether the next arrived. Returns whether the size fell.</summary>
        public bool Lost(in SentPacket p, bool witnessed, long now)
        {
            if (p.Probe) probes--;
            if (p.Number < from) return false;
            if (!p.Probe && p.Size <= limits.Floor) floor.Lost(p, now);
            if (!p.Probe || !witnessed) return false;
            if (p.Size == search.Candidate)
            {
                search.Failed(Size, limits, now);
                return false;
            }
            watch.Failed(p);
            if (p.Size <= limits.Floor || watch.Failures < MaxProbes) return false;
            Fall(p.Number);
            return true;
        }

        // Data flows at the floor while the search finds how much more the path takes (RFC 8899, section 4.3).
        private void Fall(long probe)
        {
            search = new SizeSearch(Size);
            search.Begin(limits);
            Size = limits.Floor;
            watch = default;
            from = probe;
        }
    }
}
