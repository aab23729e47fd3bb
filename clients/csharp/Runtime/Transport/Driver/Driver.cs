#nullable enable
using System;
using System.Diagnostics;
using System.Linq;
using System.Net;
using System.Threading;
using System.Threading.Tasks;

namespace Gamewire.Transport
{
    /// <summary>
    /// Gives a session a socket, a clock and a thread. The session is the lock around itself and around sending.
    /// Only the background thread reads, opens or closes a socket, and it holds the lock for one datagram at a time.
    /// </summary>
    internal sealed partial class Driver
    {
        // A wait on a socket cannot be cut short without garbage, so this is how late work left by another thread can be.
        private const long LongestWait = 10 * Time.Millisecond;
        private const long ReopenInterval = Time.Second;
        private const int ReadsInTurn = 32;

        private static readonly double TicksPerCount = (double)Time.Second / Stopwatch.Frequency;

        private readonly long origin = Stopwatch.GetTimestamp();
        private readonly byte[] buffer = new byte[Datagram.MaxSize + 1]; // so that a longer datagram shows
        private readonly Session session;
        private volatile UdpPath? path;
        private IPEndPoint[] addresses = Array.Empty<IPEndPoint>();
        private Task<IPEndPoint[]>? newLookup;
        private IPEndPoint? rebindTo;
        private long reopenAt;

        public Driver(ServerAddress address, Dialer dialer, Session session) => (this.address, this.dialer, this.session) = (address, dialer, session);

        public long Now => (long)((Stopwatch.GetTimestamp() - origin) * TicksPerCount);

        public IPEndPoint? Remote => path is UdpPath p ? new IPEndPoint(p.Remote.Address, p.Remote.Port) : null;

        public IPEndPoint? Local => path?.Local;

        public void Start()
        {
            AppDomain.CurrentDomain.DomainUnload += Unloading;
        #if UNITY_5_3_OR_NEWER
            UnityEngine.Application.quitting += Quitting;
        #endif
            new Thread(Run) { Name = "Gamewire", IsBackground = true }.Start();
        }

        /// <summary>Asks for a new socket, by default to the same address.</summary>
        public void Rebind(IPEndPoint? remote = null)
        {
            lock (session) (rebindTo, reopenAt) = (remote ?? path?.Remote, 0);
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
        }

        // Unity is about to reload its scripts, and to abort our thread.
        private void Unloading(object? sender, EventArgs e) => Stop();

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
                ArraySegment<byte> datagram = session.Transmit(now);
                if (datagram.Count > 0) path!.Send(datagram);
                return datagram.Count > 0;
            }
            catch (Exception e) // the outcome must not depend on whose thread was sending
            {
                Fault(e);
                return false;
            }
        }

        private void Fault(Exception e)
        {
            lock (session) session.Fail(new CloseReason(CloseCause.Fault, e.ToString()), Now);
        }

        private void Run()
        {
            try
            {
                if (Dial()) while (Turn()) { }
            }
            catch (Exception e) // it would end the process, or in Unity leave the game waiting for ever
            {
                Fault(e);
            }
            finally
            {
                AppDomain.CurrentDomain.DomainUnload -= Unloading;
            #if UNITY_5_3_OR_NEWER
                UnityEngine.Application.quitting -= Quitting;
            #endif
                lock (session) path?.Dispose();
            }
        }

        private bool Turn()
        {
            long began = Now; // if the process freezes after this, packets will wait that timeouts must allow for
            int reads = 0, size;
            for (; reads < ReadsInTurn && (size = path!.Receive(buffer)) >= 0; reads++)
            {
                long at = Now;
                lock (session) session.Receive(new ArraySegment<byte>(buffer, 0, size), at);
            }

            long wait;
            lock (session) session.Expire(began);
            Reopen();
            Transmit();
            lock (session)
            {
                if (session.Done) return false;
                long now = Now;
                wait = Math.Min(session.Deadline(now) - now, LongestWait);
            }
            if (reads == 0 && path!.Troubled) Thread.Sleep(TimeSpan.FromTicks(LongestWait)); // its Wait may not
            else if (reads < ReadsInTurn) path!.Wait(wait);
            return true;
        }

        // Not before the handshake is over, nor on a fixed connection: only the system can cut their datagrams smaller.
        private void ForbidFragments()
        {
            if (session.Resizable && !path!.ForbidFragments()) session.KeepToFirstSize();
        }

        // The new network may have only the other family of addresses, or give the name new ones, as DNS64 does.
        // While none has a route, the old socket stays.
        private void Reopen()
        {
            UdpPath old = path!;
            IPEndPoint remote;
            lock (session)
            {
                if ((rebindTo == null && !old.Troubled) || Now < reopenAt) return;
                (remote, rebindTo, reopenAt) = (rebindTo ?? old.Remote, null, Now + ReopenInterval);
            }
            if (newLookup is { IsCompleted: true })
            {
                if (newLookup.Exception == null) addresses = newLookup.Result;
                newLookup = null;
            }
            UdpPath? opened = addresses.Prepend(remote).Select(UdpPath.Open).FirstOrDefault(p => p != null);
            if (opened == null) newLookup ??= address.Resolve();
            lock (session)
            {
                if (opened == null)
                {
                    rebindTo ??= remote;
                    return;
                }
                path = opened;
                session.Moved(!opened.Local.Address.Equals(old.Local.Address) || !opened.Remote.Equals(old.Remote), Now);
                ForbidFragments();
            }
            old.Dispose();
        }
    }
}
