#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// One WebSocket, which begins to open when it is made. No call waits or throws. Its queues are bounded.
    /// Dispose closes it after what has been sent.
    /// </summary>
    internal interface IMessageSocket : IDisposable
    {
        /// <summary>Whether it has opened, though it may have closed since.</summary>
        bool Opened { get; }

        /// <summary>How it ended. This is null while it lasts, and until its last message has been received.</summary>
        SocketEnd? End { get; }

        /// <summary>The bytes that it has been given and has yet to pass on.</summary>
        int Buffered { get; }

        /// <summary>Sends a copy as one binary message, or drops it if the queue is full.</summary>
        void Send(ArraySegment<byte> datagram);

        /// <summary>Returns the size of the message that it has read, cut to the buffer's, or a negative number if there was none.</summary>
        int Receive(byte[] buffer);
    }

    /// <summary>How a WebSocket ended: with a close code, or with an error.</summary>
    internal sealed class SocketEnd
    {
        public readonly int Code;
        public readonly string Text;

        public SocketEnd(int code)
        {
            Code = code;
            Text = $"the WebSocket closed with code {code}";
        }

        public SocketEnd(string error) => Text = $"the WebSocket failed: {error}";
    }
}
