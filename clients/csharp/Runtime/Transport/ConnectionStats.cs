#nullable enable
using System;

namespace Gamewire
{
    /// <summary>A connection's figures at one moment. Bytes are UDP payload, and the handshake is not counted.</summary>
    public struct ConnectionStats
    {
        /// <summary>What carries the connection, once it is connected.</summary>
        public Carrier Carrier { get; internal set; }
        /// <summary>The smoothed round trip, without the time that acks waited for a tick.</summary>
        public TimeSpan Rtt { get; internal set; }
        /// <summary>The mean deviation of round trips from <see cref="Rtt"/>.</summary>
        public TimeSpan Jitter { get; internal set; }
        /// <summary>The share of our last few hundred packets that were lost, from 0 to 1.</summary>
        public double Loss { get; internal set; }
        /// <summary>The time since the server was last heard. An idle one is heard every few seconds.</summary>
        public TimeSpan Silence { get; internal set; }
        /// <summary>Bytes sent a second, over the last second.</summary>
        public double SendRate { get; internal set; }
        /// <summary>Bytes received a second, over the last second.</summary>
        public double ReceiveRate { get; internal set; }
        /// <summary>The largest datagram that we send, which follows the path.</summary>
        public int MaxDatagram { get; internal set; }
        /// <summary>Bytes that congestion control allows in flight.</summary>
        public int Window { get; internal set; }
        /// <summary>Bytes sent whose fate is not yet known.</summary>
        public int InFlight { get; internal set; }
        /// <summary>Bytes of messages that wait to be sent or acknowledged.</summary>
        public long Queued { get; internal set; }
        /// <summary>Events that wait to be polled.</summary>
        public int Unread { get; internal set; }
        /// <summary>Packets sent.</summary>
        public long PacketsSent { get; internal set; }
        /// <summary>Authentic packets received, each counted once.</summary>
        public long PacketsReceived { get; internal set; }
        /// <summary>Packets sent and then counted as lost.</summary>
        public long PacketsLost { get; internal set; }
        /// <summary>Datagrams received and ignored: malformed, forged or repeated.</summary>
        public long PacketsDropped { get; internal set; }
        /// <summary>Bytes of the packets sent.</summary>
        public long BytesSent { get; internal set; }
        /// <summary>Bytes of the packets received.</summary>
        public long BytesReceived { get; internal set; }
    }
}
