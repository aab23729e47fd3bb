#nullable enable
using System;
using System.IO;
using Gamewire.Messages;
using Gamewire.Scenes.Internal;
using Gamewire.Timeline;

namespace Gamewire.Scenes
{
    /// <summary>How a client stands with its server.</summary>
    public enum SceneState
    {
        /// <summary>It has yet to be in a scene.</summary>
        Connecting = 0,
        /// <summary>It is in a scene.</summary>
        Playing = 1,
        /// <summary>Its connection is lost, and it is dialling again.</summary>
        Away = 2,
        /// <summary>It has ended for good.</summary>
        Closed = 3,
    }

    /// <summary>
    /// One player's side of a game, in whichever scene the server has put it. It is for one thread at a time, on which
    /// <see cref="Update"/> calls all of the game's handlers. A steady frame allocates nothing.
    /// </summary>
    public sealed partial class SceneClient : IDisposable
    {
        private readonly ILink link;
        private readonly Faults faults;
        private readonly Totals totals = new Totals();
        private readonly Clock clock = new Clock();
        private readonly BitWriter packet = new BitWriter();
        private int epoch = Epoch.First; // of the connection
        private Visit? visit; // that snapshots belong to; null before the first welcome, and while away
        private Visit? drawn; // that is shown, which after a drop-out is the last until the next has a snapshot
        private string? seatFile;
        private bool pinging, updating, released;

        private SceneClient(Schema schema, string protocol, Action<string>? log, Func<EntityType[], ILink> open)
        {
            Schema = schema;
            faults = new Faults(log ?? Router.DefaultLog);
            router = new Router(new Outlet(this), protocol, schema, new RouterConfig { Log = log });
            kinds = new SceneKind[schema.Kinds.Count];
            for (int i = 0; i < kinds.Length; i++) kinds[i] = new SceneKind(i, schema.Kinds[i]);
            controls = new Controls(kinds.Length, faults);
            link = open(Array.ConvertAll(kinds, k => k.Marked));
        }

        /// <summary>The player has entered the scene of this name. The last one's entities have left.</summary>
        public event Action<string>? RoomEntered;

        /// <summary>The connection is lost, and the client is dialling again. The scene stands still.</summary>
        public event Action<CloseReason>? Away;

        /// <summary>
        /// The player has its seat again. Every entity then leaves and spawns anew, within one frame. If the player is in
        /// another scene by then, RoomEntered comes instead.
        /// </summary>
        public event Action? Back;

        /// <summary>The client has ended for good, other than by <see cref="Close"/>.</summary>
        public event Action<CloseReason>? Ended;

        /// <summary>The frame's entities have been worked out, and its messages are about to be handled.</summary>
        public event Action? Drawn;

        /// <summary>The game's schema.</summary>
        public Schema Schema { get; }

        /// <summary>How the client stands.</summary>
        public SceneState State => Reason != null ? SceneState.Closed : visit != null ? SceneState.Playing : lostBy != null ? SceneState.Away : SceneState.Connecting;

        /// <summary>Why it ended, or null while it lives.</summary>
        public CloseReason? Reason { get; private set; }

        /// <summary>The name of the scene that the player is in, or was in when it went away.</summary>
        public string Room => (visit ?? drawn)?.Welcome.Name ?? "";

        /// <summary>The time between the scene's ticks when it is not overloaded, or zero unless the client is playing.</summary>
        public TimeSpan Period => Nanos.ToTimeSpan(visit?.Welcome.Period ?? 0);

        /// <summary>How many times slower than usual the scene runs, which is 1 unless its server is overloaded.</summary>
        public double Dilation => visit?.Dilation ?? 1;

        /// <summary>The server's tick that is being drawn, with its fraction.</summary>
        public double Moment => drawn?.Moment ?? 0;

        /// <summary>The client's totals.</summary>
        public SceneStats Stats => totals.Stats;

        /// <summary>The figures of the latest connection, such as its round trip.</summary>
        public ConnectionStats ConnectionStats => link.Stats;

        /// <summary>Starts to connect to "host:port" or to an http or https URL, and returns at once. Register handlers, and then call <see cref="Update"/> each frame.</summary>
        /// <exception cref="ArgumentException">The address or the options make no sense.</exception>
        /// <exception cref="IOException">The seat file cannot be read or written.</exception>
        public static SceneClient Connect(string address, Schema schema, SceneOptions? options = null) => Connect(
            address ?? throw new ArgumentNullException(nameof(address)),
            schema ?? throw new ArgumentNullException(nameof(schema)),
            options ?? new SceneOptions(),
            (config, connect) => new SocketLink(() => Connection.Connect(address, config, connect)));

        /// <summary>
        /// Is one frame. It takes what has arrived, makes and sends the inputs that are due, works out what to draw, and calls
        /// the handlers of what happens. It returns false once the client has ended for good, and <see cref="Reason"/> says why;
        /// and while a demo is at its end. If the game's code throws, the frame is finished first, and the exception then comes from here.
        /// </summary>
        public bool Update()
        {
            if (updating) throw new InvalidOperationException("a handler may not call Update");
            if (Reason != null) return false;
            updating = true;
            try
            {
                if (Playback != null) RunDemoFrame(Playback, (Reel)link);
                else RunFrame();
            }
            finally
            {
                updating = false;
            }
            faults.Throw();
            return Reason == null && Playback?.AtEnd != true;
        }

        /// <summary>
        /// Gives the tick that the server has reached just now, for a countdown. The first call starts four pings a second, and
        /// it returns false until one is answered.
        /// </summary>
        public bool TryGetServerTick(out double tick)
        {
            pinging = true;
            tick = Playback != null ? Moment : clock.Tick(link.Now);
            return Playback != null ? drawn != null : clock.Synced;
        }

        /// <inheritdoc cref="Connection.Rebind"/>
        public void Rebind() => link.Rebind();

        /// <summary>
        /// Gives up the player's seat, and fails its requests. It does not wait: the connection's thread tells the server, and
        /// then ends. What was last drawn stays as it is.
        /// </summary>
        public void Close()
        {
            if (released) return;
            released = true;
            link.Close();
            if (Reason == null) Stop(new CloseReason(CloseCause.Shutdown));
            if (File.Exists(seatFile)) File.Delete(seatFile!);
            if (!updating) faults.Throw();
        }

        /// <summary>Is Close for a process that is about to exit. It tells the server once, and lets the thread and the socket go now.</summary>
        public void Dispose()
        {
            try
            {
                Close();
            }
            finally
            {
                link.Dispose();
            }
        }

        internal static SceneClient Connect(string address, Schema schema, SceneOptions options, Func<ConnectionConfig, ConnectOptions, ILink> open)
        {
            ConnectionConfig config = options.ConfigFor(schema);
            return new SceneClient(schema, config.Protocol, options.Log, _ => open(config, options.OptionsFor(address))) { seatFile = options.SeatFile };
        }

        private void RunFrame()
        {
            link.Poll();
            while (Reason == null && link.Next(out ConnectionEvent e)) Handle(e);
            TimeSpan now = link.Now;
            Redial(now);
            // The player chose these by what the last frame showed.
            if (visit != null && visit == drawn) SendTick(visit, now);
            if (drawn != null)
            {
                drawn.Draw(now, link.Stats.Rtt, Interpolation);
                faults.Call(Drawn);
            }
            if (visit == drawn) Deliver(all: false);
            router.Expire();
            link.Flush();
        }

        // These are repeated, so a full queue does no harm, and a connection that has ended says so when it is polled.
        private void SendTick(Visit current, TimeSpan now)
        {
            if (current.MakeInputs(now))
            {
                packet.Reset();
                packet.WriteBits((ulong)epoch, 8);
                current.AppendInputs(packet);
                link.Send(Channel.Tick, packet.Bytes);
            }
            packet.Reset();
            if (pinging && clock.Ping(packet, now)) link.Send(Channel.Clock, packet.Bytes);
        }

        private SendResult SendFrame(FrameKind kind, int channel, ReadOnlySpan<byte> body)
        {
            packet.Reset();
            packet.WriteBits((ulong)epoch, Epoch.Bits);
            packet.WriteBits((ulong)kind, 8 - Epoch.Bits);
            packet.WriteRaw(body, 8 * body.Length);
            return link.Send(Channel.Control + channel, packet.Bytes);
        }

        private void End(CloseReason reason)
        {
            if (Reason != null) return;
            Stop(reason);
            faults.Call(Ended, reason);
        }

        private void Stop(CloseReason reason)
        {
            Reason = reason;
            visit = null;
            router.FailPending(new RequestError(MessageFault.Closed, reason: reason));
        }
    }
}
