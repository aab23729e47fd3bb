#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

namespace Gamewire.Transport
{
    /// <summary>Looks up a server's name, and keeps UDP sockets to it open through changes of network.</summary>
    internal sealed class UdpCarrier : IUdpCarrier
    {
        private const int MostOfEachFamily = 2;
        private const long ReopenInterval = Time.Second;

        // A connection on a WebSocket may search for as long as it lasts.
        private const long SearchLookupInterval = 5 * Time.Second;

        private readonly string host;
        private readonly int port;
        private readonly object gate; // around sending on the socket in use, and around asking for another
        private readonly UdpPath?[] spares = new UdpPath?[2 * MostOfEachFamily]; // for the addresses at the same index
        private volatile UdpPath? path;
        private IPEndPoint[] addresses = Array.Empty<IPEndPoint>();
        private Task<IPEndPoint[]>? lookup;
        private IPEndPoint? rebindTo;
        private long reopenAt, searchAt, lookupAt;
        private volatile bool sparesAreStale; // the network has changed
        private bool heard; // a datagram, since the last Wait

        public UdpCarrier(string host, int port, object gate)
        {
            this.host = host;
            this.port = port;
            this.gate = gate;
        }

        public bool HasPath => path != null || Array.Exists(spares, p => p != null);

        public CloseReason? Failure { get; private set; }

        public IPEndPoint? Remote => path is UdpPath p ? new IPEndPoint(p.Remote.Address, p.Remote.Port) : null;

        public IPEndPoint? Local => path?.Local;

        public static async Task<IPEndPoint[]> Resolve(string host, int port)
        {
            IPAddress[] all = IPAddress.TryParse(host, out IPAddress? literal) ? new[] { literal } : await Dns.GetHostAddressesAsync(host).ConfigureAwait(false);
            if (all.Length == 0) throw new SocketException((int)SocketError.HostNotFound);
            return all.Select(a => a.IsIPv4MappedToIPv6 ? a.MapToIPv4() : a).Distinct()
                .GroupBy(a => a.AddressFamily).SelectMany(family => family.Take(MostOfEachFamily))
                .Select(a => new IPEndPoint(a, port)).ToArray();
        }

        public bool Tend(bool searching, long now, out bool newNetwork)
        {
            if (!searching || sparesAreStale)
            {
                sparesAreStale = false;
                CloseSpares();
            }
            if (searching) Search(now);
            newNetwork = false;
            return path != null && Reopen(path, now, out newNetwork);
        }

        public void Use(int number)
        {
            int index = number - 1;
            if (index < 0 || spares[index] == null) index = path == null ? Array.FindIndex(spares, p => p != null) : -1;
            if (index < 0) return;
            path?.Dispose();
            path = spares[index];
            spares[index] = null;
        }

        // Not before the handshake is over, nor on a fixed connection: only the system can cut their datagrams smaller.
        public void ForbidFragments(Session session)
        {
            if (session.Resizable && path?.ForbidFragments() == false) session.KeepToFirstSize();
        }

        public void Rebind(IPEndPoint? remote)
        {
            rebindTo = remote ?? path?.Remote;
            reopenAt = 0;
            sparesAreStale = true;
        }

        public void Send(ArraySegment<byte> datagram, int number)
        {
            if (number <= UdpPaths.InUse) path?.Send(datagram);
            for (int i = 0; number != UdpPaths.InUse && i < spares.Length; i++)
            {
                if (number == UdpPaths.Every || number == i + 1) spares[i]?.Send(datagram);
            }
        }

        public int Receive(byte[] buffer, out int number)
        {
            number = UdpPaths.InUse;
            int size = path?.Receive(buffer) ?? -1;
            while (size < 0 && number < spares.Length) size = spares[number++]?.Receive(buffer) ?? -1;
            heard |= size >= 0;
            return size;
        }

        /// <summary>Waits until there may be something to read, or at most for about this long.</summary>
        public void Wait(long duration, long longest)
        {
            UdpPath? watched = path;
            if (watched == null)
            {
                // Only one socket can be watched without garbage, so the wait is short if there are others.
                int open = spares.Count(p => p != null);
                watched = Array.Find(spares, p => p != null);
                if (open != 1) longest = Time.Millisecond;
            }
            if (watched == null || (watched.Troubled && !heard)) Thread.Sleep(TimeSpan.FromTicks(longest)); // its own Wait may not
            else watched.Wait(Math.Min(duration, longest));
            heard = false;
        }

        public void Dispose()
        {
            path?.Dispose();
            CloseSpares();
        }

        // A phone can lose its sockets in mid-handshake. A cookie for the old port then fails, and the dialer starts over.
        private void Search(long now)
        {
            if (now >= lookupAt && now >= searchAt && path?.Troubled != false && Array.TrueForAll(spares, p => p?.Troubled != false))
            {
                lookup ??= Resolve(host, port);
                lookupAt = now + SearchLookupInterval;
            }
            if (!TakeLookup() && now < searchAt) return;
            searchAt = now + ReopenInterval;
            for (int i = 0; i < addresses.Length; i++)
            {
                bool served = addresses[i].Equals(path?.Remote) || (spares[i] is { Troubled: false } spare && spare.Remote.Equals(addresses[i]));
                if (served || UdpPath.Open(addresses[i]) is not UdpPath opened) continue;
                spares[i]?.Dispose();
                spares[i] = opened;
            }
            if (HasPath) Failure = null;
            else if (addresses.Length > 0) Failure = new CloseReason(CloseCause.Unreachable, $"no route to {addresses[0]}");
        }

        // Returns whether a lookup has ended.
        private bool TakeLookup()
        {
            if (lookup is not { IsCompleted: true }) return false;
            if (lookup.Exception == null) addresses = lookup.Result;
            else if (!HasPath) Failure = new CloseReason(CloseCause.Unreachable, lookup.Exception.GetBaseException().Message);
            lookup = null;
            return true;
        }

        private void CloseSpares()
        {
            for (int i = 0; i < spares.Length; i++)
            {
                spares[i]?.Dispose();
                spares[i] = null;
            }
        }

        // The new network may have only the other family of addresses, or give the name new ones, as DNS64 does.
        // While none has a route, the old socket stays.
        private bool Reopen(UdpPath old, long now, out bool newNetwork)
        {
            newNetwork = false;
            IPEndPoint remote;
            lock (gate)
            {
                if ((rebindTo == null && !old.Troubled) || now < reopenAt) return false;
                remote = rebindTo ?? old.Remote;
                rebindTo = null;
                reopenAt = now + ReopenInterval;
            }
            TakeLookup();
            UdpPath? opened = addresses.Prepend(remote).Select(UdpPath.Open).FirstOrDefault(p => p != null);
            if (opened == null)
            {
                lookup ??= Resolve(host, port);
                lock (gate) rebindTo ??= remote;
                return false;
            }
            lock (gate) path = opened;
            old.Dispose();
            newNetwork = !opened.Local.Address.Equals(old.Local.Address) || !opened.Remote.Equals(old.Remote);
            return true;
        }
    }
}
#endif
