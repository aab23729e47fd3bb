#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.Net;
using System.Net.Sockets;

namespace Gamewire.Transport
{
    /// <summary>
    /// A socket connected to one address. The system then drops what comes from any other, and
    /// no call makes an address object, as SendTo and ReceiveFrom would for every datagram.
    /// </summary>
    internal sealed class UdpPath : IDisposable
    {
        private const int BufferSize = 1 << 20, LeastBufferSize = 128 << 10;

        private readonly Socket socket;
        private volatile bool troubled;

        private UdpPath(Socket socket, IPEndPoint remote) => (this.socket, Remote, Local) = (socket, remote, (IPEndPoint)socket.LocalEndPoint!);

        public IPEndPoint Remote { get; }

        public IPEndPoint Local { get; }

        /// <summary>Whether a call has failed in a way that another socket might not, as when the network has gone.</summary>
        public bool Troubled => troubled;

        /// <summary>Returns null if there is no route, or no such family of addresses.</summary>
        public static UdpPath? Open(IPEndPoint remote)
        {
            Socket? socket = null;
            try
            {
                socket = new Socket(remote.AddressFamily, SocketType.Dgram, ProtocolType.Udp);
                socket.Connect(remote);
                socket.Blocking = false;
                AskForBuffer(socket, SocketOptionName.ReceiveBuffer);
                AskForBuffer(socket, SocketOptionName.SendBuffer);
                return new UdpPath(socket, remote);
            }
            catch (SocketException)
            {
                socket?.Dispose();
                return null;
            }
        }

        /// <summary>Sets don't-fragment, and returns false if the runtime has no way to. For IPv6 it has one only on Windows.</summary>
        public bool ForbidFragments()
        {
            try
            {
                if (Remote.AddressFamily == AddressFamily.InterNetwork)
                {
                    socket.DontFragment = true;
                    return socket.DontFragment; // Mono ignores the option where it lacks it
                }
                if (Environment.OSVersion.Platform != PlatformID.Win32NT) return false;
                socket.SetSocketOption(SocketOptionLevel.IPv6, SocketOptionName.DontFragment, true); // IPV6_DONTFRAG has the same number
                return true;
            }
            catch (Exception e) when (e is SocketException or NotSupportedException)
            {
                return false;
            }
        }

        /// <summary>Sends a datagram. A failure is a loss like any other.</summary>
        public void Send(ArraySegment<byte> datagram)
        {
            // Mono's Send spins for as long as the buffer is full, even on a socket that must not block.
            if (!Poll(0, SelectMode.SelectWrite)) return;
            socket.Send(datagram.Array!, datagram.Offset, datagram.Count, SocketFlags.None, out SocketError error);
            Check(error);
        }

        /// <summary>Waits until there may be something to read, for whole milliseconds.</summary>
        public bool Wait(long duration) => Poll((int)((Math.Max(duration, 0) + Time.Millisecond - 1) / Time.Millisecond) * 1000, SelectMode.SelectRead);

        /// <summary>Returns the size of the datagram that it has read, or a negative number if there was none.</summary>
        public int Receive(byte[] buffer)
        {
            int size = socket.Receive(buffer, 0, buffer.Length, SocketFlags.None, out SocketError error);
            Check(error);
            return error == SocketError.Success ? size : error == SocketError.MessageSize ? buffer.Length : -1;
        }

        public void Dispose() => socket.Dispose();

        private static void AskForBuffer(Socket socket, SocketOptionName which)
        {
            for (int size = BufferSize; size >= LeastBufferSize; size /= 2)
            {
                try
                {
                    socket.SetSocketOption(SocketOptionLevel.Socket, which, size);
                    return;
                }
                catch (SocketException)
                {
                    // Apple's systems refuse a size above their limit, where others grant the limit.
                }
            }
        }

        private bool Poll(int microseconds, SelectMode mode)
        {
            try
            {
                return socket.Poll(microseconds, mode);
            }
            catch (SocketException)
            {
                troubled = true;
                return false;
            }
        }

        // Anyone can forge the ICMP messages behind "refused" and "reset", so they mean nothing.
        private void Check(SocketError error) => troubled |= error is not (SocketError.Success or SocketError.WouldBlock or SocketError.Interrupted or
            SocketError.ConnectionRefused or SocketError.ConnectionReset or SocketError.NetworkReset or SocketError.MessageSize or SocketError.NoBufferSpaceAvailable);
    }
}
#endif
