using System;
using Duel;
using Gamewire.Messages;
using Gamewire.Prediction;
using Gamewire.Replication;
using Gamewire.Rewind;
using Gamewire.Rooms;
using Gamewire.Timeline;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>The examples in the docs, and what needs no server.</summary>
    internal static class FormatTests
    {
        private static TimeSpan Ms(long count) => new TimeSpan(count * TimeSpan.TicksPerMillisecond);

        private static BitReader Reading(string hex)
        {
            var r = new BitReader();
            r.Reset(Bytes(hex));
            return r;
        }

        public static void APongSetsTheClock()
        {
            var (clock, w) = (new Clock(), new BitWriter());
            True(clock.Ping(w, Ms(0)) && !clock.Ping(w, Ms(49)) && clock.Ping(w, Ms(1000)), "pings are 50 ms apart");
            Same("00 c0843d", w.Bytes);
            True(!clock.Pong(Bytes("c0843d c096b102 d00f 64 b817 80e1eb17 00"), Ms(1102)) && !clock.Synced, "nothing may follow a pong");
            True(clock.Pong(Bytes("c0843d c096b102 d00f 64 b817 80e1eb17"), Ms(1102)), "the pong is taken");
            Equal(Ms(5050), clock.Time(Ms(1102)));
            Between(101.0599, 101.0601, clock.Tick(Ms(1102)), "the tick");
        }

        public static void InputsRepeatUntilAcknowledged()
        {
            var (sender, w) = (new Sender(Ms(50), new InputConfig { Window = 303, MaxInput = 2 }), new BitWriter());
            for (int i = 0; i < 299; i++) sender.Add(default);
            foreach (string input in new[] { "aabb", "aabb", "", "cc" }) sender.Add(Bytes(input));
            Equal(0UL, sender.Add(default), "the number when the window is full");
            Refused("MaxInput", () => sender.Add(new byte[3]));
            True(!sender.Ack(new Ack(300, 4, default)) && sender.Ack(new Ack(299, 0, default)), "only inputs that were made can be acknowledged");
            sender.Append(w);
            Same("ac02 03aabb 00 01 02cc", w.Bytes);
        }

        public static void PacedInputsCarryTheirAges()
        {
            var (sender, w) = (new Sender(Ms(50), new InputConfig { Window = 303 }), new BitWriter());
            sender.Due(TimeSpan.Zero);
            for (int i = 0; i < 299; i++) sender.Add(default);
            sender.Ack(new Ack(299, 0, default));
            foreach ((string input, int made) in new[] { ("aabb", 4950), ("aabb", 4970), ("", 4980), ("cc", 5000) })
            {
                sender.Due(Ms(made));
                sender.Add(Bytes(input));
            }
            sender.Append(w);
            Same("ac02 00 f403 03aabb05 0003 0102 02cc00", w.Bytes);
        }

        public static void AnAckIsReadWithinItsRanges()
        {
            Equal(new Ack(300, 3, new TimeSpan(85_000)), Ack.Read(Reading("ac02 03 b442")));
            foreach (string hex in new[] { "ac02 03", "80808080808040 00 00", "01 8108 00", "01 00 818ece1c", "01 00 ffffffffffffffffff01" })
            {
                BitReader r = Reading(hex);
                True(Ack.Read(r).Applied == 0 && r.Failed, $"{hex} is refused");
            }
        }

        public static void AStampNamesOnlyEntitiesThatDiffer()
        {
            var (stamp, w) = (new Stamp(), new BitWriter());
            stamp.Reset(new Span(300, 301, 0.2));
            stamp.Add(6, stamp.Span);
            stamp.Add(7, new Span(299, 301, 0.6));
            stamp.Write(w);
            Same("ac02 01 3333 01 07 01 02 9999", w.Bytes);
            stamp.Add(7, new Span(299, 301, double.NaN));
            stamp.Write(w);
            True(w.Failed, "a fraction of NaN fails the writer");
        }

        public static void ANoticeMayGrow()
        {
            True(Notice.TryParse(Bytes("02 ac02 808ece1c 80e1eb17 ff"), out Notice n), "the notice is read");
            Equal((2UL, 300UL, Ms(60), Ms(50), 1.2), (n.Room, n.Tick, n.Period, n.Normal, n.Dilation));
            foreach (string hex in new[] { "", "02 ac02 808ece1c", "02 ac02 01 00", "02 ac02 01 02", "02 ac02 ffffffffffffffffff01 01" })
            {
                True(!Notice.TryParse(Bytes(hex), out _), $"{hex} is refused");
            }
        }

        public static void DropsAreLoggedOnceInTenSeconds()
        {
            var log = new DropLog();
            bool Logs(string name, MessageFault cause, long ms) => log.Add(name, cause, Ms(ms), out _);
            True(Logs("A", MessageFault.Unhandled, 1) && Logs("B", MessageFault.Unhandled, 1) && Logs("A", MessageFault.Malformed, 1), "each first is logged");
            True(!Logs("A", MessageFault.Unhandled, 10_000) && Logs("A", MessageFault.Unhandled, 10_001) && !Logs("A", MessageFault.Unhandled, 10_002), "the pause");
            Equal(4UL, log.Counts(MessageFault.Unhandled)["A"]);
        }

        public static void AServerCannotExceedMaxListBytes()
        {
            // Go's spawn of entity 1, with the bytes 1 to 5 in this list.
            byte[] message = Bytes("01000e5cadf8ff660da42c406080a000");
            EntityField[] fields = { EntityField.OfList("blob", 9, false, "", 0, new EntityField("byte", 8)) };
            Equal(DecodeResult.Taken, new Replica(new ReplicaConfig { Fields = fields, MaxListBytes = 48 }).Decode(message));
            var small = new Replica(new ReplicaConfig { Fields = fields, MaxListBytes = 47 });
            Equal((DecodeResult.TooLarge, 0), (small.Decode(message), small.Count));
        }

        public static void BadSettingsAreNamed()
        {
            Replica With(EntityField field) => new Replica(new ReplicaConfig { Fields = new[] { field } });
            Refused("History", () => new Replica(new ReplicaConfig { History = 1025 }));
            Refused("MaxEntities", () => new Replica(new ReplicaConfig { MaxEntities = -1 }));
            Refused("twice", () => new Replica(new ReplicaConfig { Kinds = new[] { Chest.WireEntity, Chest.WireEntity } }));
            Refused("both", () => new Replica(new ReplicaConfig { Kinds = new[] { Chest.WireEntity }, Fields = Chest.WireEntity.Fields }));
            Refused("65 Bits", () => With(new EntityField("x", 65)));
            Refused("Float", () => With(new EntityField("x", 16, isFloat: true)));
            Refused("Default", () => With(new EntityField("x", 2, defaultCode: 4)));
            Refused("period", () => new Playout(TimeSpan.MaxValue));
            Refused("maxMargin", () => new Playout(Ms(50), 0, Ms(60_001)));
            Refused("period", () => new Sender(TimeSpan.Zero));
            Refused("Window", () => new Sender(Ms(50), new InputConfig { Window = 1025 }));
        }
    }
}
