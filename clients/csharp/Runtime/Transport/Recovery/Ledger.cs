#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>The record of a packet that we sent.</summary>
    internal struct SentPacket
    {
        public long Number, At;
        public long PartsEnd; // its parts follow those of the packet before
        public int Bytes, BulkBytes; // that count as in flight: none, for a bare ack
        public int Size; // of the datagram, if it has data or is a probe
        public int InFlight; // as it left, itself included
        public bool Asks, Acknowledged, Lost;
        public bool Probe; // it tests the path's size, so its loss is no sign of a bad path
        public bool Limited; // the sender had more than the path would take

        public bool Outstanding => !Acknowledged && !Lost;

        /// <summary>Whether it has data that is not bulk.</summary>
        public bool Live => Bytes > BulkBytes;
    }

    /// <summary>The packets that we have sent. It applies acks, finds losses, and tells the channels and the congestion control.</summary>
    internal sealed class Ledger
    {
        private const int MaxRecords = 8192, PacketThreshold = 3;
        private const long KeepLost = 3 * Time.Second; // for a late ack, which shows reordering

        private readonly Ring<SentPacket> packets;
        private readonly Ring<Part> parts;
        private readonly ChannelSet channels;
        private readonly RoundTrip rtt;
        private readonly Congestion congestion;
        private readonly SizeFinder sizes;
        private long oldest; // no packet below is outstanding
        private long reordering; // how much longer than usual an ack may take; zero until reordering is seen
        private long routeStart; // the first packet sent on the present network, or since it stalled
        private bool excused; // a stall's round trips were left out, and none has been measured since
        private long resumed; // the first packet since a silence ended, until one is measured
        private LossMeter loss;

        public Ledger(Ring<Part> parts, ChannelSet channels, RoundTrip rtt, Congestion congestion, SizeFinder sizes)
        {
            this.sizes = sizes;
            (this.parts, this.channels, this.rtt, this.congestion) = (parts, channels, rtt, congestion);
            packets = new Ring<SentPacket>(oldest = 1);
        }

        public long NextNumber => packets.End;

        public long LargestAcknowledged { get; private set; }

        /// <summary>How many outstanding packets asked for an ack.</summary>
        public int Asking { get; private set; }

        /// <summary>Whether packets have been given up on, and no ack has had news since.</summary>
        public bool Silent { get; private set; }

        /// <summary>Whether no packet has been acknowledged since a move to another network.</summary>
        public bool RouteUnproven => routeStart > LargestAcknowledged;

        public long LossDeadline { get; private set; } = Time.Never;

        public long PacketsLost { get; private set; }

        public ref readonly LossMeter Loss => ref loss;

        public void Add(SentPacket packet)
        {
            if (packets.Count == MaxRecords)
            {
                Lose(packets.First, packet.At, false);
                RemoveOldestRecord();
            }
            packet.PartsEnd = parts.End;
            packet.InFlight = congestion.InFlight + packet.Bytes;
            packets.Add() = packet;
            if (packet.Asks) Asking++;
            congestion.Sent(packet);
        }

        /// <summary>Forgets the old network. Packets sent on it do not measure the new one (RFC 9000, section 9.4).</summary>
        public void NewRoute(long now)
        {
            routeStart = NextNumber;
            excused = false;
            rtt.Restart(rtt.Smoothed);
            congestion.Restart(now);
            sizes.Restart(NextNumber);
        }

        /// <summary>
        /// Leaves out the round trips of the packets that sat through a stall. But two stalls with no sample between them
        /// may be a path that has slowed for good.
        /// </summary>
        public void EndStall()
        {
            if (!excused) routeStart = NextNumber;
            excused = true;
        }

        /// <summary>Applies an ack, and returns false if it is a violation.</summary>
        public bool Apply(in Ack ack, long now)
        {
            if (ack.Largest >= NextNumber || ack.Covered > ack.Largest) return false;
            if (Silent && ack.Largest > LargestAcknowledged)
            {
                Silent = false;
                resumed = NextNumber;
            }
            Measure(ack, now);

            // Upwards, so that receipts come in the order of sending.
            long number = ack.Largest - ack.Covered + 1;
            for (int i = ack.Runs.Count - 1; i >= 0; i--)
            {
                byte run = ack.Runs[i];
                long end = number + Ack.Length(run);
                if (Ack.Kind(run) != Fate.Missing)
                {
                    for (long n = Math.Max(number, packets.First); n < end; n++) Acknowledge(n, Ack.Kind(run), now);
                }
                number = end;
            }
            LargestAcknowledged = ack.Largest;
            FindLosses(now);
            return true;
        }

        public void FindLosses(long now)
        {
            long patience = Math.Max(Math.Max(rtt.Smoothed, rtt.Latest) * 9 / 8, Time.Millisecond) + Math.Min(reordering, rtt.Smoothed + 1);
            LossDeadline = Time.Never;
            for (oldest = Math.Max(oldest, packets.First); oldest < LargestAcknowledged; oldest++)
            {
                ref SentPacket p = ref packets[oldest];
                if (p.Outstanding && now < p.At + patience && (reordering > 0 || LargestAcknowledged - oldest < PacketThreshold))
                {
                    LossDeadline = p.At + patience;
                    break;
                }
                Lose(oldest, now, true);
            }
            while (packets.First < oldest && (packets.Front.Acknowledged || now - packets.Front.At > KeepLost)) RemoveOldestRecord();
        }

        /// <summary>Offers the oldest outstanding data to be sent again.</summary>
        public void Probe()
        {
            for (long n = Math.Max(oldest, packets.First); n < packets.End; n++)
            {
                if (!packets[n].Outstanding || PartsStart(n) == packets[n].PartsEnd) continue;
                for (long i = PartsStart(n); i < packets[n].PartsEnd; i++) channels.Probe(parts[i]);
                return;
            }
        }

        /// <summary>Counts all in flight as lost. That says nothing of the rate of loss: perhaps only the way back is cut.</summary>
        public void GiveUp(long now)
        {
            for (oldest = Math.Max(oldest, packets.First); oldest < packets.End; oldest++) Lose(oldest, now, false);
            LossDeadline = Time.Never;
            Silent = true;
            resumed = 0;
        }

        // A coarse clock at either end can make a hold seem longer than the whole trip.
        private void Measure(in Ack ack, long now)
        {
            if (ack.Largest < routeStart || !packets.Holds(ack.Largest) || ack.Hold == Ack.UnknownHold) return;
            ref SentPacket p = ref packets[ack.Largest];
            long sample = now - p.At - ack.Hold;
            if (p.Acknowledged || sample < 0) return;
            rtt.Add(sample);
            excused = false;
            // After a silence the path may have slowed for good. A packet that sat out the outage says nothing of that.
            if (resumed > 0 && ack.Largest >= resumed)
            {
                rtt.ResetLeast();
                resumed = 0;
            }
            if (!p.Probe) congestion.Sample(p, ack.Timestamp, now);
        }

        private void Acknowledge(long number, Fate fate, long now)
        {
            ref SentPacket p = ref packets[number];
            if (p.Acknowledged) return;
            if (p.Lost) reordering = Math.Min(Math.Max(reordering, now - p.At - rtt.Smoothed), rtt.Smoothed) + 1;
            else Retire(ref p, now, false, true);
            p.Acknowledged = true;
            Tell(number, fate);
        }

        private void Lose(long number, long now, bool evident)
        {
            ref SentPacket p = ref packets[number];
            if (!p.Outstanding) return;
            p.Lost = true;
            if (!p.Probe) PacketsLost++;
            reordering -= reordering / 64; // so that one late packet does not slow every repair
            Retire(ref p, now, true, evident);
            Tell(number, Fate.Missing);
        }

        private void Retire(ref SentPacket p, long now, bool lost, bool evident)
        {
            if (p.Asks) Asking--;
            congestion.Retire(p, evident);
            if (p.Size > 0) JudgeSize(p, now, lost);
            if (!evident || p.Probe) return;
            loss.Add(p.Number, lost);
            congestion.Judge(p, lost, now);
        }

        private void JudgeSize(in SentPacket p, long now, bool lost)
        {
            if (!lost) sizes.Arrived(p, now);
            else if (sizes.Lost(p, p.Number < LargestAcknowledged && packets[p.Number + 1].Acknowledged, now)) congestion.Narrowed(now);
        }

        private void Tell(long number, Fate fate)
        {
            for (long i = PartsStart(number), end = packets[number].PartsEnd; i < end; i++) channels.Learn(parts[i], fate);
        }

        private long PartsStart(long number) => number == packets.First ? parts.First : packets[number - 1].PartsEnd;

        private void RemoveOldestRecord()
        {
            parts.RemoveBelow(packets.Front.PartsEnd);
            packets.RemoveFront();
        }
    }
}
