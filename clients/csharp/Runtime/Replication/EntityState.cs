#nullable enable
using System;

namespace Gamewire.Replication
{
    /// <summary>One entity as the client has it.</summary>
    public readonly struct EntityState
    {
        internal EntityState(ulong id, int kind, ulong tick, bool owned, ArraySegment<ulong> codes) =>
            (Id, Kind, Tick, Owned, Codes) = (id, kind, tick, owned, codes);

        /// <summary>The server's id for it.</summary>
        public ulong Id { get; }

        /// <summary>Its index in <see cref="ReplicaConfig.Kinds"/>, or else 0.</summary>
        public int Kind { get; }

        /// <summary>
        /// The newest tick at which it is known to have had this state. That advances while the entity rests, and falls
        /// behind the replica's when the entity was left out for the budget or its message was lost.
        /// </summary>
        public ulong Tick { get; }

        /// <summary>Whether it has private fields, and they are known.</summary>
        public bool Owned { get; }

        /// <summary>One for each field, and after a list's its items. They are the replica's, and valid until it next decodes.</summary>
        public ArraySegment<ulong> Codes { get; }
    }

    /// <summary>Something that happens to an entity in the client's view.</summary>
    public enum EntityEvent
    {
        /// <summary>It has come into view.</summary>
        Spawned = 1,
        /// <summary>Its state differs from the last.</summary>
        Changed = 2,
        /// <summary>It was removed, or is no longer seen: a client is not told which.</summary>
        Left = 3,
    }

    /// <summary>An event and its entity.</summary>
    public readonly struct EntityChange
    {
        internal EntityChange(EntityEvent what, ulong id, int kind) => (Event, Id, Kind) = (what, id, kind);

        /// <summary>What happened.</summary>
        public EntityEvent Event { get; }

        /// <inheritdoc cref="EntityState.Id"/>
        public ulong Id { get; }

        /// <inheritdoc cref="EntityState.Kind"/>
        public int Kind { get; }
    }
}
