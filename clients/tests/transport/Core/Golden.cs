using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Gamewire.Transport;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>Plays the client of the golden conversation.</summary>
    internal static class Golden
    {
        // What each payload holds, read by eye against docs/protocol.md.
        private static readonly Dictionary<long, string> Meanings = new Dictionary<long, string>
        {
            [1] = "",
            [2] = "Unreliable 3 size 2; UnreliableLast 4 size 2",
            [3] = "ack 1 held 1 01; Reliable 0 size 1; Reliable 2 size 0; ReliableLast 1 size 1",
            [4] = "ReliableFragment 0 id 1 size 466 index 0",
            [5] = "ack 1 held 32 4100; ReliableFragment 0 id 1 size 466 index 1",
            [6] = "ack 1 held unknown 01; UnreliableFragment 3 size 465 back 0 index 0",
            [7] = "ack 1 held 0 c100; UnreliableFragment 3 size 465 back 1 index 1",
            [8] = "Skip 0 id 2 size 1000; Credit 0 1 300; ReliableLast 0 id 3 size 1",
            [74565] = "Challenge 0807060504030201; Proof 0102030405060708",
            [74566] = "Close Game 300 \"bye\", from the server",
        };

        public static void Run(Args args)
        {
            Dictionary<string, string> g = File.ReadAllLines(args["file"]).Where(l => l != "" && l[0] != '#')
                .Select(l => (l + " ").Split(' ')).ToDictionary(w => w[0], w => w[1]);

            Equal("Game 300 \"no\", from the server", Shake(g, "refusal").Failure?.ToString());
            Agreement agreed = Shake(g, "response").Agreement!;
            Equal((512, 25 * Time.Millisecond, 10 * Time.Second, 5), (agreed.Server.MaxDatagram, agreed.Server.AckDelay, agreed.Server.Timeout, agreed.Server.Channels.Count));

            Equal(Meanings.Count, g.Keys.Count(name => name.StartsWith("payload-")), "payloads");
            foreach (long number in Meanings.Keys)
            {
                byte[] datagram = Bytes(g[$"server-{number}"]);
                True(Header.Read(datagram, number - 1, out Header h) && h.Number == number, $"header {number}");
                True(agreed.Cipher.Open(h, datagram, out ArraySegment<byte> payload), $"packet {number} opens");
                Same(g[$"payload-{number}"], payload);
                Equal(Meanings[number], string.Join("; ", Describe(h, payload)));

                h.Flags &= ~Header.FromServer;
                Writer w = new Writer { Length = PacketCipher.PayloadOffset(h) }.Bytes(payload);
                agreed.Cipher.Seal(h, w);
                Same(g[$"client-{number}"], w.Written);
            }

            var session = new Session(Config());
            session.Start(agreed, 0);
            Same(g["client-1"], session.Transmit(0));
            session.Receive(Bytes(g["reset"]), 0);
            session.Receive(Bytes(g["reset"]), 0);
            session.Receive(Bytes(g["reset"]), 499 * Time.Millisecond);
            Equal(false, session.Ended);
            session.Receive(Bytes(g["reset"]), 500 * Time.Millisecond);
            session.TakeEvent();
            Equal(CloseCause.Reset, session.TakeEvent().Reason!.Cause);
        }

        private static ConnectionConfig Config() => new ConnectionConfig
        {
            Protocol = "arena/3",
            MaxDatagram = 512,
            AckDelay = TimeSpan.FromMilliseconds(25),
            Channels = Enumerable.Range(1, 5).Select(m => new ChannelConfig((ChannelMode)m) { MaxMessage = 2000, Window = 4000, WindowMessages = 8 }).ToArray(),
        }.Resolve();

        private static Dialer Shake(Dictionary<string, string> g, string answer)
        {
            byte[] parameters = Parameters.Encode(Config(), new ConnectOptions { Token = Bytes(g["token"]) }, Bytes("0202020202020202"));
            Same(g["client-parameters"], parameters);
            var dialer = new Dialer(new ManagedCrypto(), Bytes(g["server-public"]), Bytes(g["client-ephemeral-secret"]), parameters);
            Same(g["hello"], dialer.Transmit(0, out _)!.Value);
            dialer.Receive(Bytes(g["reply"]), 0, 0);
            Same(g["init"], dialer.Transmit(0, out _)!.Value);
            byte[] whole = Bytes(g[answer]);
            for (int size = 0; size < whole.Length; size++) dialer.Receive(whole.Take(size).ToArray(), 0, 0); // failures spoil nothing
            dialer.Receive(whole, 0, 0);
            return dialer;
        }

        private static List<string> Describe(Header h, ArraySegment<byte> payload)
        {
            var items = new List<string>();
            var r = new Reader(payload);
            if (h.HasAck)
            {
                Ack ack = Ack.Read(ref r, h.WideAck, 0);
                items.Add($"ack {ack.Largest} held {(ack.Hold == Ack.UnknownHold ? "unknown" : $"{ack.Hold / Time.Millisecond}")} {Hex(ack.Runs)}");
            }
            while (r.Left > 0)
            {
                True(Frame.Read(ref r, new Format(512, false), out Frame f), "a frame parses");
                items.Add(f.Type switch
                {
                    FrameType.Credit => $"Credit {f.Channel} {f.Messages} {f.Bytes}",
                    FrameType.Challenge or FrameType.Proof => $"{f.Type} {f.Echo:x16}",
                    FrameType.Close => $"Close {f.Reason}",
                    _ => $"{f.Type} {f.Channel}{(f.Id > 0 ? $" id {f.Id}" : "")} size {f.Size}" +
                        (f.Type == FrameType.UnreliableFragment ? $" back {f.Back}" : "") + (f.IsFragment ? $" index {f.Offset / 464}" : ""),
                });
            }
            return items;
        }
    }
}
