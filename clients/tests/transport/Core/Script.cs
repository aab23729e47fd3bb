using System;
using System.Linq;
using Gamewire.Transport;

namespace Gamewire.Tests
{
    /// <summary>
    /// Plays the server by hand, in hexadecimal. Channels 0 to 4 have the five modes, messages of up to
    /// 1,000 bytes, and by default windows of 2,000 bytes and 4 messages. By default the connection is
    /// fixed, and fragments have 464 bytes.
    /// </summary>
    internal sealed class Script
    {
        public const int Soon = 0x08, AskNow = 0x10, WithAck = 0x02, Wide = 0x01;

        private long number;

        public Script(int window = 2000, int windowMessages = 4, int maxDatagram = 512)
        {
            var channels = Enumerable.Range(1, 5).Select(m => new ChannelConfig((ChannelMode)m) { MaxMessage = 1000, Window = window, WindowMessages = windowMessages });
            Session = Bench.Connect(new ConnectionConfig { MaxDatagram = maxDatagram, Channels = channels.ToArray() }, 100 * Time.Millisecond);
            Expect("50 0100");
        }

        public Session Session { get; }

        public long Now { get; set; }

        public static string Zeros(int bytes) => new string('0', 2 * bytes);

        /// <summary>Delivers the next packet, or the one with this number.</summary>
        public void Say(string payload, int flags = AskNow, long at = 0)
        {
            if (at == 0) at = number + 1;
            number = Math.Max(number, at);
            Writer w = new Writer().Byte(0xc0 | flags).Fixed(at, (flags & Wide) != 0 ? 4 : 2).Bytes(Check.Bytes(payload));
            Session.Receive(w.Fixed(0, 4).Fixed(at, 8).Fixed(0, 4).Written, Now);
        }

        /// <summary>Checks the client's next packet: its flags, number and payload. Empty means silence.</summary>
        public void Expect(string packet) => Check.Equal(packet.Replace(" ", ""), Next(), "packet");

        public string Next()
        {
            Session.Expire(Now);
            string hex = Check.Hex(Session.Transmit(Now));
            return hex == "" ? "" : hex.Substring(0, 2) + hex.Substring(10, hex.Length - 42);
        }

        public void Send(int channel, string hex, ulong tag)
        {
            Check.Equal(SendResult.Queued, Session.Send(channel, Check.Bytes(hex), tag, Now));
            Session.Flush();
        }

        /// <summary>Polls, and checks the events.</summary>
        public void Events(string want) => Check.Equal(want, string.Join(" ", Session.Poll().Select(e => e.Kind switch
        {
            EventKind.Message => e.Data.Count > 8 ? $"{e.Channel}:[{e.Data.Count}]" : $"{e.Channel}:{Check.Hex(e.Data)}",
            EventKind.Closed => $"{e.Reason!.Cause}{(e.Reason.Undelivered ? "+Undelivered" : "")}",
            _ => $"{e.Kind}{e.Tag}",
        })), "events");
    }
}
