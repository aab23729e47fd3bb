#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Threading;
using System.Threading.Tasks;

namespace Gamewire.Transport
{
    // The handshake, on a socket for each of the server's addresses. Its arithmetic runs outside the lock.
    internal sealed partial class Driver
    {
        private readonly ServerAddress address;
        private readonly Dialer dialer;
        private readonly List<UdpPath> paths = new List<UdpPath>();

        // Returns whether the session has started.
        private bool Dial()
        {
            Task<IPEndPoint[]> lookup = address.Resolve();
            for (; !lookup.IsCompleted; Thread.Sleep(2))
            {
                if (GivenUp(Now, null)) return false;
            }
            if (lookup.IsFaulted) return !GivenUp(Now, new CloseReason(CloseCause.Unreachable, lookup.Exception.GetBaseException().Message));

            addresses = lookup.Result;
            paths.AddRange(addresses.Select(UdpPath.Open).OfType<UdpPath>());
            try
            {
                if (paths.Count == 0) return !GivenUp(Now, new CloseReason(CloseCause.Unreachable, $"no route to {addresses[0]}"));
                for (long began = 0; !GivenUp(began, dialer.Failure);)
                {
                    began = Now;
                    ReopenTroubled();
                    if (Exchange() is not UdpPath answered) continue;
                    paths.Remove(answered);
                    lock (session)
                    {
                        path = answered;
                        session.Start(dialer.Agreement!, Now);
                        ForbidFragments();
                    }
                    return true;
                }
                return false;
            }
            finally
            {
                paths.ForEach(p => p.Dispose());
            }
        }

        // A phone can lose its sockets in mid-handshake. A cookie for the old port then fails, and the dialer starts over.
        private void ReopenTroubled()
        {
            lock (session)
            {
                if (Now < reopenAt || !paths.Exists(p => p.Troubled)) return;
                reopenAt = Now + ReopenInterval;
            }
            for (int i = 0; i < paths.Count; i++)
            {
                if (!paths[i].Troubled || UdpPath.Open(paths[i].Remote) is not UdpPath opened) continue;
                paths[i].Dispose();
                paths[i] = opened;
            }
        }

        // Sends what is due and reads a little. Returns the path on which we were accepted, if any.
        private UdpPath? Exchange()
        {
            ArraySegment<byte>? datagram = dialer.Transmit(Now, out int target);
            for (int i = 0; i < paths.Count; i++)
            {
                if (datagram != null && (target == i || target == Dialer.EveryPath)) paths[i].Send(datagram.Value);
            }
            for (int i = 0; i < paths.Count; i++)
            {
                if (paths[i].Troubled) Thread.Sleep(1);
                paths[i].Wait(LongestWait / (paths.Count * paths.Count));
                int size = paths[i].Receive(buffer);
                if (size >= 0) dialer.Receive(new ArraySegment<byte>(buffer, 0, size), i, Now);
                if (dialer.Agreement != null) return paths[i];
            }
            return null;
        }

        private bool GivenUp(long now, CloseReason? failure)
        {
            lock (session)
            {
                if (failure != null) session.Fail(failure, Now);
                session.Doubt = dialer.Doubt;
                session.Expire(now);
                return session.Ended;
            }
        }
    }
}
