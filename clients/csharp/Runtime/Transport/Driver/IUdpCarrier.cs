#nullable enable
using System;
using System.Net;

namespace Gamewire.Transport
{
    /// <summary>The numbers of a UDP carrier's sockets. Those above <see cref="InUse"/> are spares, one for each of the server's addresses.</summary>
    internal static class UdpPaths
    {
        public const int Every = -1, InUse = 0;
    }

    /// <summary>A connection's UDP sockets. Only the one in use may be sent on outside the driver's turn, and only under the session's lock.</summary>
    internal interface IUdpCarrier : IDisposable
    {
        /// <summary>Whether any socket is open.</summary>
        bool HasPath { get; }

        /// <summary>Why none has ever opened, once that is known.</summary>
        CloseReason? Failure { get; }

        IPEndPoint? Remote { get; }

        IPEndPoint? Local { get; }

        /// <summary>Opens and replaces sockets, with spares only while searching. Returns whether the one in use was replaced.</summary>
        bool Tend(bool searching, long now, out bool newNetwork);

        /// <summary>Makes a socket the one in use. If there is no such socket, any other is taken.</summary>
        void Use(int path);

        /// <summary>Sets don't-fragment on the socket in use if the session can resize, or else tells the session that it cannot be set.</summary>
        void ForbidFragments(Session session);

        /// <summary>Asks for a new socket, by default to the same address.</summary>
        void Rebind(IPEndPoint? remote);

        /// <summary>A failure is a loss like any other.</summary>
        void Send(ArraySegment<byte> datagram, int path);

        /// <summary>Returns the size of the datagram that it has read, or a negative number if there was none.</summary>
        int Receive(byte[] buffer, out int path);
    }
}
