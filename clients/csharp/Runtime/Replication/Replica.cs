#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire.Replication
{
    /// <summary>
    /// The client's copy of its view of the server's replicate.World. No message makes it throw, and it makes garbage only
    /// while it grows. A replica is for one thread at a time. It keeps no message that it is given, and what it returns is
    /// its own: do not change that, or use it after the next Decode.
    /// </summary>
    public sealed class Replica
    {
        private readonly Layout layout;
        private readonly List<Slot?> slots = new List<Slot?>();
        private readonly Dictionary<ulong, Slot> byId = new Dictionary<ulong, Slot>();
        private readonly VersionPool pool;
        private readonly Decoder decoder;
        private readonly WireList<ulong> codes = new WireList<ulong>(), moreCodes = new WireList<ulong>(); // scratch
        private EntityChange[] changes = new EntityChange[64];
        private int changeCount;
        private ulong position; // of the last message
        private bool gapless; // the tick's messages so far have left nothing out
        private DecodeResult result;

        /// <summary>Makes an empty replica at tick 0.</summary>
        /// <exception cref="ArgumentException">The config makes no sense.</exception>
        public Replica(ReplicaConfig config)
        {
            layout = new Layout(config ?? throw new ArgumentNullException(nameof(config)));
            pool = new VersionPool(layout);
            decoder = new Decoder(layout, slots, pool);
        }

        /// <summary>The server's tick of the last message, or 0 before the first.</summary>
        public ulong Tick => position >> Header.PartBits;

        /// <summary>A number below 2^48 that stands for the last message. Over a transport without receipts, send it to the server after each Decode.</summary>
        public ulong Tag { get; private set; }

        /// <summary>Whether this is exactly our view at Tick: all of that tick's messages have come, and they left nothing out.</summary>
        public bool Complete { get; private set; }

        /// <summary>The number of entities.</summary>
        public int Count => byId.Count;

        /// <summary>What the last Decode did. When an id is used again, its Left comes before its Spawned.</summary>
        public ArraySegment<EntityChange> Changes => new ArraySegment<EntityChange>(changes, 0, changeCount);

        /// <summary>The entities, for a foreach, in an order that depends only on the messages.</summary>
        public Entities All => new Entities(slots);

        /// <summary>Why the last Decode refused its message, or null if it did not.</summary>
        public string? Error => result switch
        {
            DecodeResult.Taken => null,
            DecodeResult.Stale => "the message is stale; use a sequenced channel, or else acknowledge with Replica.Tag and not with delivery receipts",
            DecodeResult.Layout => "the server's layout differs; generate both sides from one schema, and give them the same Fields, Kinds and History",
            DecodeResult.TooManyEntities => $"too many entities; raise MaxEntities from {layout.MaxEntities} on both sides, or show the client fewer",
            DecodeResult.TooLarge => $"{PatchReader.TooLarge}; raise MaxListBytes from {layout.MaxListBytes}, or show the client less",
            _ => $"the message is malformed: {decoder.Fault}",
        };

        /// <summary>Applies a message. Give it every one that arrives, since the server builds on those that were delivered.</summary>
        public DecodeResult Decode(ArraySegment<byte> message)
        {
            changeCount = 0;
            result = decoder.Read(message, position);
            if (result != DecodeResult.Taken) return result;
            Header h = decoder.Header;
            if (!h.Follows(position)) return result; // it builds on a message that was lost, and the server will notice
            foreach (Edit edit in decoder.Edits)
            {
                decoder.Parcels.DropAll(edit.Slot, Math.Max(edit.Count, 1));
                if (edit.Version == null) ApplyRun(edit, h.Tick);
                else ApplyRecord(edit, edit.Version);
            }
            gapless = !decoder.Gaps && (h.Part == 0 || (gapless && h.Position == position + 1));
            Complete = gapless && decoder.Ended;
            position = h.Position;
            Tag = h.TagOf(message);
            return result;
        }

        /// <summary>Gives an entity, and reports whether we have it.</summary>
        public bool State(ulong id, out EntityState state)
        {
            bool known = byId.TryGetValue(id, out Slot? slot);
            state = known ? slot!.State : default;
            return known;
        }

        /// <summary>Sets a generated entity to the state of an id. It returns false, and leaves it alone, if we have none of its kind with that id.</summary>
        public bool Get(ulong id, IEntity entity)
        {
            if (!byId.TryGetValue(id, out Slot? slot) || slot.Last.Kind.Type != entity.WireEntity) return false;
            entity.SetCodes(slot.Codes, 0);
            return true;
        }

        /// <summary>Returns a reference to the entity that has an id now. It is zero if we have no such T, or if no Ref in the schema refers to a T.</summary>
        public Ref<T> RefTo<T>(ulong id) =>
            byId.TryGetValue(id, out Slot? slot) && slot.Life != 0 && slot.Last.Kind.Is<T>() ? new Ref<T>(id, slot.Life) : default;

        /// <summary>Gives the id of the entity that a reference refers to, and reports whether we have that very entity.</summary>
        public bool Resolve<T>(Ref<T> reference, out ulong id)
        {
            bool found = !reference.IsZero && RefTo<T>(reference.Id) == reference;
            id = found ? reference.Id : 0;
            return found;
        }

        private void ApplyRun(in Edit edit, ulong tick)
        {
            for (int i = edit.Slot; i < Math.Min(edit.Slot + edit.Count, slots.Count); i++)
            {
                if (!(slots[i] is Slot slot)) continue;
                slot.Tick = tick;
                if (edit.Op == Op.Leave) Empty(slot);
            }
        }

        private void ApplyRecord(in Edit edit, Version v)
        {
            while (slots.Count <= edit.Slot) slots.Add(null);
            Slot slot = slots[edit.Slot] ??= new Slot(v, layout.MostFields);
            // A spawn is repeated until it is acknowledged, so one that matches is not a new entity.
            if (edit.Op == Op.Spawn && (edit.Born != slot.Born || !v.SameEntity(slot.Last)))
            {
                Empty(slot);
                slot.Born = edit.Born;
            }
            if (!slot.Present)
            {
                if (byId.TryGetValue(v.Id, out Slot? twin)) Empty(twin); // the news of that slot was lost
                (slot.Present, byId[v.Id]) = (true, slot);
                Report(EntityEvent.Spawned, v);
            }
            else if (!v.SameState(slot.Last)) Report(EntityEvent.Changed, v);

            if (slot.Last != v) slot.Append(v, edit.Baseline, layout.History, pool);
            slot.Tick = v.Tick;
            slot.Show(v.Kind.CodesOf(v, codes, moreCodes));
        }

        private void Empty(Slot slot)
        {
            if (!slot.Present) return;
            slot.Present = false;
            byId.Remove(slot.Last.Id);
            Report(EntityEvent.Left, slot.Last);
        }

        private void Report(EntityEvent what, Version v)
        {
            if (changeCount == changes.Length) Array.Resize(ref changes, 2 * changeCount);
            changes[changeCount++] = new EntityChange(what, v.Id, v.Kind.Listed);
        }

        /// <summary>A replica's entities. A foreach over them allocates nothing.</summary>
        public struct Entities
        {
            private readonly List<Slot?> slots;
            private int index;

            internal Entities(List<Slot?> slots) => (this.slots, index) = (slots, -1);

            /// <summary>The entity that <see cref="MoveNext"/> stopped at.</summary>
            public EntityState Current => slots[index]!.State;

            /// <summary>Lets foreach walk the entities.</summary>
            public Entities GetEnumerator() => this;

            /// <summary>Moves to the next entity, if there is one.</summary>
            public bool MoveNext()
            {
                while (++index < slots.Count && slots[index]?.Present != true) { }
                return index < slots.Count;
            }
        }
    }
}
