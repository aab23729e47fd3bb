using System;
using System.Linq;
using Gamewire.Transport;
using static Gamewire.Tests.Check;
using static Gamewire.Tests.Script;
using static Gamewire.Transport.Time;

namespace Gamewire.Tests
{
    /// <summary>The rules of docs/protocol.md for a connection that is resizable and stamped.</summary>
    internal static class ResizableTests
    {
        private static Script Start() => new Script(maxDatagram: 1200);

        public static void PiecesMayOverlapEachOtherAndTheWholeMessage()
        {
            Script s = Start();
            s.Say("e0 000000 05 03 02 ddee  e0 000000 05 00 02 aabb  06 ffff");
            Equal((4, 5), s.Session.Channels.Receiving(0));
            s.Say("e0 000000 05 01 03 bbccdd  e0 010000 02 01 01 22  a0 010000 1122");
            s.Say("c3 00 02 01 01 44");
            s.Say("c3 01 02 00 01 33");
            s.Events("0:aabbccddee 0:1122 3:3344");
        }

        public static void EachViolationEndsTheConnection()
        {
            // A message of 100 bytes may be in 16 stretches.
            string Stretches(int count) => string.Concat(Enumerable.Range(0, count).Select(i => $"e0 000000 64 {2 * i:x2} 01 aa"));
            Script scattered = Start();
            scattered.Say(Stretches(16));
            scattered.Events("");
            foreach ((string payload, int flags) in new[]
            {
                ("e0 000000 05 00 00", 0), ("e0 000000 00 00 00", 0), ("e0 000000 05 04 02 aabb", 0), ("e0 000000 05 06 01 aa", 0),
                ("e0 000000 05 00 02 aa", 0), ("e0 000000 05 00 01 aa  a0 000000 aa", 0), (Stretches(17), 0),
                ("07 0000", 0), ("0100 00 01  07 00", WithAck), ("0100 00 01  07 0000  07 0000", WithAck),
            })
            {
                Script s = Start();
                s.Say(payload, flags);
                Equal(CloseCause.Violation, s.Session.Poll().LastOrDefault().Reason?.Cause, payload);
            }
        }

        public static void OnlyAStampedConnectionTakesTimestamps()
        {
            foreach ((Script s, string events) in new[] { (Start(), "3:aa"), (new Script(), "Violation") })
            {
                s.Say("0100 00 01  07 a00f  63 aa", WithAck);
                s.Events(events);
            }
        }

        public static void AnAckIsStampedOnlyBehindABacklog()
        {
            var s = new Script(window: 100_000, windowMessages: 100, maxDatagram: 1200);
            s.Say("0100 00 01", WithAck | AskNow);
            s.Expect("42 0200  0100 00 01");
            for (int i = 0; i < 50; i++) s.Send(0, Zeros(1000), 0);
            while (s.Next() != "") { }
            s.Now = Millisecond;
            s.Say("");
            Equal("0200 00 02  07 0400".Replace(" ", ""), s.Next().Substring(6, 14), "the ack");
        }

        public static void TheAckOfAWitnessRidesOnNoData()
        {
            Script s = Start();
            s.Send(3, "aa", 1);
            s.Say("");
            s.Expect("42 0200  0100 00 01");
            s.Expect("48 0300 63 aa");
        }

        public static void ACeilingBelowTheFirstSizeIsMalformed()
        {
            const string rest = "0100 0204010a1401 0302b009 040100 050164 080401020304 0910 000102030405060708090a0b0c0d0e0f";
            Equal(1452, Parameters.Decode(Bytes(rest + "0b02ac0b 0c00"))!.Ceiling);
            foreach (string bad in new[] { "0b02af09", "0b0100", "0c0100" }) True(Parameters.Decode(Bytes(rest + bad)) == null, $"{bad} is refused");
        }

        public static void AnExtentSetAgreesWithAFlagForEachByte()
        {
            var random = new Random(1);
            var pool = new BufferPool();
            for (int round = 0; round < 200; round++)
            {
                ExtentSet set = default;
                var flags = new bool[500];
                for (int i = 0; i < 80; i++)
                {
                    int start = random.Next(480);
                    var bytes = new Extent(start, start + 1 + random.Next(random.Next(20)));
                    int[] missing = Enumerable.Range(start, bytes.Length).Where(at => !flags[at]).ToArray();
                    int first = missing.DefaultIfEmpty(bytes.End).First();
                    Extent got = set.FirstMissing(bytes);
                    Equal((first, missing.Where((at, n) => at == first + n).Count()), (got.Start, got.Length), "the first missing");
                    Equal(missing.Length, set.Add(bytes, pool), "the new bytes");
                    foreach (int at in missing) flags[at] = true;
                    Equal(flags.Where((has, at) => has && (at == 0 || !flags[at - 1])).Count(), set.Count, "the stretches");
                }
                set.Free(pool);
            }
        }
    }
}
