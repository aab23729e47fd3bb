#nullable enable

using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// Notices that packets of some size have stopped arriving (RFC 8899, section 4.3). It waits for the ack of the
    /// largest that has left, and if none as large is acknowledged in time, it probes that size. It has a timer of its
    /// own, because a sender of nothing but large packets hears nothing at all, and so sees no loss.
    /// </summary>
    internal struct BlackHoleWatch
    {
        // The time between probes, and the margin before the first, in which a resend may settle the matter.
        private const long ProbeGap = 100 * Time.Millisecond;

        // The same within the floor. It lets a path be too narrow for five seconds before the connection ends.
        private const long FloorProbeGap = 250 * Time.Millisecond;

        // A size that has arrived goes unwatched this long, so that a stream that needs no acks asks for few.
        private const long ProvenFor = 250 * Time.Millisecond;

        private long from; // the first packet that it covers
        private long probeAt; // while idle, when the proof ends
        private long patience; // from a packet to its first probe
        private int timed; // the size that probeAt was set for
        private int proven;

        /// <summary>The largest size that is awaited, or zero while idle.</summary>
        public int Size { get; private set; }

        public int Failures { get; private set; }

        public long Deadline => Size == 0 ? Time.Never : probeAt;

        /// <summary>Returns whether it now waits for this packet.</summary>
        public bool Sent(in SentPacket p, long ackWait)
        {
            bool idle = Size == 0;
            if (!idle) Hasten(p.At, ackWait);
            if (p.Size <= Size || (idle && p.Size <= proven && p.At < probeAt)) return false;
            Size = p.Size;
            if (!idle) return true; // the timer keeps running, or ever larger packets would put it off
            from = p.Number;
            patience = ackWait + ProbeGap;
            Wait(p.At);
            return true;
        }

        public void Arrived(in SentPacket p, long now)
        {
            if (Size == 0 || p.Size < timed || p.Number < from) return;
            if (p.Size < Size) Wait(now);
            else this = new BlackHoleWatch { proven = p.Size, probeAt = now + ProvenFor };
        }

        /// <summary>Returns the size of the probe that is due.</summary>
        public int Probe(int floor, long now)
        {
            probeAt = now + (Size > floor ? ProbeGap : FloorProbeGap);
            return Size;
        }

        /// <summary>Puts off the probe that is due.</summary>
        public void Postpone(long now) => probeAt = now + FloorProbeGap;

        public void Failed(in SentPacket probe)
        {
            if (probe.Size <= Size && probe.Number >= from) Failures++;
        }

        // A new route may be both narrower and much faster than the old.
        private void Hasten(long now, long ackWait)
        {
            patience = Math.Min(patience, ackWait + ProbeGap);
            probeAt = Math.Min(probeAt, now + Math.Max(patience, FloorProbeGap));
        }

        private void Wait(long now)
        {
            probeAt = now + patience;
            timed = Size;
            Failures = 0;
        }
    }
}
