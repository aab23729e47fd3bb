#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.Collections.Generic;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Gamewire.Transport
{
    /// <summary>A ClientWebSocket behind two bounded queues. It reads on the thread pool, and writes on the caller's thread when it can.</summary>
    internal sealed class NativeWebSocket : IMessageSocket
    {
        private const string SubProtocol = "gamewire";
        private const int MostQueued = 256; // datagrams, each way

        // How long a socket that was disposed of has for its last datagrams and the closing handshake.
        private static readonly TimeSpan CloseTimeout = TimeSpan.FromSeconds(1);

        private readonly ClientWebSocket socket = new ClientWebSocket();
        private readonly CancellationTokenSource cancel = new CancellationTokenSource();
        private readonly SemaphoreSlim room = new SemaphoreSlim(MostQueued); // in incoming
        private readonly Action notify;

        private readonly object gate = new object(); // around all below
        private readonly Queue<ArraySegment<byte>> incoming = new Queue<ArraySegment<byte>>(), outgoing = new Queue<ArraySegment<byte>>();
        private readonly Stack<byte[]> spare = new Stack<byte[]>();
        private SocketEnd? end;
        private bool opened, writing, closing;
        private int buffered;

        /// <summary>Calls notify, from any thread, when it has opened, received, ended or worked off a backlog.</summary>
        public NativeWebSocket(Uri address, Action notify)
        {
            this.notify = notify;
            Task.Run(() => Run(address)); // even the start of a connect can block, to look for a proxy
        }

        public bool Opened
        {
            get { lock (gate) return opened; }
        }

        public SocketEnd? End
        {
            get { lock (gate) return incoming.Count == 0 ? end : null; }
        }

        public int Buffered
        {
            get { lock (gate) return buffered; }
        }

        public void Send(ArraySegment<byte> datagram)
        {
            lock (gate)
            {
                if (!opened || closing || outgoing.Count == MostQueued) return;
                byte[] copy = TakeBuffer();
                datagram.CopyTo(copy);
                outgoing.Enqueue(new ArraySegment<byte>(copy, 0, datagram.Count));
                buffered += datagram.Count;
                if (writing) return;
                writing = true;
            }
            _ = Write();
        }

        public int Receive(byte[] buffer)
        {
            ArraySegment<byte> message;
            lock (gate)
            {
                if (!incoming.TryDequeue(out message)) return -1;
                message.CopyTo(buffer);
                spare.Push(message.Array!);
            }
            room.Release();
            return message.Count;
        }

        public void Dispose()
        {
            lock (gate)
            {
                if (closing) return;
                closing = true;
                cancel.CancelAfter(opened ? CloseTimeout : TimeSpan.Zero);
                if (writing || !opened) return;
                writing = true;
            }
            _ = Write();
        }

        private byte[] TakeBuffer() => spare.Count > 0 ? spare.Pop() : new byte[Datagram.MaxSize + 1];

        private async Task Run(Uri address)
        {
            SocketEnd how;
            try
            {
                socket.Options.AddSubProtocol(SubProtocol);
                socket.Options.KeepAliveInterval = TimeSpan.Zero; // the connection has its own
                // .NET would follow http_proxy even to this machine, where a scene's client checks no key.
                if (Destination.NamesLoopback(address.DnsSafeHost)) socket.Options.Proxy = null;
                await socket.ConnectAsync(address, cancel.Token).ConfigureAwait(false);
                if (socket.SubProtocol != SubProtocol) throw new WebSocketException("it is a WebSocket, but not a Gamewire server's");
                lock (gate) opened = true;
                notify();
                using (cancel.Token.Register(socket.Abort)) how = await Read().ConfigureAwait(false);
            }
            catch (Exception e) // each runtime has its own kinds, for names, TLS and proxies
            {
                how = new SocketEnd(e.GetBaseException().Message);
            }
            lock (gate) end = how;
            socket.Dispose();
            notify();
        }

        private async Task<SocketEnd> Read()
        {
            while (true)
            {
                await room.WaitAsync(cancel.Token).ConfigureAwait(false);
                byte[] buffer;
                lock (gate) buffer = TakeBuffer();
                int size = 0;
                for (bool whole = false; !whole;)
                {
                    var rest = new ArraySegment<byte>(buffer, size, buffer.Length - size);
                    WebSocketReceiveResult piece = await socket.ReceiveAsync(rest, CancellationToken.None).ConfigureAwait(false);
                    size += piece.Count;
                    whole = piece.EndOfMessage;
                    if (piece.MessageType == WebSocketMessageType.Close) return new SocketEnd((int)(piece.CloseStatus ?? WebSocketCloseStatus.Empty));
                    if (piece.MessageType == WebSocketMessageType.Text || size > Datagram.MaxSize) return new SocketEnd("it brought a message that is no datagram");
                }
                lock (gate) incoming.Enqueue(new ArraySegment<byte>(buffer, 0, size));
                notify();
            }
        }

        // Only one runs at a time. After a close or an error, writing stays set so that no other starts.
        private async Task Write()
        {
            try
            {
                bool last;
                for (bool waited = false; NextToWrite(out ArraySegment<byte> datagram, out last);)
                {
                    Task sending = socket.SendAsync(datagram, WebSocketMessageType.Binary, true, CancellationToken.None);
                    waited |= !sending.IsCompleted;
                    await sending.ConfigureAwait(false);
                    lock (gate)
                    {
                        buffered -= datagram.Count;
                        spare.Push(datagram.Array!);
                    }
                    if (waited) notify();
                }
                if (last) await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", CancellationToken.None).ConfigureAwait(false);
            }
            catch (Exception)
            {
                cancel.CancelAfter(CloseTimeout); // the reader has until then to find the server's close code
            }
        }

        private bool NextToWrite(out ArraySegment<byte> datagram, out bool last)
        {
            lock (gate)
            {
                last = closing;
                if (outgoing.TryDequeue(out datagram)) return true;
                writing = closing;
                return false;
            }
        }
    }
}
#endif
