#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using Gamewire.Scenes.Internal;

namespace Gamewire.Scenes
{
    // What to draw.
    public sealed partial class SceneClient
    {
        /// <summary>Bounds a chain of parents, which also ends one that runs in a circle.</summary>
        private const int MaxDepth = 8;

        private readonly SceneKind[] kinds;

        /// <summary>Whether to draw between snapshots, as at first. If not, each frame shows the newest, which is jerky but earlier, as suits a bot.</summary>
        public bool Interpolation { get; set; } = true;

        /// <summary>
        /// Gives each entity of a kind as it is to be drawn in this frame, oldest first: those that the player controls predicted,
        /// and the others interpolated. They are the client's own. Do not change them, or keep them past the next Update.
        /// </summary>
        /// <exception cref="ArgumentException">T is not an entity of the schema.</exception>
        public Entities<T> Shown<T>() where T : class, IEntity
        {
            int kind = KindOf(typeof(T)).Index;
            return new Entities<T>(drawn?.ByKind[kind]);
        }

        /// <summary>Returns an entity as <see cref="Shown{T}"/> would, or null if no T with that id is shown. T may be IEntity.</summary>
        public T? Get<T>(ulong id) where T : class => drawn?.ValueOf(id) as T;

        /// <summary>Returns a reference to an entity, for an input or a message. It is zero if the server has no T with that id in our view.</summary>
        public Ref<T> RefTo<T>(ulong id) where T : class => Get<T>(id) == null ? default : drawn!.Replica.RefTo<T>(id);

        /// <summary>
        /// Gives where an entity is drawn in the world. A child's own position is an offset from its parent's, along the
        /// world's axes. It returns false if the entity is not shown, or neither it nor a parent has a position.
        /// </summary>
        public bool TryGetPosition(ulong id, out Vec3 position)
        {
            position = default;
            bool placed = false;
            for (int depth = 0; depth < MaxDepth && drawn?.ValueOf(id) is IEntity value; depth++)
            {
                if (value is IPositioned positioned)
                {
                    Vec3 own = positioned.WirePosition();
                    position = new Vec3(position.X + own.X, position.Y + own.Y, position.Z + own.Z);
                    placed = true;
                }
                id = value.Parent();
            }
            return placed;
        }

        /// <summary>Has a handler called when a T is first shown, or comes back into view, until the result is disposed. T may be IEntity, for every kind.</summary>
        /// <exception cref="ArgumentException">No entity of the schema is a T.</exception>
        public IDisposable OnSpawn<T>(Action<ulong, T> handler) where T : class =>
            Subscribe(handler, (kind, f) => kind.Spawned += f, (kind, f) => kind.Spawned -= f);

        /// <summary>Is OnSpawn for when a T is no longer shown. The handler gets it as it was last drawn.</summary>
        /// <exception cref="ArgumentException">No entity of the schema is a T.</exception>
        public IDisposable OnLeave<T>(Action<ulong, T> handler) where T : class =>
            Subscribe(handler, (kind, f) => kind.Left += f, (kind, f) => kind.Left -= f);

        /// <summary>Has a kind drawn where it probably is now, as suits a ball or a rival's car. It overshoots at each turn, and is then smoothly corrected.</summary>
        /// <exception cref="ArgumentException">T is not an entity of the schema.</exception>
        public void Extrapolate<T>() where T : class, IEntity => KindOf(typeof(T)).Extrapolated = Playback == null; // a demo has no need to guess

        private SceneKind KindOf(Type type)
        {
            foreach (SceneKind kind in kinds)
            {
                if (kind.Class == type) return kind;
            }
            throw NoEntity(type);
        }

        private static ArgumentException NoEntity(Type type) =>
            new ArgumentException($"{type} is not an entity of the schema; mark it //gamewire:entity, and run gamewire gen");

        private IDisposable Subscribe<T>(Action<ulong, T> handler, Action<SceneKind, Action<ulong, IEntity>> add, Action<SceneKind, Action<ulong, IEntity>> remove)
            where T : class
        {
            if (handler == null) throw new ArgumentNullException(nameof(handler));
            var matching = new List<SceneKind>(kinds).FindAll(kind => typeof(T).IsAssignableFrom(kind.Class));
            if (matching.Count == 0 && typeof(T) != typeof(IEntity)) throw NoEntity(typeof(T));
            Action<ulong, IEntity> call = (id, entity) => faults.Call(handler, id, (T)entity);
            matching.ForEach(kind => add(kind, call));
            return new Subscription(() => matching.ForEach(kind => remove(kind, call)));
        }

        /// <summary>The entities of one kind that are shown. A foreach over them allocates nothing.</summary>
        public struct Entities<T> : IEnumerable<(ulong Id, T Entity)>, IEnumerator<(ulong Id, T Entity)> where T : class
        {
            private readonly List<Shown>? list;
            private int index;

            internal Entities(List<Shown>? list) => (this.list, index) = (list, -1);

            /// <inheritdoc/>
            public (ulong Id, T Entity) Current => (list![index].Id, (T)list[index].Value);

            object IEnumerator.Current => Current;

            /// <summary>Lets foreach walk the entities.</summary>
            public Entities<T> GetEnumerator() => new Entities<T>(list);

            /// <inheritdoc/>
            public bool MoveNext()
            {
                while (++index < list?.Count)
                {
                    if (list![index].Visible) return true;
                }
                return false;
            }

            /// <inheritdoc/>
            public void Reset() => index = -1;

            /// <inheritdoc/>
            public void Dispose() { }

            IEnumerator<(ulong Id, T Entity)> IEnumerable<(ulong Id, T Entity)>.GetEnumerator() => GetEnumerator();

            IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
        }

        private sealed class Subscription : IDisposable
        {
            private readonly Action cancel;

            public Subscription(Action cancel) => this.cancel = cancel;

            public void Dispose() => cancel();
        }
    }
}
