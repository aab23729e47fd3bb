#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Sends each message at most once, and drops those that have waited too long.</summary>
    internal sealed class UnreliableSender : Sender
    {
        private const long DefaultLifetime = Time.Second, Staleness = 100 * Time.Millisecond;

        private struct Leaving
        {
            public Outgoing Message;
            public int Unacknowledged; // bytes
        }

        // The message that is partly sent, and the tracked ones that wait for a verdict.
        private readonly Ring<Leaving> left = new Ring<Leaving>();
        private int sent; // bytes of the last of them; zero once all have left
        private long position; // the packet that the latest message in fragments began in

        public UnreliableSender(int channel, ChannelConfig config, Inbox inbox, Ring<Part> parts) : base(channel, config, inbox, parts) { }

        public override bool Drained => waiting.Count == 0 && sent == 0;

        public override bool Ready => sent > 0 || HasFlushed;

        public override long Deadline => waiting.Count > 0 ? waiting.Front.QueuedAt + Lifetime : Time.Never;

        private long Lifetime => Config.Lifetime == TimeSpan.Zero ? DefaultLifetime : Config.Lifetime.Ticks;

        public override void Expire(long now, bool pathFull)
        {
            bool keepFresh = pathFull && Config.Lifetime == TimeSpan.Zero;
            while (waiting.Count > 0)
            {
                bool stale = keepFresh && HasFlushed && waiting[waiting.End - 1].QueuedAt - waiting.Front.QueuedAt >= Staleness;
                if (!stale && now < Deadline) return;
                DropWaiting();
            }
        }

        public override void Write(PacketBuilder packet, long now)
        {
            while (Ready)
            {
                ArraySegment<byte> data = sent == 0 ? waiting.Front.Data : left[left.End - 1].Message.Data;
                Extent piece = packet.Cut(new Extent(sent, data.Count));
                if (!WritePiece(packet, data, piece)) return;
                if (sent == 0) TakeWaiting(out left.Add().Message);

                ref Leaving m = ref left[left.End - 1];
                if (sent == 0) m.Unacknowledged = data.Count;
                if (m.Message.Tracked) Note(packet, PartKind.Fragment, left.End - 1, piece);
                sent = piece.End;
                if (sent < data.Count) continue;
                sent = 0;
                if (!m.Message.Tracked) Finish(left.End - 1, false);
            }
        }

        public override void Learn(in Part part, Fate fate)
        {
            if (!left.Holds(part.Id)) return;
            left[part.Id].Unacknowledged -= part.Bytes.Length;
            if (fate != Fate.Arrived || left[part.Id].Unacknowledged == 0) Finish(part.Id, fate == Fate.Arrived);
        }

        public override void Abandon()
        {
            while (left.Count > 0) Finish(left.First, false);
            base.Abandon();
        }

        // Writes a piece of the message that is partly sent, or else of the next.
        private bool WritePiece(PacketBuilder packet, ArraySegment<byte> message, Extent piece)
        {
            bool first = sent == 0;
            if (first && packet.TravelsWhole(message.Count)) return packet.Unreliable(Channel, message);
            if (first && position == packet.Header.Number) return false; // the server would take the two messages for one
            long start = first ? packet.Header.Number : position;
            if (!packet.UnreliableFragment(Channel, start, message, piece)) return false;
            position = start;
            return true;
        }

        private void Finish(long number, bool delivered)
        {
            if (number == left.End - 1) sent = 0; // the rest of a lost message is of no use
            Settle(ref left[number].Message, delivered);
            while (left.Count > 0 && left.Front.Message.Settled) left.RemoveFront();
        }
    }
}
