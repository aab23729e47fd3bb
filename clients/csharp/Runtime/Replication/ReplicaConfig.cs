#nullable enable
using System.Collections.Generic;

namespace Gamewire.Replication
{
    /// <summary>Describes a world, as the server's replicate.Config does. A <see cref="Replica"/> copies what it needs.</summary>
    public sealed class ReplicaConfig
    {
        /// <summary>The generated schema's Kinds, or else each entity's WireEntity in the server's order.</summary>
        public IReadOnlyList<EntityType>? Kinds { get; set; }

        /// <summary>Takes the place of Kinds in a world of one kind whose layout is known only at run time. With neither, only ids are replicated.</summary>
        public IReadOnlyList<EntityField>? Fields { get; set; }

        /// <summary>How many states of an entity we keep as baselines, at most 1,024. It must equal the server's. Zero means 64.</summary>
        public int History { get; set; }

        /// <summary>The most entities in our view, at most 1,048,576. A server can make us hold History+2 states of each. Zero means 4,096.</summary>
        public int MaxEntities { get; set; }

        /// <summary>Bounds the lists that a server can make us hold, in all states of all entities, at 8 bytes a code. Zero means 64 MiB.</summary>
        public int MaxListBytes { get; set; }

        /// <summary>The router's Version, if we connected with the protocol of an older one. Newer fields then read as their defaults. Zero means the newest.</summary>
        public int Version { get; set; }
    }

    /// <summary>The outcome of <see cref="Replica.Decode"/>. With any but Taken, the entities are as they were.</summary>
    public enum DecodeResult
    {
        /// <summary>The message was applied.</summary>
        Taken = 0,
        /// <summary>
        /// It is no newer than one that was taken. That is harmless if the server's acks come from <see cref="Replica.Tag"/>. If they are
        /// delivery receipts, do not ignore it: it never occurs on a sequenced channel, and on another the server will rely on this message.
        /// </summary>
        Stale = 1,
        /// <summary>The server differs in its kinds, fields, History or version of the format.</summary>
        Layout = 2,
        /// <summary>It has more than MaxEntities.</summary>
        TooManyEntities = 3,
        /// <summary>It breaks the format, or builds on a message that was not decoded.</summary>
        Malformed = 4,
        /// <summary>Its lists would exceed MaxListBytes.</summary>
        TooLarge = 5,
    }
}
