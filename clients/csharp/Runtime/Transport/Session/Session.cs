#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// A connection as a state machine, with no socket, clock or thread. It is handed the time and datagrams, and says
    /// when it next needs attention. It queues messages from the start, and sends them once it has an
    /// <see cref="Agreement"/>. One thread at a time may use it. This file has the game's side.
    /// </summary>
    internal sealed partial class Session
    {
        private const long FlushDelay = 100 * Time.Millisecond;

        private readonly ConnectionConfig config;
        private readonly Ring<Part> parts = new Ring<Part>();
        private readonly RoundTrip rtt = new RoundTrip();
        private readonly RateMeter sent = new RateMeter(), received = new RateMeter();
        private readonly Acker acker;
        private readonly Liveness liveness;
        private long flushAt = Time.Never, dropped;

        // These come with the agreement, and are used only if there is one.
        private Agreement? agreement;
        private PacketBuilder packet = null!;
        private Congestion congestion = null!;
        private Ledger ledger = null!;
        private Prober prober = null!;

        /// <summary>Takes a config that has been resolved.</summary>
        public Session(ConnectionConfig config)
        {
            this.config = config;
            liveness = new Liveness(config.Timeout.Ticks);
            Channels = new ChannelSet(config.Channels!, Inbox, parts);
            acker = new Acker(config.AckDelay.Ticks);
        }

        public Inbox Inbox { get; } = new Inbox();

        public ChannelSet Channels { get; }

        private bool Stamped => config.Timestamps && agreement!.Server.Timestamps;

        public int Budget
        {
            get
            {
                if (agreement == null || state != State.Open || prober.Stalled) return 0;
                long room = congestion.Budget;
                foreach (Sender s in Channels.Senders) room -= s.Config.Bulk ? 0 : s.Unsent;
                return (int)Math.Max(room, 0);
            }
        }

        public void Start(Agreement agreed, long now, Carrier by = Carrier.Udp)
        {
            if (state >= State.Lingering) return;
            (agreement, lastProgress, Inbox.Now) = (agreed, now, now);
            liveness.Start(agreed.Server.Timeout, now);
            rtt.Restart(agreed.RoundTrip);
            AgreeOnSizes(agreed.Server);
            congestion = new Congestion(rtt, sizes.Size);
            ledger = new Ledger(parts, Channels, rtt, congestion, sizes);
            prober = new Prober(rtt, agreed.Server.AckDelay);
            Carrier = by;
            heardBy = by;
            answeredAt = now;
            movedAt = now;
            prober.Restart(Lossless);
            CloseReason? misfit = Channels.Start(agreed.Server.Channels, packet.Format.MaxWhole);
            if (misfit == null) Inbox.Connected();
            else Abort(misfit, now);
        }

        public void SetTimeout(long timeout, long now) => liveness.SetTimeout(timeout, now);

        public SendResult Send(int channel, ReadOnlySpan<byte> data, ulong? tag, long now)
        {
            SendResult result = Admit(channel, data.Length, now, out Sender? sender);
            if (result != SendResult.Queued) return result;
            byte[] copy = Inbox.Pool.Take(data.Length);
            if (copy.Length > 0) data.CopyTo(copy);
            sender!.Add(new ArraySegment<byte>(copy, 0, data.Length), tag, null, now);
            return result;
        }

        public SendResult SendShared(int channel, ArraySegment<byte> data, ulong tag, Transfer transfer, long now)
        {
            SendResult result = Admit(channel, data.Count, now, out Sender? sender);
            if (sender is UnreliableSender) return SendResult.NoChannel;
            if (result != SendResult.Queued) return result;
            transfer.Sender = (ReliableSender)sender!;
            sender!.Add(data, tag, transfer, now);
            return result;
        }

        /// <summary>Lets all that is queued leave.</summary>
        public void Flush()
        {
            flushAt = Time.Never;
            foreach (Sender s in Channels.Senders) s.Flush();
        }

        /// <summary>Takes back the data that the game was lent, and returns how many events wait.</summary>
        public int BeginPoll()
        {
            Inbox.Reclaim();
            return Inbox.Count;
        }

        public ConnectionEvent TakeEvent()
        {
            ConnectionEvent e = Inbox.Take();
            Channels.Release(e);
            return e;
        }

        public ConnectionStats Stats(long now)
        {
            var stats = new ConnectionStats
            {
                Carrier = Carrier,
                Rtt = new TimeSpan(rtt.Smoothed),
                Jitter = new TimeSpan(rtt.Variation),
                Silence = new TimeSpan(now - liveness.HeardAt),
                SendRate = sent.Rate(now),
                ReceiveRate = received.Rate(now),
                Unread = Inbox.Count,
                PacketsSent = sent.Packets,
                PacketsReceived = received.Packets,
                PacketsDropped = dropped,
                BytesSent = sent.Bytes,
                BytesReceived = received.Bytes,
            };
            foreach (Sender s in Channels.Senders) stats.Queued += s.Queued;
            if (agreement == null) return stats;
            (stats.Loss, stats.PacketsLost) = (ledger.Loss.Rate, ledger.PacketsLost);
            (stats.Window, stats.InFlight) = (congestion.Window, congestion.InFlight);
            stats.MaxDatagram = sizes.Size;
            return stats;
        }

        private SendResult Admit(int channel, int size, long now, out Sender? sender)
        {
            sender = state == State.Open ? Channels.Sender(channel) : null;
            if (sender == null) return state == State.Open ? SendResult.NoChannel : SendResult.Closed;
            lastMessageAt = now;
            if (flushAt == Time.Never) flushAt = now + FlushDelay;
            return sender.Check(size);
        }
    }
}
