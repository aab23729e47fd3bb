#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>A connection's WebSockets, one at a time, with a growing pause after each failure.</summary>
    internal sealed class WebCarrier
    {
        private const int OriginCode = 4403, TooManyCode = 4429;
        private const long OpenTimeout = 5 * Time.Second;
        private const long FirstPause = 100 * Time.Millisecond, LongestPause = 2 * Time.Second;

        // A browser's count of buffered bytes falls only between frames, so this leaves room for one frame's burst.
        private const int Backlog = 16 << 10;

        private readonly Func<IMessageSocket> open;
        private IMessageSocket? socket;
        private long begunAt, retryAt, pause = FirstPause;

        public WebCarrier(Func<IMessageSocket> open) => this.open = open;

        /// <summary>Whether a socket was open at the last <see cref="Tend"/>.</summary>
        public bool IsOpen { get; private set; }

        /// <summary>Whether data should wait, as it should while there is no socket.</summary>
        public bool Backlogged => !IsOpen || socket!.Buffered >= Backlog;

        /// <summary>Why the last socket failed, until one has worked. It is Remote if the server refused the socket.</summary>
        public CloseReason? Failure { get; private set; }

        /// <summary>Whether no socket will ever be accepted.</summary>
        public bool Forbidden => Failure?.Cause == CloseCause.Origin;

        /// <summary>Begins to open a socket, unless there is one or it is too soon.</summary>
        public void Open(long now)
        {
            if (socket != null || now < retryAt || Forbidden) return;
            socket = open();
            begunAt = now;
        }

        /// <summary>Notices a socket that has opened, ended or taken too long.</summary>
        public void Tend(long judgedAt, long now)
        {
            if (socket == null) return;
            IsOpen = socket.Opened;
            if (socket.End is SocketEnd end) Fail(Explain(end), now);
            else if (!IsOpen && judgedAt - begunAt >= OpenTimeout) Fail(new CloseReason(CloseCause.Unreachable, "the WebSocket did not open in time"), now);
        }

        /// <summary>Hears that the server has answered by this socket.</summary>
        public void Worked()
        {
            pause = FirstPause;
            Failure = null;
        }

        /// <summary>Closes the socket, and makes the next one wait.</summary>
        public void Fail(CloseReason why, long now)
        {
            Close();
            Failure = why;
            retryAt = now + pause;
            pause = Math.Min(2 * pause, LongestPause);
        }

        public void Close()
        {
            socket?.Dispose();
            socket = null;
            IsOpen = false;
        }

        public void Send(ArraySegment<byte> datagram)
        {
            if (IsOpen) socket!.Send(datagram);
        }

        /// <inheritdoc cref="IMessageSocket.Receive"/>
        public int Receive(byte[] buffer) => socket?.Receive(buffer) ?? -1;

        private static CloseReason Explain(SocketEnd end) => end.Code switch
        {
            OriginCode => new CloseReason(CloseCause.Origin, "this page may not connect; add its origin to the server's Origins", remote: true),
            TooManyCode => new CloseReason(CloseCause.TooManySockets, "the server has too many sockets, in all or from this address", remote: true),
            _ => new CloseReason(CloseCause.Unreachable, end.Text),
        };
    }
}
