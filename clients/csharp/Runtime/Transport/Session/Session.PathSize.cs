#nullable enable
using System;

namespace Gamewire.Transport
{
    // The size of datagrams, which follows the path.
    internal sealed partial class Session
    {
        // Bytes a second that make a sender look above the first size. At 1.6 Mbit/s a datagram takes about 1 ms longer.
        private const int HeavyRate = 200_000;

        // A window of fewer datagrams is made coarser by larger ones, and a policer then drops more. It takes twice the rate to outweigh that.
        private const int CoarseWindow = 16;

        private SizeFinder sizes = null!;
        private bool witnessHeard; // since our last ack: a packet with no frames that asked for its ack at once

        /// <summary>Whether datagrams may change size. If not, the system should be left to cut up those that do not fit.</summary>
        public bool Resizable => agreement != null && packet.Format.Resizable;

        /// <summary>The largest message that fits one datagram just now.</summary>
        public int FragmentSize => agreement == null ? 0 : sizes.Size - Datagram.FragmentOverhead;

        /// <summary>Hears that this path's socket cuts up large datagrams, so that any probe might pass (RFC 8899, section 3).</summary>
        public void KeepToFirstSize() => sizes.KeepToStart();

        // A path that has narrowed both ways would drop an ack that rode on data, and with it the server's evidence.
        private bool AckGoesAlone => witnessHeard && sizes.Size > sizes.Floor;

        private void AgreeOnSizes(Parameters server)
        {
            int start = Math.Min(config.MaxDatagram, server.MaxDatagram);
            int ceiling = Math.Min(config.Ceiling, server.Ceiling);
            bool resizable = ceiling > 0;
            packet = new PacketBuilder(new Format(start, resizable));
            sizes = new SizeFinder(new SizeLimits { Floor = resizable ? Datagram.MinSize : start, Start = start, Ceiling = resizable ? ceiling : start });
        }

        // While other acks are awaited, the packets that ask anyway are enough, unless those acks may be for probes alone.
        private void WatchSize(in SentPacket record)
        {
            if (packet.Header.Ask == Ask.None && ledger.Asking > 0 && !sizes.InDoubt(record)) return;
            bool heavy = sent.Rate(record.At) > (congestion.HoldsFewerThan(CoarseWindow) ? 2 * HeavyRate : HeavyRate);
            if (sizes.Sent(record, heavy, prober.RecentWait)) packet.AskFor(Ask.Soon);
        }

        // A probe or its witness. Neither counts against the window, and an ack on a probe does not count as sent.
        private ArraySegment<byte> ProbeSize(long now)
        {
            bool unheard = acker.Largest == 0 && !Resizable; // there is no ack to pad with
            int size = sizes.Probe(now, ledger.Silent || unheard);
            SentPacket record = BeginPacket(Math.Max(size, sizes.Size), size == 0, now);
            record.Probe = size > 0;
            record.Size = size;
            if (record.Probe && !Resizable) acker.Write(packet, now);
            if (record.Probe) packet.Pad(size);
            packet.AskFor(Ask.Now);
            return SealPacket(record);
        }

        // The close frame has no text to speak of, since it must pass. A fixed server may not know the cause.
        private void EndIfBlocked(long now)
        {
            if (sizes.Blocked == 0) return;
            CloseReason told = Resizable ? new CloseReason(CloseCause.PathMtu) : new CloseReason(CloseCause.Timeout, "the path's MTU is too small");
            farewell = Farewell.Encode(told, aborted: true);
            Abort(new CloseReason(CloseCause.PathMtu, $"the path drops datagrams of {sizes.Blocked} bytes, and must carry {sizes.Floor}"), now);
        }
    }
}
