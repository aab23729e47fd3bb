#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Gamewire.Transport
{
    /// <summary>A connection's channels: it routes frames and fates to them, and decides who fills a packet.</summary>
    internal sealed class ChannelSet
    {
        private readonly Inbox inbox;
        private readonly Ring<Part> parts;
        private readonly Sender[] senders; // by channel, with those that the server turns out to lack
        private readonly Sender[] order; // by who goes first
        private Receiver[] receivers = Array.Empty<Receiver>();
        private int count;

        public ChannelSet(IReadOnlyList<ChannelConfig> configs, Inbox inbox, Ring<Part> parts)
        {
            (this.inbox, this.parts, count) = (inbox, parts, configs.Count);
            senders = configs.Select((c, i) => c.Reliable ? new ReliableSender(i, c, inbox, parts) : (Sender)new UnreliableSender(i, c, inbox, parts)).ToArray();
            order = senders.OrderBy(s => s.Config.Bulk).ThenByDescending(s => s.Config.Priority).ThenByDescending(s => s.Config.Urgent).ToArray();
        }

        public Sender[] Senders => senders;

        public Sender? Sender(int channel) => channel >= 0 && channel < count ? senders[channel] : null;

        /// <summary>Takes the server's limits, and returns why they end the connection, if they do.</summary>
        public CloseReason? Start(List<ChannelLimits> peer, int maxWhole)
        {
            count = Math.Min(count, peer.Count);
            foreach (Sender s in senders)
            {
                string name = $"channel {s.Channel}";
                if (s.Channel >= count)
                {
                    if (!s.Drained) return new CloseReason(CloseCause.NoChannel, $"a message is queued on {name}, which the server lacks");
                }
                else if (peer[s.Channel].Mode != s.Config.Mode)
                {
                    return new CloseReason(CloseCause.ChannelMismatch, name);
                }
                else if (!s.Start(peer[s.Channel], maxWhole))
                {
                    return new CloseReason(CloseCause.TooLarge, $"a message queued on {name} exceeds the server's limit of {s.MaxMessage} bytes");
                }
            }
            receivers = senders.Take(count).Select(s => s.Config.Reliable
                ? new ReliableReceiver(s.Channel, new ChannelLimits(s.Config), maxWhole, inbox)
                : (Receiver)new UnreliableReceiver(s.Channel, new ChannelLimits(s.Config), inbox)).ToArray();
            return null;
        }

        public Verdict Receive(ref Frame f, long packetNumber)
        {
            if (f.Channel >= count || senders[f.Channel].Config.Reliable == f.IsUnreliable) return Verdict.Violation;
            if (f.Type != FrameType.Credit) return receivers[f.Channel].Receive(ref f, packetNumber);
            return ((ReliableSender)senders[f.Channel]).Credit(f.Messages, f.Bytes) ? Verdict.Taken : Verdict.Violation;
        }

        /// <summary>Hears that the game has taken an event.</summary>
        public void Release(in ConnectionEvent e)
        {
            if (e.Kind == EventKind.Message) receivers[e.Channel].Release(e.Data.Count);
            else if (e.Kind == EventKind.Delivered || e.Kind == EventKind.Lost) senders[e.Channel].ReceiptTaken();
        }

        public (int Done, int Size) Receiving(int channel) =>
            channel >= 0 && channel < receivers.Length && receivers[channel] is ReliableReceiver r ? r.Receiving() : (0, 0);

        public void Learn(in Part part, Fate fate)
        {
            if (part.Kind != PartKind.Credit) senders[part.Channel].Learn(part, fate);
            else if (fate == Fate.Missing) ((ReliableReceiver)receivers[part.Channel]).RepeatCredit(part);
        }

        public void Probe(in Part part)
        {
            if (part.Kind == PartKind.Credit) Learn(part, Fate.Missing);
            else (senders[part.Channel] as ReliableSender)?.Probe(part);
        }

        public void WriteCredit(PacketBuilder packet)
        {
            foreach (Receiver r in receivers) (r as ReliableReceiver)?.WriteCredit(packet, parts);
        }

        /// <summary>Whether the bulk channels, or the others, have something to write.</summary>
        public bool Ready(bool bulk)
        {
            foreach (Sender s in senders)
            {
                if (s.Config.Bulk == bulk && s.Ready) return true;
            }
            return false;
        }

        /// <summary>Offers the packet to the bulk channels, or to the others. Of equals, the first to write goes last next time.</summary>
        public void Write(PacketBuilder packet, long now, bool bulk, in LossMeter loss)
        {
            int first = -1;
            for (int i = 0; i < order.Length; i++)
            {
                Sender s = order[i];
                if (s.Config.Bulk != bulk) continue;
                if (s.Config.Urgent && s is ReliableSender urgent) urgent.Loss = loss;
                int before = packet.Writer.Length;
                s.Write(packet, now);
                if (first < 0 && packet.Writer.Length > before) first = i;
            }
            for (int i = first; i >= 0 && i + 1 < order.Length && Equal(order[i].Config, order[i + 1].Config); i++)
            {
                (order[i], order[i + 1]) = (order[i + 1], order[i]);
            }
        }

        public void WriteCopies(PacketBuilder packet, long now, bool leavesAnyway)
        {
            foreach (Sender s in order) (s as ReliableSender)?.WriteCopies(packet, now, leavesAnyway);
        }

        private static bool Equal(ChannelConfig a, ChannelConfig b) => a.Bulk == b.Bulk && a.Priority == b.Priority && a.Urgent == b.Urgent;
    }
}
