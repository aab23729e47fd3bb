#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire.Scenes.Internal
{
    /// <summary>What a client keeps for a type of entity.</summary>
    internal sealed class SceneKind
    {
        private readonly EntityType type;
        private readonly Stack<IEntity> spareValues = new Stack<IEntity>();
        private readonly Stack<Shown> spareShown = new Stack<Shown>();

        public SceneKind(int index, EntityType type)
        {
            Index = index;
            this.type = type;
            Class = type.Create().GetType();
            var fields = new List<EntityField> { Mark.Field };
            fields.AddRange(type.Fields);
            Marked = new EntityType(type.Name, type.Since, type.Create, fields.ToArray());
        }

        public int Index { get; }

        public Type Class { get; }

        /// <summary>The type as the scene replicates it.</summary>
        public EntityType Marked { get; }

        /// <summary>Applies a numbered input to an entity that the player controls.</summary>
        public Action<IEntity, ulong>? Step { get; set; }

        /// <summary>Moves an entity that the player has spawned by a tick.</summary>
        public Action<IEntity>? Move { get; set; }

        public bool Extrapolated { get; set; }

        public Action<ulong, IEntity>? Spawned { get; set; }

        public Action<ulong, IEntity>? Left { get; set; }

        public Stack<Predicted> SparePredictions { get; } = new Stack<Predicted>();

        /// <summary>Returns a value whose fields may hold anything.</summary>
        public IEntity NewValue() => spareValues.Count > 0 ? spareValues.Pop() : type.Create();

        public void Recycle(IEntity value) => spareValues.Push(value);

        public Shown NewShown(ulong id)
        {
            Shown e = spareShown.Count > 0 ? spareShown.Pop() : new Shown(this);
            e.Id = id;
            return e;
        }

        public void Recycle(Shown e)
        {
            e.Reset();
            spareShown.Push(e);
        }
    }

    /// <summary>What a scene does with an entity whose class it does not know.</summary>
    internal static class Values
    {
        public static void Copy(this IEntity to, IEntity from) => ((IBlended)to).WireCopy(from);

        public static void Round(this IEntity value) => ((IRounded)value).WireRound();

        /// <summary>Returns 0 for an entity that has none.</summary>
        public static ulong Parent(this IEntity? value) => value is IChild child ? child.WireParent().Id : 0;
    }
}
