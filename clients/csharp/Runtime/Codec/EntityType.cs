#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire
{
    /// <summary>A generated class that can be replicated, as one integer code for each of its type's fields, and after a list's its items.</summary>
    public interface IEntity
    {
        /// <summary>The entity's type. The class has it too, as a static field of this name.</summary>
        EntityType WireEntity { get; }

        /// <summary>Stores the entity's codes from index at, and returns the index after the last. Numbers out of range clamp.</summary>
        int GetCodes(ulong[] codes, int at);

        /// <summary>Sets the entity from the codes at index at, and returns the index after the last. Any code gives a valid value.</summary>
        int SetCodes(ulong[] codes, int at);
    }

    /// <summary>Describes one code or one list of an entity, as replicate.Field does in Go.</summary>
    public readonly struct EntityField
    {
        /// <summary>Makes a description.</summary>
        public EntityField(string name, int bits, bool isFloat = false, ulong defaultCode = 0, bool isPrivate = false, string meaning = "",
            int since = 0) : this() =>
            (Name, Bits, Float, Default, Private, Meaning, Since) = (name, bits, isFloat, defaultCode, isPrivate, meaning, since);

        private EntityField(in EntityField plain, int max, IReadOnlyList<EntityField>? items, bool isLife)
        {
            this = plain;
            (Max, Items, Life) = (max, items, isLife);
        }

        /// <summary>Describes a list of up to max items. Its codes are their number, and then those of each item's fields.</summary>
        public static EntityField OfList(string name, int max, bool isPrivate, string meaning, int since, params EntityField[] items) =>
            new EntityField(new EntityField(name, 0, false, 0, isPrivate, meaning, since), max, new List<EntityField>(items).AsReadOnly(), false);

        /// <summary>Describes a reference, which is a list of at most one item.</summary>
        public static EntityField OfRef(string name, bool isPrivate, string meaning, int since) =>
            OfList(name, 1, isPrivate, meaning, since, new EntityField("id", 64), new EntityField("life", 32));

        /// <summary>Describes the last field of a kind that references can refer to. GetCodes and SetCodes leave it out.</summary>
        public static EntityField OfLife(string name, int since) => new EntityField(new EntityField(name, 32, since: since), 0, null, true);

        /// <summary>The fields of each item if it is a list, or else null.</summary>
        public IReadOnlyList<EntityField>? Items { get; }

        /// <summary>The most items, if it is a list.</summary>
        public int Max { get; }

        /// <summary>Whether it tells the users of one id apart.</summary>
        public bool Life { get; }

        /// <summary>Its name, such as "Position.x".</summary>
        public string Name { get; }

        /// <summary>The width of its codes, from 1 to 64, or 0 for a list.</summary>
        public int Bits { get; }

        /// <summary>Whether a code is the bit pattern of a float.</summary>
        public bool Float { get; }

        /// <summary>The code that costs nothing when an entity first appears.</summary>
        public ulong Default { get; }

        /// <summary>Whether only the entity's owner gets it.</summary>
        public bool Private { get; }

        /// <summary>A text that changes when the same code comes to stand for another value. It must equal the server's.</summary>
        public string Meaning { get; }

        /// <summary>The first version of the schema that has it, or zero if all do.</summary>
        public int Since { get; }
    }

    /// <summary>Describes one kind of entity. It never changes, so any thread may use it.</summary>
    public sealed class EntityType
    {
        private readonly Func<IEntity> create;

        /// <summary>Is called by generated code.</summary>
        public EntityType(string name, Func<IEntity> create, params EntityField[] fields) =>
            (Name, this.create, Fields) = (name, create, new List<EntityField>(fields).AsReadOnly());

        /// <summary>Is called by generated code, for a kind that a version added.</summary>
        public EntityType(string name, int since, Func<IEntity> create, params EntityField[] fields) : this(name, create, fields) => Since = since;

        /// <summary>The first version of the schema that has it, or zero if all do.</summary>
        public int Since { get; }

        /// <summary>The entity's name in the schema.</summary>
        public string Name { get; }

        /// <summary>Its codes, in order.</summary>
        public IReadOnlyList<EntityField> Fields { get; }

        /// <summary>Returns a new entity of this type.</summary>
        public IEntity Create() => create();
    }
}
