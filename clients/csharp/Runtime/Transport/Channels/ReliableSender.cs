#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Numbers messages as credit lets them leave, and repeats each part until it is acknowledged.</summary>
    internal sealed class ReliableSender : Sender
    {
        private struct Started
        {
            public Outgoing Message;
            public ExtentSet Arrived; // if it is cut
            public ExtentSet Due; // to be sent again
            public int Sent, Unacknowledged; // bytes
            public int Airborne; // whole copies that are not known to be lost
            public bool Cut; // it travels in fragments, though it may have left whole on a wider path
            public bool Resending; // something of it is to be sent again
            public bool Skipping, Done; // Done: nothing more will be sent for this id
        }

        private readonly Ring<Started> started = new Ring<Started>(); // by id
        private readonly UrgentCopies copies = new UrgentCopies();
        private int resending; // how many messages are
        private long resendFrom; // none below this id is
        private long startedBytes, creditedMessages, creditedBytes;

        public ReliableSender(int channel, ChannelConfig config, Inbox inbox, Ring<Part> parts) : base(channel, config, inbox, parts) { }

        /// <summary>The loss that urgent copies must outlast. It stays at none on a channel that is not urgent.</summary>
        public LossMeter Loss { get; set; }

        /// <summary>Counts the parts acknowledged, so that a close can tell slow from stuck.</summary>
        public long Progress { get; private set; }

        public override bool Drained => waiting.Count == 0 && started.Count == 0;

        public override bool Ready => resending > 0 || Unfinished || CanStart();

        public long CopyDeadline => copies.Deadline;

        private bool Latest => Config.Mode == ChannelMode.ReliableLatest;

        // Whether part of the newest message has yet to leave.
        private bool Unfinished => started.Count > 0 && started[started.End - 1].Sent < started[started.End - 1].Message.Size;

        public override void Flush()
        {
            base.Flush();
            while (waiting.Count > 0 && (waiting.Front.Settled || (Latest && waiting.Count > 1))) DropWaiting();
        }

        /// <summary>Takes a credit frame, and returns false if it is a violation.</summary>
        public bool Credit(long messages, long bytes)
        {
            if (messages > started.End || bytes > startedBytes) return false;
            creditedMessages = Math.Max(creditedMessages, messages);
            creditedBytes = Math.Max(creditedBytes, bytes);
            return true;
        }

        // The oldest message is resent first: a server that is short of memory takes no other.
        public override void Write(PacketBuilder packet, long now)
        {
            for (resendFrom = Math.Max(resendFrom, started.First); resending > 0; resendFrom++)
            {
                if (!started[resendFrom].Resending) continue;
                if (!WriteAgain(packet, resendFrom, now)) return;
                StopResending(ref started[resendFrom]);
            }
            while (Unfinished ? WriteNext(packet, ref started[started.End - 1], started.End - 1) : CanStart() && Start(packet, now)) { }
        }

        /// <summary>
        /// Adds early copies of urgent messages: to a packet that leaves anyway, or when they have waited long enough.
        /// One that finds no room is forgone, so that copies never build a backlog.
        /// </summary>
        public void WriteCopies(PacketBuilder packet, long now, bool leavesAnyway)
        {
            while (copies.Peek(now, leavesAnyway || packet.HasFrames, out long id))
            {
                bool wanted = started.Holds(id) && !started[id].Done && !Superseded(id);
                copies.Advance(now, wanted && WritePart(packet, ref started[id], id, default));
            }
        }

        public override void Learn(in Part part, Fate fate)
        {
            if (!Outstanding(part)) return;
            ref Started m = ref started[part.Id];
            bool superseded = Superseded(part.Id);
            if (fate == Fate.Missing)
            {
                if (part.Kind == PartKind.Whole && (--m.Airborne > 0 || m.Cut)) return; // another copy, or its fragments, may yet arrive
                if (superseded) Finish(ref m, false);
                else Resend(part.Id, part.Bytes);
                return;
            }
            Progress++;
            bool arrived = !m.Skipping && (fate == Fate.Arrived || !superseded);
            if (arrived)
            {
                int fresh = m.Cut ? m.Arrived.Add(part.Bytes, inbox.Pool) : part.Bytes.Length;
                m.Message.Transfer?.Advance(fresh);
                m.Unacknowledged -= fresh;
                if (m.Unacknowledged > 0) return;
            }
            Finish(ref m, arrived);
        }

        /// <summary>Sends a part again, though its packet is not known to be lost.</summary>
        public void Probe(in Part part)
        {
            if (!Outstanding(part) || Superseded(part.Id)) return;
            if (part.Kind != PartKind.Whole || !started[part.Id].Cut) Resend(part.Id, part.Bytes);
        }

        public void Cancel(Transfer transfer)
        {
            for (long n = waiting.First; n < waiting.End; n++)
            {
                if (waiting[n].Transfer == transfer) Settle(ref waiting[n], false);
            }
            for (long id = started.First; id < started.End; id++)
            {
                ref Started m = ref started[id];
                if (m.Message.Transfer != transfer || !m.Cut || m.Done) continue;
                Settle(ref m.Message, false);
                m.Skipping = true;
                m.Sent = m.Message.Size;
                Resend(id, default);
            }
        }

        public override void Abandon()
        {
            for (; started.Count > 0; started.RemoveFront()) Settle(ref started.Front.Message, false);
            resending = 0;
            base.Abandon();
        }

        private bool CanStart()
        {
            while (HasFlushed && waiting.Front.Settled) DropWaiting();
            if (!HasFlushed) return false;
            if (Latest && started.Count > 0 && started[started.End - 1].Cut && !started[started.End - 1].Done) return false;
            return started.End - creditedMessages < peer.WindowMessages && started.Count < peer.WindowMessages &&
                startedBytes - creditedBytes + peer.Cost(waiting.Front.Size, maxWhole) <= peer.Window;
        }

        // Gives the next message an id, if its first part fits.
        private bool Start(PacketBuilder packet, long now)
        {
            int size = waiting.Front.Size;
            var m = new Started { Message = waiting.Front, Unacknowledged = size, Cut = !packet.TravelsWhole(size) };
            if (!WriteNext(packet, ref m, started.End)) return false;
            copies.Add(started.End, size, Loss, now);
            TakeWaiting(out m.Message);
            started.Add() = m;
            startedBytes += peer.Cost(size, maxWhole);
            return true;
        }

        private bool WriteNext(PacketBuilder packet, ref Started m, long id)
        {
            Extent piece = packet.Cut(new Extent(m.Sent, m.Message.Size));
            if (!WritePart(packet, ref m, id, piece)) return false;
            m.Sent = piece.End;
            return true;
        }

        // Writes what is due of a message, cut to the path's present size, and returns whether it all fitted.
        private bool WriteAgain(PacketBuilder packet, long id, long now)
        {
            ref Started m = ref started[id];
            if (m.Skipping) return WritePart(packet, ref m, id, default);
            m.Cut |= !packet.TravelsWhole(m.Message.Size);
            if (!m.Cut)
            {
                if (!WritePart(packet, ref m, id, default)) return false;
                copies.Add(id, m.Message.Size, Loss, now);
                return true;
            }
            while (m.Due.Count > 0)
            {
                Extent piece = packet.Cut(m.Arrived.FirstMissing(m.Due.First));
                if (piece.Length > 0 && !WritePart(packet, ref m, id, piece)) return false;
                m.Due.RemoveBefore(piece.End);
            }
            return true;
        }

        // Writes a message's skip, or this piece if it is cut, or else all of it.
        private bool WritePart(PacketBuilder packet, ref Started m, long id, Extent piece)
        {
            PartKind kind = m.Skipping ? PartKind.Skip : m.Cut ? PartKind.Fragment : PartKind.Whole;
            bool fitted = kind switch
            {
                PartKind.Skip => packet.Skip(Channel, id, m.Message.Size),
                PartKind.Fragment => packet.ReliableFragment(Channel, id, m.Message.Data, piece),
                _ => packet.Reliable(Channel, id, m.Message.Data),
            };
            if (!fitted) return false;
            if (kind == PartKind.Whole)
            {
                m.Airborne++;
                piece = new Extent(0, m.Message.Size);
            }
            Note(packet, kind, id, piece);
            return true;
        }

        private void Resend(long id, Extent bytes)
        {
            ref Started m = ref started[id];
            m.Due.Add(bytes, inbox.Pool);
            if (m.Resending) return;
            m.Resending = true;
            resendFrom = resending++ == 0 ? id : Math.Min(resendFrom, id);
        }

        private void StopResending(ref Started m)
        {
            if (m.Resending) resending--;
            m.Resending = false;
            m.Due.Free(inbox.Pool);
        }

        private bool Superseded(long id) => Latest && id < started.End - 1;

        private bool Outstanding(in Part part) =>
            started.Holds(part.Id) && !started[part.Id].Done && started[part.Id].Skipping == (part.Kind == PartKind.Skip);

        // On an ordered channel, the peer's game gets a message only when it has had all before it.
        private void Finish(ref Started m, bool arrived)
        {
            m.Done = true;
            m.Arrived.Free(inbox.Pool);
            StopResending(ref m);
            if (Config.Mode != ChannelMode.ReliableOrdered) Settle(ref m.Message, arrived);
            for (; started.Count > 0 && started.Front.Done; started.RemoveFront()) Settle(ref started.Front.Message, true);
        }
    }
}
