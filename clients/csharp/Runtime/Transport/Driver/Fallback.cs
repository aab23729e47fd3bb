#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// Chooses the carrier of a connection that has a web address, once its handshake is over. The rules and their
    /// figures are those of docs/web-format.md, "Falling back". With no UDP it only replaces WebSockets.
    /// </summary>
    internal sealed class Fallback
    {
        // After a return to UDP the socket is kept this long, in case UDP fails again.
        private const long Overlap = 5 * Time.Second;

        private readonly Session session;
        private readonly IUdpCarrier? udp;
        private readonly WebCarrier web;
        private readonly UdpProbe probe = new UdpProbe();
        private bool onSocket; // the session has moved to the present socket
        private bool udpSuspect; // it is in use only because a socket was lost
        private bool rebinding;
        private long keepSocketUntil;

        public Fallback(Session session, IUdpCarrier? udp, WebCarrier web)
        {
            this.session = session;
            this.udp = udp;
            this.web = web;
        }

        /// <summary>Hears that the session has started, on either carrier.</summary>
        public void Start(long now)
        {
            onSocket = session.Carrier == Carrier.WebSocket;
            if (onSocket) probe.Begin(now, udpLasted: 0);
        }

        /// <summary>Asks for a new WebSocket, if one is in use.</summary>
        public void Rebind() => rebinding = onSocket;

        /// <summary>Looks at a datagram before the session does, and returns whether it was for the fallback alone.</summary>
        public bool Take(ArraySegment<byte> datagram, Carrier by, int path, long now)
        {
            if (by == Carrier.Udp) return onSocket && probe.Receive(datagram, path, now);
            if (!session.IsStrayReset(datagram, by)) return false;
            web.Fail(new CloseReason(CloseCause.Unreachable, "the WebSocket led to a server that does not know this connection"), now);
            return true;
        }

        /// <summary>Opens, closes and moves. Silence is judged as of judgedAt.</summary>
        public void Steer(long judgedAt, long now)
        {
            if (session.Ended) return;
            web.Tend(judgedAt, now);
            if (onSocket) WatchSocket(judgedAt, now);
            if (onSocket) LookForUdp(now);
            else if (NeedsSocket(judgedAt)) SeekSocket(now);
            else if (now >= keepSocketUntil) web.Close();
        }

        private void WatchSocket(long judgedAt, long now)
        {
            if (web.IsOpen && session.Answered) web.Worked();
            if (web.IsOpen && session.CarrierFailed(judgedAt)) web.Fail(new CloseReason(CloseCause.Unreachable, "the WebSocket went silent"), now);
            if (rebinding) web.Close();
            rebinding = false;
            if (web.IsOpen) return;

            onSocket = false;
            if (udp == null) return;
            MoveToUdp(UdpPaths.InUse, now);
            udpSuspect = true;
        }

        private void LookForUdp(long now)
        {
            if (udp == null) return;
            if (probe.Transmit(now) is ArraySegment<byte> hello) udp.Send(hello, UdpPaths.Every);
            if (probe.Passed is not int path) return;
            probe.Returned();
            MoveToUdp(path, now);
            onSocket = false;
            udpSuspect = false;
            keepSocketUntil = now + Overlap;
        }

        private bool NeedsSocket(long judgedAt) => udp == null || (udpSuspect && !session.Answered) || session.CarrierFailed(judgedAt);

        private void SeekSocket(long now)
        {
            if (udp == null && web.Forbidden) session.Fail(web.Failure!, now);
            web.Open(now);
            if (!web.IsOpen) return;
            onSocket = true;
            probe.Begin(now, session.CarrierLasted);
            session.Move(Carrier.WebSocket, now);
        }

        private void MoveToUdp(int path, long now)
        {
            udp!.Use(path);
            session.Move(Carrier.Udp, now);
            udp.ForbidFragments(session);
        }
    }
}
