#nullable enable
using System;
using System.Collections.Generic;
using System.Text;
using Gamewire.Transport;
using static Gamewire.Transport.Settings;

namespace Gamewire
{
    /// <summary>What a game's connections have in common. A connection keeps a copy, so later changes have no effect on it.</summary>
    public sealed class ConnectionConfig
    {
        /// <summary>Names the game and the version of its messages, in at most 64 bytes of UTF-8. The server must accept it.</summary>
        public string Protocol { get; set; } = "";

        /// <summary>
        /// At most 32 channels. Only those that the server also has can be used.
        /// Null means ReliableOrdered as channel 0 and Unreliable as channel 1.
        /// </summary>
        public IReadOnlyList<ChannelConfig>? Channels { get; set; }

        /// <summary>
        /// How long a silent server is waited for, and how long a connect may take. An idle server's time runs from the
        /// first keep-alive that it does not answer. Zero means ten seconds.
        /// </summary>
        public TimeSpan Timeout { get; set; }

        /// <summary>How long an ack may wait to ride on a packet with data, at most 150 ms. Zero means 60 ms.</summary>
        public TimeSpan AckDelay { get; set; }

        /// <summary>
        /// The largest UDP payload, from 512 to 1,452 bytes. Smaller ones are sent where the path drops those. Zero means
        /// that a connection starts at 1,200, and a large transfer tries up to 1,452.
        /// </summary>
        public int MaxDatagram { get; set; }

        /// <summary>The cryptography to use. Null means <see cref="ManagedCrypto"/>.</summary>
        public ICrypto? Crypto { get; set; }

        /// <summary>Once resolved, the size that datagrams may grow to, or zero if only one size is allowed.</summary>
        internal int Ceiling { get; private set; }

        /// <summary>Whether acks may say when they left. As in Go, that is announced whenever a ceiling is.</summary>
        internal bool Timestamps => Ceiling > 0;

        /// <summary>Returns a checked copy with the defaults filled in, and nothing null.</summary>
        internal ConnectionConfig Resolve()
        {
            Require(Protocol != null && Encoding.UTF8.GetByteCount(Protocol) <= 64, "Protocol must be text of at most 64 bytes");
            var given = Channels ?? new[] { new ChannelConfig(ChannelMode.ReliableOrdered), new ChannelConfig(ChannelMode.Unreliable) };
            Require(given.Count >= 1 && given.Count <= 32, $"there are {given.Count} Channels; use 1 to 32, or null for the default");
            var channels = new ChannelConfig[given.Count];
            for (int i = 0; i < channels.Length; i++)
            {
                channels[i] = given[i]?.Resolve(i) ?? throw new ArgumentException($"Channels[{i}] is null");
            }
            return new ConnectionConfig
            {
                Protocol = Protocol!,
                Channels = channels,
                Timeout = ResolveTimeout(Timeout),
                AckDelay = Choose(nameof(AckDelay), AckDelay, Ms(60), Ms(1), Ms(150)),
                MaxDatagram = Choose(nameof(MaxDatagram), MaxDatagram, 1200, Datagram.MinSize, Datagram.MaxSize),
                Ceiling = MaxDatagram switch { 0 => Datagram.MaxSize, Datagram.MinSize => 0, _ => MaxDatagram },
                Crypto = Crypto ?? new ManagedCrypto(),
            };
        }

        internal ConnectionConfig With(string protocol, IReadOnlyList<ChannelConfig> channels)
        {
            var copy = (ConnectionConfig)MemberwiseClone();
            copy.Protocol = protocol;
            copy.Channels = channels;
            return copy;
        }

        internal static TimeSpan ResolveTimeout(TimeSpan timeout) =>
            Choose(nameof(Timeout), timeout, Ms(10_000), Ms(100), TimeSpan.FromDays(1));

        private static TimeSpan Ms(int count) => TimeSpan.FromMilliseconds(count);
    }
}
