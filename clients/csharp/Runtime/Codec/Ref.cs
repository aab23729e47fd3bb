#nullable enable
using System;

namespace Gamewire
{
    /// <summary>A reference to an entity of type T, which never resolves to a later user of its id. The default refers to none.</summary>
    [Serializable]
    public struct Ref<T> : IEquatable<Ref<T>>
    {
        /// <summary>The entity's id.</summary>
        public ulong Id;

        /// <summary>Tells the users of one id apart.</summary>
        public uint Life;

        /// <summary>Makes a reference from its parts.</summary>
        public Ref(ulong id, uint life) => (Id, Life) = (id, life);

        /// <summary>Whether it refers to no entity.</summary>
        public bool IsZero => Id == 0 && Life == 0;

        /// <summary>Returns the same reference, to an entity of any type.</summary>
        public Ref<IEntity> Untyped() => new Ref<IEntity>(Id, Life);

        /// <summary>Writes the reference. One to no entity takes a bit.</summary>
        public void Write(BitWriter w)
        {
            if (!w.WriteIf(!IsZero)) return;
            w.WriteUvarint(Id);
            w.WriteUvarint(Life);
        }

        /// <summary>Reads what <see cref="Write"/> wrote.</summary>
        public static Ref<T> Read(BitReader r) => r.ReadBool() ? new Ref<T>(r.ReadUvarint(), (uint)r.ReadUvarint(32)) : default;

        /// <summary>Stores its codes as an entity has them from index at, and returns the index after the last.</summary>
        public int GetCodes(ulong[] codes, int at)
        {
            codes[at++] = Codes.OfBool(!IsZero);
            if (IsZero) return at;
            codes[at++] = Id;
            codes[at++] = Life;
            return at;
        }

        /// <summary>Undoes <see cref="GetCodes"/>.</summary>
        public static Ref<T> FromCodes(ulong[] codes, int at) => codes[at] == 0 ? default : new Ref<T>(codes[at + 1], unchecked((uint)codes[at + 2]));

        /// <inheritdoc/>
        public bool Equals(Ref<T> other) => Id == other.Id && Life == other.Life;

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is Ref<T> reference && Equals(reference);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(Id, Life);

        /// <summary>Reports whether two references are the same.</summary>
        public static bool operator ==(Ref<T> a, Ref<T> b) => a.Equals(b);

        /// <summary>Reports whether two references differ.</summary>
        public static bool operator !=(Ref<T> a, Ref<T> b) => !a.Equals(b);
    }
}
