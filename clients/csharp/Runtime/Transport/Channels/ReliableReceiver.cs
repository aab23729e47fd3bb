#nullable enable

namespace Gamewire.Transport
{
    /// <summary>Hands each message over once, as its mode demands, and returns credit as the game takes them.</summary>
    internal sealed class ReliableReceiver : Receiver
    {
        private struct Slot
        {
            public Assembly Message;
            public bool Closed;
        }

        private readonly Ring<Slot> slots = new Ring<Slot>(); // by id, from the lowest that is not closed
        private readonly int maxWhole;
        private long lastHandedOver = -1;
        private long heldMessages, heldBytes; // seen and not released
        private long releasedMessages, releasedBytes, announcedMessages, announcedBytes;
        private bool creditLost;

        public ReliableReceiver(int channel, ChannelLimits limits, int maxWhole, Inbox inbox) : base(channel, limits, inbox) => this.maxWhole = maxWhole;

        public bool CreditDue
        {
            get
            {
                long messages = releasedMessages - announcedMessages, bytes = releasedBytes - announcedBytes;
                return creditLost || messages > limits.WindowMessages / 4 || bytes > limits.Window / 4 || bytes > limits.Window - limits.MaxMessage;
            }
        }

        private bool Latest => limits.Mode == ChannelMode.ReliableLatest;

        public override Verdict Receive(ref Frame f, long packetNumber)
        {
            long id = Datagram.Nearest(slots.First, f.Id, 8 * Frame.IdSize);
            if (id < slots.First) return Latest && id != lastHandedOver ? Verdict.Discarded : Verdict.Taken;
            if (id - slots.First >= limits.WindowMessages || f.Size > limits.MaxMessage) return Verdict.Violation;
            if (Latest) PassOver(id);
            while (slots.End <= id) slots.Add();

            ref Slot slot = ref slots[id];
            if (slot.Closed || slot.Message.Complete) return Verdict.Taken;
            if (slot.Message.Begun ? slot.Message.Size != f.Size : !Hold(f.Size)) return Verdict.Violation;
            if (f.Type == FrameType.Skip)
            {
                slot.Message.Free(inbox.Pool);
                slot.Closed = true;
                Release(f.Size);
            }
            else
            {
                if (!slot.Message.Add(ref f, inbox.Pool)) return Verdict.Violation;
                if (slot.Message.Complete && limits.Mode != ChannelMode.ReliableOrdered) HandOver(id);
            }

            for (; slots.Count > 0 && (slots.Front.Closed || slots.Front.Message.Complete); slots.RemoveFront())
            {
                if (!slots.Front.Closed) HandOver(slots.First);
            }
            return Verdict.Taken;
        }

        public override void Release(int size)
        {
            int cost = limits.Cost(size, maxWhole);
            heldMessages--;
            heldBytes -= cost;
            releasedMessages++;
            releasedBytes += cost;
        }

        public void WriteCredit(PacketBuilder packet, Ring<Part> parts)
        {
            if (!CreditDue || !packet.Credit(channel, releasedMessages, releasedBytes)) return;
            (announcedMessages, announcedBytes, creditLost) = (releasedMessages, releasedBytes, false);
            parts.Add() = new Part(channel, PartKind.Credit, releasedMessages);
            packet.AskFor(Ask.Soon);
        }

        /// <summary>Sends credit again, unless a newer frame than this one has left.</summary>
        public void RepeatCredit(in Part part) => creditLost |= part.Id == announcedMessages;

        public (int Done, int Size) Receiving()
        {
            for (long id = slots.First; id < slots.End; id++)
            {
                ref Assembly m = ref slots[id].Message;
                if (m.Begun && !m.Complete) return (m.Done, m.Size);
            }
            return (0, 0);
        }

        private bool Hold(int size)
        {
            heldMessages++;
            heldBytes += limits.Cost(size, maxWhole);
            return heldMessages <= limits.WindowMessages && heldBytes <= limits.Window;
        }

        private void HandOver(long id)
        {
            slots[id].Message.HandOver(channel, inbox);
            slots[id].Closed = true;
            lastHandedOver = id;
        }

        // Closes the ids below this one. Only the lowest can have been begun, and the unseen all cost the same.
        private void PassOver(long id)
        {
            long unseen = id - slots.First;
            if (unseen > 0 && slots.Count > 0 && slots.Front.Message.Begun)
            {
                Release(slots.Front.Message.Size);
                slots.Front.Message.Free(inbox.Pool);
                unseen--;
            }
            releasedMessages += unseen;
            releasedBytes += unseen * limits.Cost(0, maxWhole);
            slots.RemoveBelow(id);
        }
    }
}
