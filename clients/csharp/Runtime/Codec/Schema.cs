#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire
{
    /// <summary>The messages of one build of a game. It never changes, so any thread may use it.</summary>
    public sealed class Schema
    {
        private readonly Dictionary<uint, MessageType> byId = new Dictionary<uint, MessageType>();
        private readonly ulong[] older; // the fingerprint of each earlier version, from 1

        /// <summary>Is called by generated code.</summary>
        /// <exception cref="ArgumentException">Two types share an id.</exception>
        public Schema(ulong fingerprint, params MessageType[] types) : this(fingerprint, Array.Empty<ulong>(), types)
        {
        }

        /// <summary>Is called by generated code, with the fingerprint of each version before the newest.</summary>
        /// <exception cref="ArgumentException">Two types share an id.</exception>
        public Schema(ulong fingerprint, ulong[] older, params MessageType[] types)
        {
            this.older = (ulong[])older.Clone();
            (Fingerprint, Types) = (fingerprint, new List<MessageType>(types).AsReadOnly());
            foreach (MessageType type in types)
            {
                if (!byId.TryAdd(type.Id, type)) throw new ArgumentException($"{type} has the id of {byId[type.Id]}");
            }
        }

        /// <summary>The highest N that the schema marks with since=N, or 1.</summary>
        public int Version => older.Length + 1;

        /// <summary>Is called by generated code.</summary>
        public Schema WithKinds(params EntityType[] kinds)
        {
            Kinds = Array.AsReadOnly(kinds);
            return this;
        }

        /// <summary>Is called by generated code.</summary>
        public Schema WithInputs(params Type[] inputs)
        {
            Inputs = Array.AsReadOnly(inputs);
            return this;
        }

        /// <summary>Its entities, for ReplicaConfig.Kinds, in the order that the server's schema has.</summary>
        public IReadOnlyList<EntityType> Kinds { get; private set; } = Array.Empty<EntityType>();

        /// <summary>The classes of its inputs, in the order that the server's schema has.</summary>
        public IReadOnlyList<Type> Inputs { get; private set; } = Array.Empty<Type>();

        /// <summary>A hash of all in the schema that matters on the wire.</summary>
        public ulong Fingerprint { get; }

        /// <summary>The types of its messages.</summary>
        public IReadOnlyList<MessageType> Types { get; }

        /// <summary>
        /// Returns the protocol to connect with: the game's name, "#" and the fingerprint. A server that was built
        /// from another schema then refuses the client by name.
        /// </summary>
        public string Protocol(string game) => $"{game}#{Fingerprint:x16}";

        /// <summary>Returns the protocol of each version, from 1. With an older one, a client plays on a server of that version.</summary>
        public string[] Protocols(string game)
        {
            var protocols = new string[Version];
            for (int i = 0; i < older.Length; i++) protocols[i] = $"{game}#{older[i]:x16}";
            protocols[older.Length] = Protocol(game);
            return protocols;
        }

        /// <summary>Returns the version that a protocol names: the newest, unless it has the fingerprint of an older.</summary>
        public int VersionOf(string protocol)
        {
            int index = Array.FindIndex(Protocols(""), suffix => protocol.EndsWith(suffix, StringComparison.Ordinal));
            return index < 0 ? Version : index + 1;
        }

        /// <summary>Returns the type with an id, or null.</summary>
        public MessageType? Find(uint id) => byId.TryGetValue(id, out MessageType type) ? type : null;
    }
}
