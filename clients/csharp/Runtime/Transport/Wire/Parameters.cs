#nullable enable
using System;
using System.Collections.Generic;
using System.Text;

namespace Gamewire.Transport
{
    /// <summary>What one side will receive on a channel.</summary>
    internal readonly struct ChannelLimits
    {
        public readonly ChannelMode Mode;
        public readonly int MaxMessage, Window, WindowMessages;

        public ChannelLimits(ChannelMode mode, int maxMessage, int window, int windowMessages) =>
            (Mode, MaxMessage, Window, WindowMessages) = (mode, maxMessage, window, windowMessages);

        public ChannelLimits(ChannelConfig c) : this(c.Mode, c.MaxInbound, c.Window, c.WindowMessages) { }

        /// <summary>The credit that a reliable message takes.</summary>
        public int Cost(int size, int maxWhole) =>
            Mode == ChannelMode.ReliableLatest ? Math.Max(size, Math.Min(maxWhole, MaxMessage)) : size;
    }

    /// <summary>The payloads of the handshake. An instance holds the server's.</summary>
    internal sealed class Parameters
    {
        private enum Id { Protocol = 1, Channels, MaxDatagram, AckDelay, Timeout, Token, Instance, ConnectionId, ResetToken, Refusal, Ceiling, Timestamps, Ticket, Data }

        private const int Required = 1 << (int)Id.Protocol | 1 << (int)Id.Channels | 1 << (int)Id.MaxDatagram |
            1 << (int)Id.AckDelay | 1 << (int)Id.Timeout | 1 << (int)Id.ConnectionId | 1 << (int)Id.ResetToken;

        public readonly List<ChannelLimits> Channels = new List<ChannelLimits>();
        public int MaxDatagram;
        public int Ceiling; // zero if datagrams must keep to one size
        public bool Timestamps;
        public long AckDelay, Timeout;
        public uint ConnectionId;
        public byte[] ResetToken = Array.Empty<byte>();

        /// <summary>If there is one, the other fields mean nothing.</summary>
        public CloseReason? Refusal;

        /// <summary>Encodes a client's parameters from a resolved config.</summary>
        public static byte[] Encode(ConnectionConfig config, ConnectOptions options, byte[] instance)
        {
            Writer list = new Writer(), channels = new Writer();
            void Add(Id id, ArraySegment<byte> value) => list.Varint((int)id).Sized(value);
            void AddNumber(Id id, long value) => list.Varint((int)id).Varint(Writer.VarintSize(value)).Varint(value);

            foreach (ChannelConfig c in config.Channels!) channels.Byte((int)c.Mode).Varint(c.MaxInbound).Varint(c.Window).Varint(c.WindowMessages);
            Add(Id.Protocol, Encoding.UTF8.GetBytes(config.Protocol));
            Add(Id.Channels, channels.Written);
            AddNumber(Id.MaxDatagram, config.MaxDatagram);
            AddNumber(Id.AckDelay, (config.AckDelay.Ticks + Time.Millisecond - 1) / Time.Millisecond);
            AddNumber(Id.Timeout, config.Timeout.Ticks / Time.Millisecond);
            if (options.Token?.Length > 0) Add(Id.Token, options.Token);
            if (options.Ticket != null) Add(Id.Ticket, options.Ticket);
            if (options.Data?.Length > 0) Add(Id.Data, options.Data);
            Add(Id.Instance, instance);
            if (config.Ceiling > 0) AddNumber(Id.Ceiling, config.Ceiling);
            if (config.Timestamps) Add(Id.Timestamps, Array.Empty<byte>());
            return list.Written.ToArray();
        }

        /// <summary>Decodes a server's parameters, or returns null if they are malformed.</summary>
        public static Parameters? Decode(ArraySegment<byte> data)
        {
            var p = new Parameters();
            var list = new Reader(data);
            int seen = 0;
            while (list.Left > 0)
            {
                ulong id = list.Varint();
                var value = new Reader(list.Sized());
                if (id < (ulong)Id.Protocol || id > (ulong)Id.Data) continue;
                p.Read((Id)id, ref value);
                if (value.Failed || value.Left > 0 || (seen & 1 << (int)id) != 0) return null;
                seen |= 1 << (int)id;
            }
            if (p.Ceiling > 0 && p.Ceiling < p.MaxDatagram) return null;
            return !list.Failed && (p.Refusal != null || (seen & Required) == Required) ? p : null;
        }

        private void Read(Id id, ref Reader r)
        {
            switch (id)
            {
                case Id.Protocol: r.Bytes(Math.Min(r.Left, 64)); break;
                case Id.Channels: ReadChannels(ref r); break;
                case Id.MaxDatagram: MaxDatagram = (int)r.Varint(Datagram.MinSize, 65_535); break;
                case Id.AckDelay: AckDelay = r.Varint(0, 150) * Time.Millisecond; break;
                case Id.Timeout: Timeout = r.Varint(100, 86_400_000) * Time.Millisecond; break;
                case Id.Token: r.Rest(); break;
                case Id.Ticket: r.Bytes(ConnectOptions.TicketSize); break;
                case Id.Data: r.Bytes(Math.Min(r.Left, ConnectOptions.MaxData)); break;
                case Id.Instance: r.Fixed(8); break;
                case Id.ConnectionId: ConnectionId = (uint)r.Fixed(4); break;
                case Id.ResetToken: ResetToken = r.Bytes(Datagram.ResetTokenSize).ToArray(); break;
                case Id.Refusal: Refusal = Farewell.Read(ref r); break;
                case Id.Timestamps: Timestamps = true; break;
                case Id.Ceiling: Ceiling = (int)r.Varint(Datagram.MinSize, 65_535); break;
            }
        }

        private void ReadChannels(ref Reader r)
        {
            do
            {
                var mode = (ChannelMode)r.Byte();
                int maxMessage = (int)r.Varint(0, 1 << 30);
                Channels.Add(new ChannelLimits(mode, maxMessage, (int)r.Varint(maxMessage, int.MaxValue), (int)r.Varint(1, 1 << 16)));
            } while (r.Left > 0 && Channels.Count < 32);
        }
    }
}
