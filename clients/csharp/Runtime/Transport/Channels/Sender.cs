#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>A message of the game's, from Send until it is settled.</summary>
    internal struct Outgoing
    {
        public ArraySegment<byte> Data; // the pool's, unless there is a transfer
        public Transfer? Transfer;
        public ulong Tag;
        public long QueuedAt;
        public int Size;
        public bool Tracked, Settled;
    }

    /// <summary>What the sending halves of all channels share: the queue of messages that have not left, and its bound.</summary>
    internal abstract class Sender
    {
        private const int Overhead = 64;

        protected readonly Ring<Outgoing> waiting = new Ring<Outgoing>();
        protected readonly Inbox inbox;
        protected readonly Ring<Part> parts;
        protected ChannelLimits peer;
        protected int maxWhole;
        private long flushed; // the waiting messages below this number may leave
        private int unsettled, unreadReceipts;

        protected Sender(int channel, ChannelConfig config, Inbox inbox, Ring<Part> parts)
        {
            (Channel, Config, this.inbox, this.parts) = (channel, config, inbox, parts);
            MaxMessage = config.MaxMessage;
        }

        public int Channel { get; }

        public ChannelConfig Config { get; }

        public int MaxMessage { get; private set; }

        /// <summary>Bytes of messages that are not settled.</summary>
        public long Queued { get; private set; }

        /// <summary>Bytes of messages that have not begun to leave.</summary>
        public long Unsent { get; private set; }

        /// <summary>Whether a graceful close has nothing here to wait for.</summary>
        public abstract bool Drained { get; }

        /// <summary>Whether there is something to write, leaving urgent copies aside.</summary>
        public abstract bool Ready { get; }

        public virtual long Deadline => Time.Never;

        protected bool HasFlushed => waiting.First < flushed;

        /// <summary>Takes the peer's limits, and returns false if a queued message exceeds them.</summary>
        public bool Start(ChannelLimits limits, int largestWhole)
        {
            (peer, maxWhole) = (limits, largestWhole);
            MaxMessage = Math.Min(MaxMessage, limits.MaxMessage);
            for (long n = waiting.First; n < waiting.End; n++)
            {
                if (!waiting[n].Settled && waiting[n].Size > MaxMessage) return false;
            }
            return true;
        }

        public SendResult Check(int size)
        {
            if (size > MaxMessage) return SendResult.TooLarge;
            int count = Math.Max(unsettled, waiting.Count) + unreadReceipts; // a cancelled message keeps its place
            return count > 0 && Queued + size + Overhead * (count + 1L) > Config.SendQueue ? SendResult.QueueFull : SendResult.Queued;
        }

        public void Add(ArraySegment<byte> data, ulong? tag, Transfer? transfer, long now)
        {
            ref Outgoing m = ref waiting.Add();
            m.Data = data;
            m.Size = data.Count;
            m.Transfer = transfer;
            m.Tracked = tag.HasValue;
            m.Tag = tag.GetValueOrDefault();
            m.QueuedAt = now;
            unsettled++;
            Queued += m.Size;
            Unsent += m.Size;
        }

        public virtual void Flush() => flushed = waiting.End;

        public void ReceiptTaken() => unreadReceipts--;

        /// <summary>Drops what has waited too long.</summary>
        public virtual void Expire(long now, bool pathFull) { }

        /// <summary>Writes as much as fits, and notes in the parts what it must hear the fate of.</summary>
        public abstract void Write(PacketBuilder packet, long now);

        public abstract void Learn(in Part part, Fate fate);

        /// <summary>Gives up on every message.</summary>
        public virtual void Abandon()
        {
            while (waiting.Count > 0) DropWaiting();
        }

        /// <summary>Moves the oldest waiting message to where it is kept while it leaves.</summary>
        protected void TakeWaiting(out Outgoing m)
        {
            m = waiting.Front;
            Unsent -= m.Size;
            waiting.RemoveFront();
        }

        protected void DropWaiting()
        {
            TakeWaiting(out Outgoing m);
            Settle(ref m, false);
        }

        /// <summary>Frees a message and gives its receipt, unless that has been done.</summary>
        protected void Settle(ref Outgoing m, bool delivered)
        {
            if (m.Settled) return;
            m.Settled = true;
            if (m.Transfer == null) inbox.Pool.Give(m.Data.Array);
            else m.Transfer.Sender = null;
            m.Data = default;
            unsettled--;
            Queued -= m.Size;
            if (!m.Tracked) return;
            unreadReceipts++;
            inbox.Receipt(Channel, m.Tag, delivered);
        }

        protected void Note(PacketBuilder packet, PartKind kind, long id, Extent bytes)
        {
            parts.Add() = new Part(Channel, kind, id, bytes);
            packet.AskFor(Ask.Soon);
        }
    }
}
