using System;
using Gamewire.Transport;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    internal static class SettingsTests
    {
        public static void SenselessConfigsAreRefusedByName()
        {
            void Channel(string mention, ChannelConfig? c) => Refused(mention, () => new ConnectionConfig { Channels = new[] { c! } }.Resolve());
            Channel("Channels[0] is null", null);
            Channel("Mode", new ChannelConfig(0));
            Channel("MaxMessage", new ChannelConfig(ChannelMode.Unreliable) { MaxMessage = -1 });
            Channel("Window", new ChannelConfig(ChannelMode.Unreliable) { MaxInbound = 100, Window = 99 });
            Channel("WindowMessages", new ChannelConfig(ChannelMode.Unreliable) { WindowMessages = 65_537 });
            Channel("Bulk", new ChannelConfig(ChannelMode.Unreliable) { Urgent = true, Bulk = true });
            Channel("Lifetime", new ChannelConfig(ChannelMode.ReliableLatest) { Lifetime = TimeSpan.FromSeconds(1) });
            Refused("Channels", () => new ConnectionConfig { Channels = new ChannelConfig[33] }.Resolve());
            Refused("Protocol", () => new ConnectionConfig { Protocol = new string('é', 33) }.Resolve());
            Refused("MaxDatagram", () => new ConnectionConfig { MaxDatagram = 1500 }.Resolve());
            Refused("Timeout", () => new ConnectionConfig { Timeout = new TimeSpan(10) }.Resolve());
            Refused("AckDelay", () => new ConnectionConfig { AckDelay = TimeSpan.FromSeconds(1) }.Resolve());
            Refused("Token", () => new ConnectOptions { Token = new byte[555] }.CheckSizes());
            Refused("Ticket", () => new ConnectOptions { Ticket = new byte[15] }.CheckSizes());
            Refused("Data", () => new ConnectOptions { Data = new byte[33] }.CheckSizes());
        }

        public static void TheLargestSettingsFitOneDatagram()
        {
            var channels = new ChannelConfig[32];
            Array.Fill(channels, new ChannelConfig(ChannelMode.ReliableOrdered) { MaxMessage = 1 << 30, WindowMessages = 1 << 16 });
            ConnectionConfig config = new ConnectionConfig { Protocol = new string('p', 64), Channels = channels, Timeout = TimeSpan.FromDays(1) }.Resolve();
            Equal(int.MaxValue, config.Channels![0].Window);
            Between(0, 1200, 72 + Parameters.Encode(config, new ConnectOptions { Token = new byte[554] }, new byte[8]).Length, "the init's size");
        }

        public static void KeysAreReadAsTheStandardSays()
        {
            string digits = "aB".PadRight(64, '7');
            byte[]? Parse(string? text) => new ConnectOptions { ServerKey = text }.ParseKey();
            Same(digits.ToLowerInvariant(), Parse($"\ufeff gw1-public-{digits}\r\n")!);
            Refused("InsecureSkipVerify", () => Parse(null));
            Refused("gw1-public-", () => Parse("gw1-secret-" + digits));
            Refused("64", () => Parse("gw1-public-" + digits.Substring(1)));
            Refused("64", () => Parse("gw1-public-g" + digits.Substring(1)));
        }

        public static void AnAddressNeedsAHostAndAPort()
        {
            foreach (string text in new[] { "", "host", "40000", ":1", "host:", "host:0", "host:65536", "host:+1", "::1:1", "[::1]", "[]:1" })
            {
                Refused("host:port", () => Destination.Parse(text, null));
            }
            Destination mapped = Destination.Parse("[::ffff:127.0.0.1]:9", null);
            Equal("127.0.0.1:9", UdpCarrier.Resolve(mapped.Host!, mapped.Port).Result[0].ToString());
        }

        public static void AWebAddressIsAnHttpUrl()
        {
            Equal("wss://play.example.com/gamewire", Destination.Parse("https://play.example.com", null).Web!.AbsoluteUri);
            Equal("ws://[::1]:8080/eu/game?shard=2", Destination.Parse("host:1", "HTTP://[::1]:8080/eu/game?shard=2#top").Web!.AbsoluteUri);
            Equal("wss://host:80/gamewire", Destination.Parse("wss://host:80/", "").Web!.AbsoluteUri);
            Equal(null, Destination.Parse("ws://host", null).Host);
            Equal(null, Destination.Parse("", "http://host").Host);
            True(!Destination.Parse("", "http://host").IsLoopback, "an empty address excuses no key");
            foreach (string text in new[] { "udp://host:1", "host:8080", "/gamewire", "http://", "http://host:0", "https://ada:secret@host" })
            {
                Refused("http or https URL", () => Destination.Parse("host:1", text));
            }
            Refused("http or https URL", () => Destination.Parse("udp://host:1", null));
            Refused("WebSocket alone", () => Destination.Parse("http://host", "http://other"));
        }

        public static void AReasonIsCutBetweenCharactersAndLoggedAsText()
        {
            Equal(new string('é', 127), Farewell.OfGame(1, new string('é', 200)).Text);
            Equal("Game 1 \"a\\u000a\\u003cb>\\u0022\"", Farewell.OfGame(1, "a\n<b>\"").ToString());
        }
    }
}
