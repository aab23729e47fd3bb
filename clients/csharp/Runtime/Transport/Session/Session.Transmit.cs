#nullable enable
using System;

namespace Gamewire.Transport
{
    // Packets to the server, and the timers that call for them.
    internal sealed partial class Session
    {
        private const int WideFrom = 1 << 15, AskEvery = 32;

        private bool pinging; // the next packet asks for an ack now, whatever it holds
        private bool probing; // and may carry data beyond the window
        private bool pathLimited; // data has had to wait for the window or its pace since the queues were last empty
        private long resumeAt = Time.Never; // when a pacer lets waiting data go
        private int packetsSinceAsk, bytesSincePrompt;

        /// <summary>When <see cref="Transmit"/> or <see cref="Expire"/> next has work, if both have just been run dry.</summary>
        public long Deadline(long now)
        {
            if (state == State.Done) return Time.Never;
            long next = Math.Min(EndDeadline, flushAt);
            if (agreement == null) return next;
            next = Math.Min(next, acker.Deadline);
            if (state >= State.Farewell) return Math.Min(next, farewellAt);

            next = Math.Min(next, Math.Min(ledger.LossDeadline, sizes.Deadline));
            next = Math.Min(next, CheckAt);
            next = Math.Min(next, ledger.Asking > 0 ? Math.Min(prober.ProbeAt, prober.GiveUpAt) : KeepAliveAt);
            long paced = congestion.Next(bulk: false), pacedBulk = congestion.Next(bulk: true);
            if (paced > now) next = Math.Min(next, paced);
            if (pacedBulk > now) next = Math.Min(next, pacedBulk);
            foreach (Sender s in Channels.Senders)
            {
                next = Math.Min(next, s.Deadline);
                if (paced <= now && !WaitsForCarrier && s is ReliableSender reliable) next = Math.Min(next, reliable.CopyDeadline);
            }
            return next;
        }

        // Until a packet is acknowledged, the server may not know of the connection.
        private long KeepAliveAt => ledger.LargestAcknowledged == 0 ? 0 : liveness.KeepAliveAt;

        /// <summary>Hears of a new socket. On another network, nothing learnt of the old path holds.</summary>
        public void Moved(bool newNetwork, long now)
        {
            if (agreement == null) return;
            pinging = true;
            if (newNetwork) ledger.NewRoute(now);
        }

        /// <summary>Returns the next datagram to send, good until the next call, or an empty one.</summary>
        public ArraySegment<byte> Transmit(long now)
        {
            if (agreement == null || state == State.Done) return default;
            Inbox.Now = now;
            if (state < State.Farewell) RunTimers(now);
            if (state == State.Draining && Drained) BeginFarewell(closing!, State.Farewell, now);
            if (state < State.Farewell && now >= sizes.Deadline) return ProbeSize(now);

            bool due = now >= acker.Deadline;
            SentPacket record = BeginPacket(sizes.Size, true, now);
            // A proof leaves with no data, for which the new path may be too narrow.
            for (; challenges.Count > 0; challenges.RemoveFront()) packet.Proof(challenges.Front);
            if (state >= State.Farewell) due |= WriteFarewell(now, due);
            else if (!AckGoesAlone && !packet.HasFrames) due |= WriteData(now, due, ref record);
            if (!due && !packet.HasFrames)
            {
                NoteBacklog(now);
                return default;
            }

            packet.Finish();
            if (record.Bytes > 0 && !Lossless)
            {
                record.Size = packet.Writer.Length + Datagram.TagSize;
                WatchSize(record);
            }
            return SealPacket(record);
        }

        private SentPacket BeginPacket(int maxDatagram, bool mayAck, long now)
        {
            packet.Begin(ledger.NextNumber, ledger.NextNumber - ledger.LargestAcknowledged >= WideFrom, maxDatagram);
            if (mayAck && acker.HasNews)
            {
                acker.Write(packet, now);
                // The ack waits in the queue of our data, which the server's download would take for its own.
                if (Stamped && pathLimited && acker.AskedNow) packet.Timestamp(now);
            }
            return new SentPacket { Number = ledger.NextNumber, At = now };
        }

        private ArraySegment<byte> SealPacket(SentPacket record)
        {
            long now = record.At;
            record.Asks = packet.Header.Ask != Ask.None;
            if (record.Asks)
            {
                prober.Asked(now, ledger.Asking == 0);
                liveness.Asked(now);
                NoteAsk(now);
            }
            packetsSinceAsk = record.Asks ? 0 : packetsSinceAsk + 1;
            if (packet.Header.HasAck && !record.Probe)
            {
                acker.Sent();
                witnessHeard = false;
            }
            ledger.Add(record);
            agreement!.Cipher.Seal(packet.Header, packet.Writer);
            sent.Add(packet.Writer.Length, now);
            return packet.Writer.Written;
        }

        // Notes what is left waiting, once nothing more may leave.
        private void NoteBacklog(long now)
        {
            bool live = Channels.Ready(bulk: false), bulk = Channels.Ready(bulk: true);
            pathLimited = bulk || (live && (pathLimited || congestion.NextByWindow(bulk: false) > now));
            if (WaitsForCarrier) resumeAt = Time.Never;
            else resumeAt = Math.Min(live ? congestion.Next(bulk: false) : Time.Never, bulk ? congestion.Next(bulk: true) : Time.Never);
        }

        private void RunTimers(long now)
        {
            if (now >= resumeAt)
            {
                congestion.TimerFired(now - resumeAt);
                resumeAt = Time.Never;
            }
            if (now >= flushAt) Flush();
            if (now >= ledger.LossDeadline) ledger.FindLosses(now);
            if (ledger.Asking > 0 && now >= prober.GiveUpAt)
            {
                ledger.GiveUp(now);
                congestion.Silence(now);
                pinging = true;
            }
            else if (ledger.Asking > 0 && now >= prober.ProbeAt && !probing)
            {
                if (!Lossless) ledger.Probe();
                prober.Probed();
                pinging = true;
                probing = !Lossless;
            }
            pinging |= now >= CheckAt;
            pinging |= ledger.Asking == 0 && (now >= KeepAliveAt || congestion.InFlight >= congestion.Window);
            foreach (Sender s in Channels.Senders) s.Expire(now, WaitsForCarrier || congestion.HoldsLive(now));
            EndIfBlocked(now);
        }

        // Returns whether the packet must leave even with no frame.
        private bool WriteData(long now, bool ackDue, ref SentPacket record)
        {
            Channels.WriteCredit(packet);
            int start = packet.Writer.Length;
            LossMeter loss = Lossless ? default : ledger.Loss; // which decides how many urgent copies follow
            bool open = !WaitsForCarrier && (probing || now >= congestion.Next(bulk: false));
            if (open) Channels.Write(packet, now, bulk: false, loss);
            if (open) Channels.WriteCopies(packet, now, ackDue || pinging);
            int bulkStart = packet.Writer.Length;
            if (!WaitsForCarrier && (probing || now >= congestion.Next(bulk: true))) Channels.Write(packet, now, bulk: true, loss);

            if (packet.Writer.Length > start)
            {
                int size = packet.Writer.Length + Datagram.TagSize;
                record.Bytes = size;
                record.BulkBytes = bulkStart == start ? size : packet.Writer.Length - bulkStart;
                record.Limited = congestion.IsLimited(now);
                AskToKeepFlowing(size);
                if (Lossless && ledger.Asking == 0) packet.AskFor(Ask.Soon); // so that a stall shows
                if (record.Live && congestion.SendingLive(record, Channels.Ready(bulk: false))) packet.AskFor(Ask.Soon);
            }
            if (packetsSinceAsk >= AskEvery - 1 || resets > 0) packet.AskFor(Ask.Soon);

            // A long ack can leave no room for a fragment. It then goes ahead alone, and a probe waits for the next packet.
            if (packet.Overflowed && !packet.HasFrames) return true;
            bool ping = pinging;
            if (ping) packet.AskFor(Ask.Now);
            // The path may drop this packet for its size, and the server must not time out for that.
            if (ping && record.Bytes > 0 && Unanswered(now)) sizes.AddWitness();
            pinging = probing = false;
            return ping;
        }

        private bool Unanswered(long now) => !Lossless && (ledger.Silent || ledger.RouteUnproven || (ledger.Asking > 0 && prober.WaitedLong(now)));

        // A sender that uses much of its window cannot wait for acks to find a ride.
        private void AskToKeepFlowing(int size)
        {
            int inFlight = congestion.InFlight + size, window = congestion.Window;
            bytesSincePrompt += size;
            if (inFlight < window / 4) return;
            packet.AskFor(Ask.Soon);
            if (bytesSincePrompt < Math.Max(window / 32, 2 * packet.FragmentSize) && inFlight < window) return;
            packet.AskFor(Ask.Now);
            bytesSincePrompt = 0;
        }
    }
}
