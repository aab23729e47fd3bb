using System;
using System.Collections.Generic;
using Gamewire.Transport;

namespace Gamewire.Tests
{
    /// <summary>Stands in for the server of a Bench session. It makes acks, and tells what the client's packets hold.</summary>
    internal sealed class Peer
    {
        private long number;

        public static byte[] Reset => new Writer().Byte(Datagram.Reset).Bytes(new byte[16]).Written.ToArray();

        public static int Number(byte[] packet) => BitConverter.ToUInt16(packet, 5);

        public static bool Asks(byte[] packet) => (packet[0] & (Script.Soon | Script.AskNow)) != 0;

        public static bool Holds(byte[] packet, string hex) => Check.Hex(packet).Contains(hex);

        /// <summary>Returns all that a session will send now.</summary>
        public static List<byte[]> Drain(Session session, long now)
        {
            var packets = new List<byte[]>();
            for (ArraySegment<byte> p; (p = session.Transmit(now)).Count > 0;) packets.Add(p.ToArray());
            return packets;
        }

        /// <summary>Returns a packet that acknowledges one packet.</summary>
        public byte[] Ack(int largest, byte hold = 0)
        {
            Writer w = new Writer().Byte(0xc0 | Script.WithAck).Fixed(++number, 2).Fixed(largest, 2).Byte(hold).Byte(1);
            return w.Fixed(0, 4).Fixed(number, 8).Fixed(0, 4).Written.ToArray();
        }
    }
}
