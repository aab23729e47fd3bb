#nullable enable
#if UNITY_5_3_OR_NEWER
using System;
using UnityEngine;

namespace Gamewire.Unity
{
    /// <summary>A script on a prefab that knows which entity it shows. Derive from <see cref="EntityView{T}"/>.</summary>
    public abstract class EntityView : MonoBehaviour
    {
        /// <summary>The entity's id. It is set after Awake and OnEnable, and before Start.</summary>
        public ulong Id { get; private set; }

        /// <summary>The component that made the object. It is set along with Id.</summary>
        public SceneBehaviour? Game { get; private set; }

        /// <summary>Whether the player's inputs act on the entity.</summary>
        public bool IsControlled => Game != null && Game.Client != null && Game.Client.IsControlled(Id);

        internal void Attach(SceneBehaviour game, ulong id) => (Game, Id) = (game, id);

        internal abstract void Show(IEntity entity);
    }

    /// <summary>Shows the fields of a T other than its position and rotation, such as its health.</summary>
    public abstract class EntityView<T> : EntityView where T : class, IEntity
    {
        /// <summary>Is called each frame, after the object has been moved. The entity is the client's own: do not change or keep it.</summary>
        protected abstract void Draw(T entity);

        internal override void Show(IEntity entity) =>
            Draw(entity as T ?? throw new InvalidOperationException($"{GetType()} shows a {typeof(T).Name}, but is on the prefab of {entity.WireEntity.Name}"));
    }
}
#endif
