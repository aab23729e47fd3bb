#nullable enable
using System;
using System.Collections.Generic;
using Gamewire.Scenes.Internal;
using static Gamewire.Transport.Settings;

namespace Gamewire.Scenes
{
    /// <summary>Whom a <see cref="SceneClient"/> connects to, and as who. The client copies what it needs.</summary>
    public sealed class SceneOptions
    {
        private const int MaxChannels = 32;
        private const byte SpectatorFlag = 1;

        /// <summary>The server's public key. It may be missing only for a server on this machine, or with InsecureSkipVerify.</summary>
        public string? ServerKey { get; set; }

        /// <inheritdoc cref="ConnectOptions.InsecureSkipVerify"/>
        public bool InsecureSkipVerify { get; set; }

        /// <inheritdoc cref="ConnectOptions.WebAddress"/>
        public string? WebAddress { get; set; }

        /// <summary>For a server that demands one. It need not outlast the first connect.</summary>
        public byte[]? Token { get; set; }

        /// <summary>Asks to watch, and not to play.</summary>
        public bool Spectate { get; set; }

        /// <summary>
        /// Where to keep the secret that claims the player's seat, so that an app which is relaunched gets the seat back.
        /// Choose a folder that only the player can read. Closing the client removes the file. Null means none.
        /// </summary>
        public string? SeatFile { get; set; }

        /// <summary>Needs the Protocol and the Channels of the server's Config.Transport, if that has any.</summary>
        public ConnectionConfig Transport { get; set; } = new ConnectionConfig();

        /// <inheritdoc cref="Messages.RouterConfig.Log"/>
        public Action<string>? Log { get; set; }

        /// <summary>Completes Transport, as scene.Transport does in Go.</summary>
        internal ConnectionConfig ConfigFor(Schema schema)
        {
            ConnectionConfig given = Transport ?? new ConnectionConfig();
            var channels = new List<ChannelConfig> { new ChannelConfig(ChannelMode.UnreliableSequenced), new ChannelConfig(ChannelMode.Unreliable) };
            channels.AddRange(given.Channels ?? Array.Empty<ChannelConfig>());
            int highest = 0;
            foreach (MessageType type in schema.Types) highest = Math.Max(highest, type.Channel);
            for (int n = channels.Count - Channel.Control; n <= highest; n++)
            {
                channels.Add(new ChannelConfig(n == 1 ? ChannelMode.Unreliable : ChannelMode.ReliableOrdered));
            }
            Require(channels.Count <= MaxChannels, $"a game has channels 0 to {MaxChannels - Channel.Control - 1}, and this one uses {channels.Count - Channel.Control - 1}");
            Require(channels[Channel.Control]?.Mode == ChannelMode.ReliableOrdered, "channel 0 must be ReliableOrdered");
            return given.With(schema.Protocol(string.IsNullOrEmpty(given.Protocol) ? "scene" : given.Protocol), channels);
        }

        internal ConnectOptions OptionsFor(string address)
        {
            var server = Gamewire.Transport.Destination.Parse(address, WebAddress);
            return new ConnectOptions
            {
                ServerKey = ServerKey,
                InsecureSkipVerify = InsecureSkipVerify || server.IsLoopback,
                WebAddress = WebAddress,
                Token = (byte[]?)Token?.Clone(),
                Data = Spectate ? new[] { SpectatorFlag } : null,
                Ticket = string.IsNullOrEmpty(SeatFile) ? ConnectOptions.NewTicket() : Internal.SeatFile.Keep(SeatFile!, server.Name),
            };
        }
    }
}
