#nullable enable
using System;
using System.Net;
using Gamewire.Transport;

namespace Gamewire
{
    /// <summary>
    /// An encrypted connection to a Gamewire server, with its own socket and background thread. Acks, resends and
    /// keep-alives go on while the game does not poll, so a connection lasts until it is closed, disposed or collected.
    /// Any thread may call its methods, and none waits for the network; but only one thread at a time may poll.
    /// In a WebGL build there is no thread, and the page does that work within and between frames.
    /// </summary>
    public sealed class Connection : IDisposable
    {
        private readonly Session session; // also the lock around itself

        private Connection(string address, ConnectionConfig config, ConnectOptions options, Func<Session, Dialer, Destination, Driver> drive)
        {
            config = config.Resolve();
            Protocol = config.Protocol;
            options.CheckSizes();
            var dialer = new Dialer(config, options.ParseKey(), options);
            session = new Session(config);
            Driver = drive(session, dialer, Destination.Parse(address, options.WebAddress));
        }

        /// <summary>Nobody can poll any more, so this closes in good order, and frees the thread and the server's seat.</summary>
        ~Connection()
        {
            if (Driver == null) return; // the settings were refused
            lock (session) session.Close(new CloseReason(CloseCause.Shutdown), Driver.Now);
        }

        internal Driver Driver { get; }

        /// <summary>
        /// Starts a connection to "host:port" or "[IPv6]:port", or by WebSocket alone to an http or https URL, and returns
        /// at once. A Connected or Closed event follows. Messages may be sent in the meantime, and are queued.
        /// </summary>
        /// <exception cref="ArgumentException">The address, the config or the options make no sense.</exception>
        public static Connection Connect(string address, ConnectionConfig config, ConnectOptions options) =>
        #if UNITY_WEBGL && !UNITY_EDITOR
            Connect(address, config, options, BrowserDriver.Create);
        #else
            Connect(address, config, options, ThreadDriver.Create);
        #endif

        internal static Connection Connect(string address, ConnectionConfig config, ConnectOptions options, Func<Session, Dialer, Destination, Driver> drive)
        {
            var connection = new Connection(
                address ?? throw new ArgumentNullException(nameof(address)),
                config ?? throw new ArgumentNullException(nameof(config)),
                options ?? throw new ArgumentNullException(nameof(options)),
                drive);
            connection.Driver.Start();
            return connection;
        }

        /// <summary>The <see cref="ConnectionConfig.Protocol"/> that it was made with.</summary>
        public string Protocol { get; }

        /// <summary>The time since <see cref="Connect(string, ConnectionConfig, ConnectOptions)"/>, on a clock that never steps.</summary>
        public TimeSpan Now => new TimeSpan(Driver.Now);

        /// <summary>The UDP address in use. It is null until one has answered, and while on a WebSocket.</summary>
        public IPEndPoint? RemoteEndPoint => Driver.Remote;

        /// <summary>The connection's figures.</summary>
        public ConnectionStats Stats
        {
            get { lock (session) return session.Stats(Driver.Now); }
        }

        /// <summary>How many more bytes of messages the path can take this tick. It is advice: more may be sent, and will wait.</summary>
        public int Budget
        {
            get { lock (session) return session.Budget; }
        }

        /// <summary>
        /// The largest message that fits one datagram just now, or zero until Connected. It follows the path.
        /// An unreliable message above it is lost if any fragment is.
        /// </summary>
        public int FragmentSize
        {
            get { lock (session) return session.FragmentSize; }
        }

        /// <summary>
        /// Yields the events that were queued when it was called, in order, for a foreach. After a break the rest
        /// stay queued. It takes back the data of the events that it yielded before.
        /// </summary>
        public Events Poll()
        {
            Driver.Pump();
            lock (session) return new Events(session, session.BeginPoll());
        }

        /// <summary>Queues a copy of data for the next <see cref="Flush"/>. What is left unflushed for 100 ms is sent anyway.</summary>
        public SendResult Send(int channel, ReadOnlySpan<byte> data)
        {
            lock (session) return session.Send(channel, data, null, Driver.Now);
        }

        /// <summary>Like <see cref="Send"/>, and promises one Delivered or Lost event with this tag, before Closed.</summary>
        public SendResult SendTracked(int channel, ReadOnlySpan<byte> data, ulong tag)
        {
            lock (session) return session.Send(channel, data, tag, Driver.Now);
        }

        /// <summary>
        /// Like <see cref="SendTracked"/> without the copy, on a reliable channel. The caller must not change data
        /// until the receipt comes. The transfer is null unless the message was queued.
        /// </summary>
        public SendResult SendShared(int channel, ArraySegment<byte> data, ulong tag, out Transfer? transfer)
        {
            var made = new Transfer(session, data.Count);
            SendResult result;
            lock (session) result = session.SendShared(channel, data, tag, made, Driver.Now);
            transfer = result == SendResult.Queued ? made : null;
            return result;
        }

        /// <summary>Sends what is queued, on the caller's thread. What congestion control holds back follows in the background.</summary>
        public void Flush()
        {
            lock (session) session.Flush();
            Driver.Pump();
            Driver.Transmit();
        }

        /// <summary>The largest message that a channel takes, or zero if it takes none. Once connected, this allows for the server's limit.</summary>
        public int MaxMessage(int channel)
        {
            lock (session) return session.Channels.Sender(channel)?.MaxMessage ?? 0;
        }

        /// <summary>How much has arrived of the oldest unfinished message on a reliable channel. Both are zero if there is none.</summary>
        public (int Done, int Size) Receiving(int channel)
        {
            lock (session) return session.Channels.Receiving(channel);
        }

        /// <summary>Replaces <see cref="ConnectionConfig.Timeout"/> on this side. A shorter one counts from now at the earliest.</summary>
        /// <exception cref="ArgumentException">It is neither zero nor from 100 ms to a day.</exception>
        public void SetTimeout(TimeSpan timeout)
        {
            lock (session) session.SetTimeout(ConnectionConfig.ResolveTimeout(timeout).Ticks, Driver.Now);
        }

        /// <summary>Moves to a new socket, as when a phone changes network. Nothing reliable is lost. Before Connected it does nothing.</summary>
        public void Rebind() => Driver.Rebind();

        /// <summary>
        /// Ends the connection once the reliable messages sent so far have arrived, and then gives the server the code
        /// and the reason, cut to 255 bytes. Events go on until Closed. Only the first call counts.
        /// </summary>
        public void Close(uint code = 0, string reason = "")
        {
            lock (session) session.Close(Farewell.OfGame(code, reason), Driver.Now);
            Driver.Transmit();
        }

        /// <summary>Like <see cref="Close"/> without the wait: it drops what is queued, and Closed is ready at once.</summary>
        public void Abort(uint code = 0, string reason = "")
        {
            lock (session) session.Abort(Farewell.OfGame(code, reason), Driver.Now);
            Driver.Transmit();
        }

        /// <summary>
        /// Sends what it can without waiting, tells the server once, and lets the thread and the socket go.
        /// Polling afterwards still yields the last events. After Closed they go by themselves, within three seconds.
        /// </summary>
        public void Dispose()
        {
            Flush();
            Driver.Stop();
            GC.SuppressFinalize(this);
        }

        /// <summary>The events of one <see cref="Poll"/>. A foreach over them allocates nothing.</summary>
        public struct Events
        {
            private readonly Session? session;
            private int left;

            internal Events(Session session, int count)
            {
                this.session = session;
                left = count;
                Current = default;
            }

            /// <summary>The event that <see cref="MoveNext"/> took.</summary>
            public ConnectionEvent Current { get; private set; }

            /// <summary>Lets foreach walk the events.</summary>
            public Events GetEnumerator() => this;

            /// <summary>Takes the next event, if there is one.</summary>
            public bool MoveNext()
            {
                if (left == 0) return false;
                left--;
                lock (session!)
                {
                    if (session.Inbox.Count == 0) return false;
                    Current = session.TakeEvent();
                }
                return true;
            }
        }
    }
}
