#nullable enable
using System;
using System.Diagnostics;
using System.Net;

namespace Gamewire.Transport
{
    /// <summary>
    /// Gives a session its carriers and a clock. A subclass decides when it takes a <see cref="Turn"/>, which never waits.
    /// The session is the lock around itself and around sending. Only a turn reads, opens or closes a socket, and it holds
    /// the lock for one datagram at a time.
    /// </summary>
    internal abstract class Driver
    {
        private const int ReadsInTurn = 32;

        private static readonly double TicksPerCount = (double)Time.Second / Stopwatch.Frequency;

        private readonly long origin = Stopwatch.GetTimestamp();
        private readonly byte[] buffer = new byte[Datagram.MaxSize + 1]; // so that a longer datagram shows
        private readonly Session session;
        private readonly IUdpCarrier? udp;
        private readonly WebCarrier? web;
        private readonly Fallback? fallback;
        private Dialling? dialling; // until the handshake is over

        /// <summary>Needs at least one of the carriers.</summary>
        protected Driver(Session session, Dialer dialer, IUdpCarrier? udp, WebCarrier? web)
        {
            this.session = session;
            this.udp = udp;
            this.web = web;
            dialling = new Dialling(dialer, udp, web);
            fallback = web == null ? null : new Fallback(session, udp, web);
            session.WatchesCarrier = web != null;
        }

        public virtual long Now => (long)((Stopwatch.GetTimestamp() - origin) * TicksPerCount);

        public IPEndPoint? Remote => session.Carrier == Carrier.Udp ? udp?.Remote : null;

        public IPEndPoint? Local => session.Carrier == Carrier.Udp ? udp?.Local : null;

        /// <summary>Whether the next datagram is expected by WebSocket.</summary>
        protected bool ExpectsWeb => udp == null || (dialling != null ? web?.IsOpen == true : session.Carrier == Carrier.WebSocket);

        public virtual void Start()
        {
        #if UNITY_5_3_OR_NEWER
            UnityEngine.Application.quitting += Quitting;
        #endif
        }

        /// <summary>Offers the caller's thread, for a driver that has none of its own.</summary>
        public virtual void Pump() { }

        /// <summary>Asks for new sockets, by default to the same address.</summary>
        public void Rebind(IPEndPoint? remote = null)
        {
            lock (session)
            {
                if (dialling != null) return;
                udp?.Rebind(remote);
                fallback?.Rebind();
            }
        }

        /// <summary>Sends all that the session will give.</summary>
        public void Transmit()
        {
            for (bool more = true; more;)
            {
                lock (session) more = TransmitOne(Now);
            }
        }

        /// <summary>Ends the session with one last word.</summary>
        public void Stop()
        {
            lock (session)
            {
                long now = Now;
                session.Leave(new CloseReason(CloseCause.Shutdown), now);
                TransmitOne(now);
                session.Expire(now);
            }
            Pump();
        }

        /// <summary>
        /// Reads, runs the timers and sends. Timeouts are judged as of a time by which all that had arrived can be read.
        /// Returns when the next turn is due: 0 if there is more to read, and null if the connection is over.
        /// </summary>
        protected long? Turn(long judgedAt)
        {
            try
            {
                TendUdp();
                int reads = Math.Max(ReadUdp(), ReadWeb());
                if (dialling != null) Dial(dialling, judgedAt);
                lock (session)
                {
                    if (dialling == null) fallback?.Steer(judgedAt, Now);
                    session.TimeoutText = web?.Failure?.Text ?? "";
                    session.Expire(judgedAt);
                }
                Transmit();
                lock (session)
                {
                    if (session.Done || (dialling != null && session.Ended)) return null;
                    return reads == ReadsInTurn ? 0 : Math.Max(session.Deadline(Now), 1);
                }
            }
            catch (Exception e) // it would end the process, or in Unity leave the game waiting for ever
            {
                Fault(e);
                return null;
            }
        }

        /// <summary>Lets the sockets go, after the last turn.</summary>
        protected void Finish()
        {
        #if UNITY_5_3_OR_NEWER
            UnityEngine.Application.quitting -= Quitting;
        #endif
            try
            {
                lock (session)
                {
                    udp?.Dispose();
                    web?.Close();
                }
            }
            catch (Exception e) // Mono starts no timer once the app is exiting, and that would turn the exit into a crash
            {
                Fault(e);
            }
        }

        protected void Fault(Exception e)
        {
            lock (session) session.Fail(new CloseReason(CloseCause.Fault, e.ToString()), Now);
        }

    #if UNITY_5_3_OR_NEWER
        // An IL2CPP player unloads no domain, and waits for every thread. This comes before OnDisable, so it flushes as Dispose would.
        private void Quitting()
        {
            lock (session) session.Flush();
            Transmit();
            Stop();
        }
    #endif

        private bool TransmitOne(long now)
        {
            try
            {
                bool byWeb = session.Carrier == Carrier.WebSocket;
                session.Backlogged = byWeb && web!.Backlogged;
                ArraySegment<byte> datagram = session.Transmit(now);
                if (datagram.Count == 0) return false;
                if (byWeb) web!.Send(datagram);
                else udp!.Send(datagram, UdpPaths.InUse);
                return true;
            }
            catch (Exception e) // the outcome must not depend on whose thread was sending
            {
                Fault(e);
                return false;
            }
        }

        private void TendUdp()
        {
            if (udp == null) return;
            bool searching = dialling != null || session.Carrier != Carrier.Udp;
            if (!udp.Tend(searching, Now, out bool newNetwork) || searching) return;
            lock (session)
            {
                session.Moved(newNetwork, Now);
                udp.ForbidFragments(session);
            }
        }

        private int ReadUdp()
        {
            int reads = 0, size;
            for (; udp != null && reads < ReadsInTurn && (size = udp.Receive(buffer, out int path)) >= 0; reads++) Receive(size, path);
            return reads;
        }

        private int ReadWeb()
        {
            int reads = 0, size;
            for (; web != null && reads < ReadsInTurn && (size = web.Receive(buffer)) >= 0; reads++) Receive(size, Dialling.WebPath);
            return reads;
        }

        // The handshake's arithmetic runs outside the lock.
        private void Receive(int size, int path)
        {
            var datagram = new ArraySegment<byte>(buffer, 0, size);
            Carrier by = path == Dialling.WebPath ? Carrier.WebSocket : Carrier.Udp;
            long at = Now;
            if (dialling == null)
            {
                lock (session)
                {
                    if (fallback?.Take(datagram, by, path, at) != true) session.Receive(datagram, at, by);
                }
            }
            else if (dialling.Receive(datagram, path, at) is Agreement agreed)
            {
                dialling = null;
                lock (session)
                {
                    if (by == Carrier.Udp) udp!.Use(path);
                    session.Start(agreed, Now, by);
                    if (by == Carrier.Udp) udp!.ForbidFragments(session);
                    fallback?.Start(Now);
                }
            }
        }

        private void Dial(Dialling handshake, long judgedAt)
        {
            CloseReason? failure = handshake.Transmit(judgedAt, Now);
            lock (session)
            {
                if (failure != null) session.Fail(failure, Now);
                session.Doubt = handshake.Doubt;
            }
        }
    }
}
