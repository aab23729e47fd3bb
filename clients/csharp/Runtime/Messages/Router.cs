#nullable enable
using System;
using System.Collections.Generic;
using static Gamewire.Transport.Settings;

namespace Gamewire.Messages
{
    /// <summary>A router's way out, and its clock.</summary>
    internal interface IOutlet
    {
        TimeSpan Now { get; }

        SendResult Send(int channel, ReadOnlySpan<byte> data);
    }

    /// <summary>
    /// Sends and handles the typed messages of one connection. It decodes what arrives on the schema's channels, and leaves
    /// every other event to the game. A message that cannot be handled is counted, logged at a bounded rate, and dropped.
    /// A router is for one thread at a time, and handlers and callbacks run inside its Poll. Sending and handling a
    /// message allocate nothing. A request does.
    /// </summary>
    public sealed partial class Router
    {
        private readonly IOutlet outlet;
        private readonly Connection? connection; // null in a scene, which polls for itself
        private readonly Dictionary<uint, Route> routes = new Dictionary<uint, Route>();
        private readonly uint channels; // a bit for each that the schema uses
        private readonly BitWriter writer = new BitWriter();
        private readonly BitReader reader = new BitReader();
        private readonly DropLog drops = new DropLog();
        private readonly Action<string> log;
        private readonly Action<MessageFault, MessageType?>? onDrop;
        private ConnectionEvent? owed; // a Closed that has yet to be yielded, since a request's callback threw

        /// <summary>Makes a router with no handlers, for a generated schema's Instance.</summary>
        /// <exception cref="ArgumentException">The config makes no sense.</exception>
        public Router(Connection connection, Schema schema, RouterConfig? config = null)
            : this(new Direct(connection ?? throw new ArgumentNullException(nameof(connection))), connection.Protocol, schema, config) =>
            this.connection = connection;

        internal Router(IOutlet outlet, string protocol, Schema schema, RouterConfig? config)
        {
            this.outlet = outlet;
            Version = (schema ?? throw new ArgumentNullException(nameof(schema))).VersionOf(protocol);
            foreach (MessageType type in schema.Types)
            {
                routes[type.Id] = new Route(type);
                if (type.Since <= Version) channels |= 1u << type.Channel;
            }
            config ??= new RouterConfig();
            defaultTimeout = ChooseTimeout(config.Timeout, TimeSpan.FromSeconds(10));
            maxPending = Choose(nameof(config.MaxPending), config.MaxPending, 256, 1, int.MaxValue);
            onDrop = config.OnDrop;
            log = config.Log ?? DefaultLog;
        }

        /// <summary>The version of the schema that the connection speaks. Give it to a writer of inputs or other values.</summary>
        public int Version { get; }

        /// <summary>When the message that is being handled reached the socket, by <see cref="Connection.Now"/>.</summary>
        public TimeSpan ReceivedAt { get; private set; }

        /// <summary>Returns a copy of the counts of dropped messages.</summary>
        public RouterStats Stats() => new RouterStats(drops, late);

        /// <summary>
        /// Subscribes to a type, until the result is disposed. Handlers run in the order that they came, and see requests
        /// before their server does. Every message is decoded into one value: copy what must outlive the call.
        /// </summary>
        /// <exception cref="ArgumentException">The schema lacks the type, or only a client may send it.</exception>
        public IDisposable Handle<T>(Action<T> handler) where T : IMessage
        {
            if (handler == null) throw new ArgumentNullException(nameof(handler));
            Route route = Inbound<T>();
            return route.Subscribe(_ => handler((T)route.Value));
        }

        /// <summary>Answers the server's requests of a type, until the result is disposed. The request is reused, as for Handle.</summary>
        /// <exception cref="ArgumentException">The schema lacks the type, or only a client may send it.</exception>
        /// <exception cref="InvalidOperationException">The type is served already.</exception>
        public IDisposable Serve<TRequest, TReply>(Action<TRequest, Reply<TReply>> server) where TRequest : IRequest<TReply> where TReply : IMessage
        {
            if (server == null) throw new ArgumentNullException(nameof(server));
            Route route = Inbound<TRequest>();
            return route.Serve(number => server((TRequest)route.Value, new Reply<TReply>(this, route.Type, number)));
        }

        /// <summary>Encodes a message and queues it on its channel. The caller keeps it.</summary>
        /// <exception cref="ArgumentException">It is a request, is not ours to send, or has a value that the schema does not allow.</exception>
        public SendResult Send(IMessage message)
        {
            MessageType type = Outbound(message);
            if (type.Reply != null) throw new ArgumentException($"{type} is a request; send it with Call");
            return Transmit(EnvelopeKind.Plain, 0, message);
        }

        /// <summary>
        /// Polls the connection, for a foreach. It dispatches each event, yields those that Dispatch leaves, and then calls
        /// Expire. If a handler or a callback throws, the next poll goes on from there.
        /// </summary>
        public Events Poll() => new Events(this, connection!.Poll());

    #if UNITY_5_3_OR_NEWER
        internal static void DefaultLog(string line) => UnityEngine.Debug.LogWarning(line);
    #else
        internal static void DefaultLog(string line) => Console.Error.WriteLine(line);
    #endif

        internal SendResult Transmit(EnvelopeKind kind, ulong number, IMessage message)
        {
            MessageType type = message.WireType;
            if (type.Since > Version) return SendResult.NotInSchema;
            new Envelope(kind, type.Id, number).Begin(writer);
            writer.Version = Version;
            message.Encode(writer);
            if (writer.Failed) throw new ArgumentException($"encoding {type}: {writer.Error}");
            return outlet.Send(type.Channel, writer.Bytes);
        }

        internal SendResult Refuse(int channel, uint id, ulong number, MessageFault cause, uint code = 0, string text = "")
        {
            new Envelope(EnvelopeKind.Failure, id, number).Begin(writer);
            Envelope.WriteFailure(writer, cause, code, text);
            return outlet.Send(channel, writer.Bytes);
        }

        private Route Inbound<T>()
        {
            foreach (Route route in routes.Values)
            {
                if (!(route.Value is T)) continue;
                Require(route.Type.Direction != MessageDirection.ToServer, $"{route.Type} never arrives here, since only a client may send it");
                return route;
            }
            throw new ArgumentException($"{typeof(T)} is not in the router's schema");
        }

        private MessageType Outbound(IMessage message)
        {
            MessageType type = (message ?? throw new ArgumentNullException(nameof(message))).WireType;
            if (!routes.TryGetValue(type.Id, out Route route) || route.Type != type) throw new ArgumentException($"{type} is not in the router's schema");
            if (type.Direction == MessageDirection.ToClient) throw new ArgumentException($"only the server may send {type}");
            return type;
        }

        private sealed class Direct : IOutlet
        {
            private readonly Connection connection;

            public Direct(Connection connection) => this.connection = connection;

            public TimeSpan Now => connection.Now;

            public SendResult Send(int channel, ReadOnlySpan<byte> data) => connection.Send(channel, data);
        }

        /// <summary>The events that one <see cref="Poll"/> leaves to the game. A foreach over them allocates nothing.</summary>
        public struct Events
        {
            private readonly Router router;
            private Connection.Events events;

            internal Events(Router router, Connection.Events events)
            {
                this.router = router;
                this.events = events;
                Current = default;
            }

            /// <summary>The event that <see cref="MoveNext"/> stopped at.</summary>
            public ConnectionEvent Current { get; private set; }

            /// <summary>Lets foreach walk the events.</summary>
            public Events GetEnumerator() => this;

            /// <summary>Dispatches events up to the next that is the game's, if there is one.</summary>
            public bool MoveNext()
            {
                if (router == null) return false;
                while (router.owed != null || events.MoveNext())
                {
                    Current = router.owed ?? events.Current;
                    if (Current.Kind == EventKind.Closed) router.owed = Current;
                    bool handled = router.Dispatch(Current);
                    router.owed = null;
                    if (!handled) return true;
                }
                router.Expire();
                return false;
            }
        }
    }
}
