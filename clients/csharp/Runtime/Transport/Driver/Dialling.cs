#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Runs a handshake over UDP, and over a WebSocket too if UDP is slow to answer (docs/web-format.md, "Falling back").</summary>
    internal sealed class Dialling
    {
        /// <summary>The WebSocket's number among the dialer's paths. The others are those of <see cref="UdpPaths"/>.</summary>
        public const int WebPath = int.MaxValue;

        // UDP is tried alone for this long: until the server has replied, and in all.
        private const long ReplyPatience = 750 * Time.Millisecond, ResponsePatience = 2 * Time.Second;

        private readonly Dialer dialer;
        private readonly IUdpCarrier? udp;
        private readonly WebCarrier? web;
        private bool udpReplied, webWasOpen;

        public Dialling(Dialer dialer, IUdpCarrier? udp, WebCarrier? web)
        {
            this.dialer = dialer;
            this.udp = udp;
            this.web = web;
        }

        /// <inheritdoc cref="Dialer.Doubt"/>
        public CloseReason? Doubt => dialer.Doubt;

        // A network that has passed hellos and dropped the rest would win the race again.
        private bool PassesOverUdp => webWasOpen && udpReplied;

        /// <summary>Returns the agreement, if this datagram completes it.</summary>
        public Agreement? Receive(ArraySegment<byte> datagram, int path, long now)
        {
            if (PassesOverUdp && path != WebPath && datagram.Count > 0 && datagram[0] == Datagram.Reply) return null;
            bool goodReply = dialer.Receive(datagram, path, now);
            udpReplied |= goodReply && path != WebPath;
            return dialer.Agreement;
        }

        /// <summary>Sends what is due. Returns why there is no use in going on, if that is so.</summary>
        public CloseReason? Transmit(long judgedAt, long now)
        {
            if (web != null) TendWeb(web, judgedAt, now);
            if (web == null && udp!.Failure != null) return udp.Failure;
            if (udp == null && web!.Failure is { Remote: true } refusal) return refusal;
            if (!webWasOpen && udp?.HasPath != true) return null;

            if (dialer.Transmit(now, out int path) is ArraySegment<byte> datagram)
            {
                bool hello = path == Dialer.EveryPath;
                if (hello || path == WebPath) web?.Send(datagram);
                bool webAlone = hello ? PassesOverUdp : path == WebPath;
                if (!webAlone) udp?.Send(datagram, hello ? UdpPaths.Every : path);
            }
            return dialer.Failure;
        }

        private void TendWeb(WebCarrier carrier, long judgedAt, long now)
        {
            carrier.Tend(judgedAt, now);
            if (carrier.IsOpen && !webWasOpen) dialer.StartOver(now);
            webWasOpen = carrier.IsOpen;
            if (udp == null || udp.Failure != null || now >= (udpReplied ? ResponsePatience : ReplyPatience)) carrier.Open(now);
        }
    }
}
