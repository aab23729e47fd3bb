using System;
using System.Linq;
using Gamewire.Transport;
using static Gamewire.Tests.Check;
using static Gamewire.Transport.Time;

namespace Gamewire.Tests
{
    internal static class DialerTests
    {
        private static readonly string Key = "09".PadRight(64, '0'), OtherKey = "0a".PadRight(64, '0');

        private static Dialer Start(string? key, out Action<string, string, long> reply)
        {
            var dialer = new Dialer(new ConnectionConfig().Resolve(), key == null ? null : Bytes(key), new ConnectOptions());
            string e = Hex(dialer.Transmit(0, out _)!.Value.Slice(11, 32));
            reply = (version, serverKey, now) => dialer.Receive(Bytes("81" + e + new string('c', 40) + version + serverKey), 1, now);
            return dialer;
        }

        public static void OneBadReplyIsNoReasonToGiveUp()
        {
            Dialer dialer = Start(Key, out var reply);
            reply("01", OtherKey, 0);
            Equal(Datagram.Hello, dialer.Transmit(5 * Second, out _)!.Value[0]);
            reply("01", Key, 5 * Second);
            Equal((Datagram.Init, 1), (dialer.Transmit(5 * Second, out int path)!.Value[0], path));
            True(dialer.Doubt == null && dialer.Failure == null, "the doubt is gone");
        }

        public static void AWrongKeyOrVersionIsReportedAfterASecond()
        {
            foreach ((string? trusted, string version, string key, CloseCause want) in new[]
            {
                (Key, "01", OtherKey, CloseCause.ServerKey), (Key, "02", Key, CloseCause.Version), (null, "01", new string('0', 64), CloseCause.ServerKey),
            })
            {
                Dialer dialer = Start(trusted, out var reply);
                reply(version, key, 0);
                reply(version, key, 0);
                True(dialer.Transmit(Second - 1, out _) != null, "it goes on");
                dialer.Transmit(Second, out _);
                Equal(want, dialer.Failure!.Cause);
            }
        }

        public static void FourUnansweredInitsLeadBackToHellos()
        {
            Dialer dialer = Start(Key, out var reply);
            reply("01", Key, 0);
            string[] sent = Enumerable.Range(0, 5).Select(i => Hex(dialer.Transmit(i * 250 * Millisecond, out _)!.Value)).ToArray();
            Equal("02 02 02 02 01", string.Join(" ", sent.Select(d => d.Substring(0, 2))));
            Equal(2, sent.Distinct().Count(), "different datagrams");
        }

        public static void UnknownParametersAreSkippedAndMalformedOnesRefused()
        {
            const string channels = "0204 01 0a 14 01", rest = "0100 03028004 040100 050164 080401020304 0910 000102030405060708090a0b0c0d0e0f";
            Equal(0x04030201u, Parameters.Decode(Bytes("ac02 02ffff" + rest + channels))!.ConnectionId);
            foreach (string bad in new[] { "", "0200", "0204 01 0a 09 01", "0204 01 0a 14 00", "0205 01 0a 14 01 01", "0205 01 0a 14 01", channels + channels, channels + "0b" })
            {
                True(Parameters.Decode(Bytes(rest + bad)) == null, $"\"{bad}\" is refused");
            }
        }
    }
}
