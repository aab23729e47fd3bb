#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// Finds out whether UDP works again, while a connection is on a WebSocket. A probe is a hello, which the server
    /// answers without a thought of the connection, so a failed one costs the game nothing.
    /// </summary>
    internal sealed class UdpProbe
    {
        private const int RepliesNeeded = 5;
        private const long AfterReply = 200 * Time.Millisecond, AfterSilence = 2 * Time.Second;

        // The wait for the first probe doubles with each return, until UDP has lasted for Proven.
        // So a network that passes hellos and drops data seldom disturbs play.
        private const long LeastFirstWait = 2 * Time.Second, LongestFirstWait = 64 * Time.Second, Proven = 30 * Time.Second;

        private byte[]? awaited; // the key in the latest probe, until its reply comes
        private long nextAt, firstWait = LeastFirstWait;
        private int replies, lastPath;

        /// <summary>The path to return by, once enough probes in a row have had a reply.</summary>
        public int? Passed => replies >= RepliesNeeded ? lastPath : (int?)null;

        /// <summary>Hears of a move to a WebSocket, before which UDP had worked for so long.</summary>
        public void Begin(long now, long udpLasted)
        {
            if (udpLasted >= Proven) firstWait = LeastFirstWait;
            nextAt = now + firstWait;
            awaited = null;
            replies = 0;
        }

        /// <summary>Hears that the connection has gone back to UDP because of the probes.</summary>
        public void Returned() => firstWait = Math.Min(2 * firstWait, LongestFirstWait);

        /// <summary>Returns the probe that is due, if any.</summary>
        public ArraySegment<byte>? Transmit(long now)
        {
            if (now < nextAt) return null;
            if (awaited != null) replies = 0;
            awaited = Dialer.Random(Datagram.KeySize);
            nextAt = now + AfterSilence;
            return Dialer.Hello(awaited, Datagram.MinSize);
        }

        /// <summary>Returns whether a datagram was the reply to the latest probe.</summary>
        public bool Receive(ArraySegment<byte> datagram, int path, long now)
        {
            var r = new Reader(datagram);
            if (awaited == null || r.Byte() != Datagram.Reply || !r.Bytes(Datagram.KeySize).AsSpan().SequenceEqual(awaited)) return false;
            awaited = null;
            replies++;
            lastPath = path;
            nextAt = now + AfterReply;
            return true;
        }
    }
}
