#nullable enable
#if UNITY_WEBGL && !UNITY_EDITOR
using System;
using System.Runtime.InteropServices;

namespace Gamewire.Transport
{
    /// <summary>The browser's WebSocket, through Gamewire.jslib.</summary>
    internal sealed class BrowserWebSocket : IMessageSocket
    {
        private const int Lasting = 0, Refused = -1; // from GamewireEnd, which otherwise gives a close code

        private readonly int id;

        public BrowserWebSocket(Uri address) => id = GamewireOpen(address.AbsoluteUri);

        public bool Opened => GamewireOpened(id) != 0;

        public SocketEnd? End => GamewireEnd(id) switch
        {
            Lasting => null,
            Refused => new SocketEnd("the browser refused its address, as it does an http one on an https page"),
            int code => new SocketEnd(code),
        };

        public int Buffered => GamewireBuffered(id);

        public void Send(ArraySegment<byte> datagram) => GamewireSend(id, datagram.Array!, datagram.Offset, datagram.Count);

        public int Receive(byte[] buffer) => GamewireReceive(id, buffer, buffer.Length);

        public void Dispose() => GamewireClose(id);

        [DllImport("__Internal")]
        private static extern int GamewireOpen(string address);

        [DllImport("__Internal")]
        private static extern int GamewireOpened(int id);

        [DllImport("__Internal")]
        private static extern int GamewireEnd(int id);

        [DllImport("__Internal")]
        private static extern int GamewireBuffered(int id);

        [DllImport("__Internal")]
        private static extern void GamewireSend(int id, byte[] bytes, int offset, int count);

        // An array of bytes is passed as a pointer to its elements, so the page writes straight into it.
        [DllImport("__Internal")]
        private static extern int GamewireReceive(int id, byte[] buffer, int capacity);

        [DllImport("__Internal")]
        private static extern void GamewireClose(int id);
    }
}
#endif
