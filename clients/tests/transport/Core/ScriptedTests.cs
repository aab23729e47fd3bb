using System;
using System.Linq;
using Gamewire.Transport;
using static Gamewire.Tests.Check;
using static Gamewire.Tests.Script;
using static Gamewire.Transport.Time;

namespace Gamewire.Tests
{
    /// <summary>The rules of docs/protocol.md, one at a time.</summary>
    internal static class ScriptedTests
    {
        public static void AnAckReportsArrivedMissingAndDiscardedPackets()
        {
            var s = new Script();
            foreach (int n in new[] { 3, 4, 5 }) s.Say("", Soon, n);
            s.Say("64 bb", Soon, 8);
            s.Say("64 aa", Soon, 6);
            s.Say("", AskNow, 9);
            s.Now += Millisecond;
            s.Expect("42 0200  0900 04 42 81 c1 03"); // the standard's example
            s.Events("4:bb");
        }

        public static void AnAckWaitsAsLongAsItWasAskedTo()
        {
            var s = new Script();
            s.Say("0100 00 01", WithAck);
            s.Now = Second / 2;
            s.Expect("");
            s.Say("", Soon);
            s.Expect("");
            s.Now = s.Session.Deadline(s.Now);
            Between(50, 60, (s.Now - Second / 2) / Millisecond, "the wait");
            True(s.Next().StartsWith("4202000200"), "a bare ack");
        }

        public static void PacketNumbersCrossBothWrapsAndReplaysAreDropped()
        {
            Equal(0xa82f9b32, Datagram.Nearest(0xa82f30eb, 0x9b32, 16));
            var s = new Script();
            for (long n = 1; n < 4; n++) s.Say("", Wide, n << 30);
            s.Say("63 01", Wide, (1L << 32) - 1);
            s.Say("63 02", Wide, (1L << 32) + 1);
            s.Say("63 03", 0, (1L << 32) - 2);
            s.Say("63 04", 0, (1L << 32) - 2);
            s.Say("63 05", 0, (1L << 32) + 1 - 960);
            s.Events("3:01 3:02 3:03");
            Equal(2, s.Session.Stats(0).PacketsDropped);
            var r = new Reader(Bytes("01000000 00 01"));
            Equal((1L << 32) + 1, Ack.Read(ref r, true, (1L << 32) - 5).Largest);
        }

        public static void MessageIdsAreExpandedAcrossTheirWrap()
        {
            var s = new Script(windowMessages: 1 << 16);
            for (int id = 0xffff; id < 1 << 24; id += 1 << 16)
            {
                s.Say("a2" + Hex(new Writer().Fixed(id, 3).Written));
                s.Events("2:");
            }
            s.Say("82 010000 01 bb  a2 feffff aa");
            s.Events("2:bb");
            True(s.Next().Contains("010282808008"), "credit counts 2^24 + 2 messages");
        }

        public static void EachViolationEndsTheConnectionUnacknowledged()
        {
            string[] acks = { "0100", "0100 00 00", "0100 00 81 01", "0200 00 01", "0100 00 02", "0100 00 41" + string.Concat(Enumerable.Repeat("40", 47)) + "00" };
            string[] frames =
            {
                "00", "06", "20", "43 05 00", "03 0102", "65 00", "60 00", "a3 000000", "02 03 000000 00", "01 03 00 00", "01 00 01 00", "01 00 00 01",
                "63" + Zeros(465), "e0 000000 d003 00" + Zeros(464), "e0 000000 d103 02 00", "e0 000000 e907 02" + Zeros(73), "c3 01 d103 01 00",
                "e0 000000 d103 01 00  e0 000000 d203 01 0000", "c3 00 d103 01 00  c3 00 d203 01 0000", "a0 040000", "02 00 000000 e907",
                "e0 000000 a107 02 00  e0 010000 a107 02 00  e0 020000 a107 02 00", "80 000000 00 80 010000 00 80 020000 00 80 030000 00 a0 040000",
                "01 00 ffffffffffffffffff02 00", "05 00 8080808010 00",
            };
            foreach ((string payload, int flags) in acks.Select(a => (a, WithAck)).Concat(frames.Select(f => (f, 0))))
            {
                var s = new Script();
                s.Say(payload, flags | AskNow);
                Equal(CloseCause.Violation, s.Session.Poll().LastOrDefault().Reason?.Cause, payload);
                True(s.Next().StartsWith("5002000503"), $"a close frame without an ack follows {payload}");
            }
        }

        public static void ALatestChannelPassesOverOlderMessagesAndCreditsThem()
        {
            var s = new Script();
            s.Say("a2 020000 cc");
            s.Say("a2 010000 bb");
            s.Say("a2 020000 cc");
            s.Events("2:cc");
            s.Expect("4a 0200  0300 00 41 c1 01  01 02 03 f00a"); // three messages, each of cost 464
        }

        public static void ASkipFreesAnOrderedChannel()
        {
            var s = new Script();
            s.Say("e0 000000 d103 01 00  a0 010000 bb");
            Equal((1, 465), s.Session.Channels.Receiving(0));
            s.Events("");
            s.Say("02 00 000000 d103");
            s.Events("0:bb");
            Equal((0, 0), s.Session.Channels.Receiving(0));
        }

        public static void TheRestOfAnAbandonedMessageIsDiscarded()
        {
            var s = new Script();
            for (int i = 0; i < 3; i++) s.Say("c3 00 a006 00" + Zeros(464)); // 800 bytes each; the window holds two
            s.Say("c3 03 a006 01" + Zeros(336));
            s.Say("c3 03 a006 01" + Zeros(336));
            s.Events("3:[800]");
            s.Expect("42 0200  0500 00 41 c1 03");
        }

        public static void ReceiptsFollowTheMarks()
        {
            var s = new Script();
            string[] packets = { "48 0200 63 aa", "48 0300 a2 000000 aa", "48 0400 a2 010000 aa", "48 0500 a0 000000 aa", "48 0600 a0 010000 aa" };
            int[] channels = { 3, 2, 2, 0, 0 };
            for (int i = 0; i < packets.Length; i++)
            {
                s.Send(channels[i], "aa", (ulong)i + 2);
                s.Expect(packets[i]);
            }
            s.Say("0600 00 c1 81 c3 01", WithAck);
            s.Events("Lost2 Lost3 Delivered4");
            s.Say("0600 00 c2 00", WithAck);
            s.Events("Delivered5 Delivered6");
        }

        public static void AChallengeIsAnsweredAtOnce()
        {
            var s = new Script();
            s.Say("03 0102030405060708", 0);
            s.Expect("42 0200  0100 00 01  04 0102030405060708");
        }

        public static void CloseWaitsForReliableMessagesAndItsOwnAck()
        {
            var s = new Script();
            s.Send(0, "aa", 1);
            s.Session.Close(Farewell.OfGame(7, "x"), 0);
            Equal(SendResult.Closed, s.Session.Send(0, default, null, 0));
            s.Expect("48 0200 a0 000000 aa");
            s.Expect("");
            s.Say("0200 00 02", WithAck);
            s.Expect("52 0300  0100 00 01  05 00 07 01 78");
            s.Now = s.Session.Deadline(0);
            s.Expect("50 0400 05 00 07 01 78");
            s.Events("Delivered1");
            s.Say("0400 00 01", WithAck);
            s.Events("Game");
            True(s.Session.Done, "it is done");
        }

        public static void EveryCauseHasItsNameAndAnAbortOrAnUnknownOneIsTheGames()
        {
            string[] names =
            {
                "Game", "Shutdown", "Replaced", "Violation", "Timeout", "ServerFull", "Draining", "Protocol", "ChannelMismatch", "TokenMissing",
                "TokenInvalid", "TokenExpired", "TokenServer", "Game", "AddressLimit", "UserLimit", "Memory", "PathMtu", "Game",
            };
            for (int cause = 0; cause < names.Length; cause++)
            {
                var s = new Script();
                s.Say($"05 {cause:x2} 00 00", AskNow);
                s.Events(names[cause]);
            }
        }

        public static void AShorterTimeoutCountsFromWhenItIsSet()
        {
            var s = new Script();
            s.Now = Second;
            s.Say("0100 00 01", WithAck);
            s.Now = 4 * Second;
            s.Session.SetTimeout(Second, s.Now);
            s.Now = 5 * Second - 1;
            s.Next();
            s.Events("");
            s.Now++;
            s.Next();
            s.Events("Timeout");
        }

        public static void AnAbortIsMarkedOnTheWire()
        {
            var s = new Script();
            s.Session.Abort(Farewell.OfGame(7, "x"), 0);
            True(s.Next().EndsWith("050d070178"), "the cause sent is 13");
        }

        public static void ACloseThatGetsNowhereSaysSo()
        {
            var s = new Script();
            s.Send(0, "aa", 1);
            s.Session.Close(Farewell.OfGame(7, "x"), 0);
            for (; s.Now < 10 * Second; s.Now += Second) s.Say("", 0);
            True(s.Next().EndsWith("05040000"), "the cause sent is the timeout");
            s.Events("Lost1 Timeout+Undelivered");
            s.Expect("");
            True(s.Session.Done, "it is done");
        }

        public static void NoMessageIsAcknowledgedAfterTheEnd()
        {
            var s = new Script();
            s.Say("05 63 01 00  ff ff"); // an unknown cause, and junk that is ignored
            s.Events("Game");
            s.Expect("42 0200  0100 00 01");
            s.Say("a0 000000 aa");
            s.Expect("");
            s.Events("");
        }

        public static void UnflushedMessagesLeaveAndOldOnesExpire()
        {
            var s = new Script();
            s.Session.Send(3, Bytes("aa"), null, 0);
            s.Now = 100 * Millisecond - 1;
            s.Expect("");
            s.Now++;
            s.Expect("40 0200 63 aa");
            s.Send(3, "bb", 1);
            s.Now += Second;
            s.Next();
            s.Events("Lost1");
        }

        public static void AuthenticJunkThrowsNothing()
        {
            var random = new Random(1);
            byte[] likely = Bytes("00 00 00 00 00 01 01 02 03 04 05 43 44 64 80 81 82 a2 c3 c4 e0 e1 e2 d1 d1 03 03 ff");
            int violations = 0;
            var s = new Script();
            for (int i = 0; i < 20_000; i++)
            {
                byte[] payload = Enumerable.Range(0, random.Next(10)).Select(_ => likely[random.Next(likely.Length)]).ToArray();
                s.Say(Hex(payload), random.Next(4) == 0 ? random.Next(64) : AskNow);
                while (s.Next() != "") { }
                if (!s.Session.Poll().ToList().Any(e => e.Kind == EventKind.Closed)) continue;
                violations++;
                s = new Script();
            }
            Between(1000, 19_000, violations, "connections ended");
        }
    }
}
