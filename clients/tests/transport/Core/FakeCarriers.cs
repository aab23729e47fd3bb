using System;
using System.Collections.Generic;
using System.Net;
using Gamewire.Transport;

namespace Gamewire.Tests
{
    /// <summary>Keeps what is sent, and gives what a test has put in its inbox.</summary>
    internal abstract class FakeCarrier
    {
        public Queue<byte[]> Sent { get; } = new Queue<byte[]>();

        public Queue<byte[]> Inbox { get; } = new Queue<byte[]>();

        public bool Disposed { get; private set; }

        public bool DisposeThrows { get; set; }

        public void Send(ArraySegment<byte> datagram) => Sent.Enqueue(datagram.ToArray());

        public int Receive(byte[] buffer)
        {
            if (!Inbox.TryDequeue(out byte[]? datagram)) return -1;
            datagram.CopyTo(buffer, 0);
            return datagram.Length;
        }

        public void Dispose()
        {
            Disposed = true;
            if (DisposeThrows) throw new InvalidOperationException("the runtime is shutting down");
        }
    }

    internal sealed class FakeSocket : FakeCarrier, IMessageSocket
    {
        public long BegunAt { get; set; }

        public bool Opened { get; set; }

        public SocketEnd? End { get; set; }

        public int Buffered => 0;
    }

    internal sealed class FakeUdp : FakeCarrier, IUdpCarrier
    {
        public bool HasPath => Failure == null;

        public CloseReason? Failure { get; set; }

        public IPEndPoint? Remote => null;

        public IPEndPoint? Local => null;

        public bool Tend(bool searching, long now, out bool newNetwork) => newNetwork = false;

        public void Use(int path) { }

        public void ForbidFragments(Session session) { }

        public void Rebind(IPEndPoint? remote) { }

        public void Send(ArraySegment<byte> datagram, int path) => Send(datagram);

        public int Receive(byte[] buffer, out int path)
        {
            path = UdpPaths.InUse;
            return Receive(buffer);
        }
    }
}
