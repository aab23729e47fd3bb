#nullable enable

namespace Gamewire
{
    /// <summary>Any generated class.</summary>
    public interface IRounded
    {
        /// <summary>Changes each field to what a peer would decode. Doing so again changes nothing.</summary>
        void WireRound();
    }

    /// <summary>A generated entity of type T.</summary>
    public interface IBlended<in T> : IBlended
    {
        /// <summary>Adds t × (to − from) to the continuous fields, and leaves the rest. Angles, directions and rotations turn the short way.</summary>
        void WireAdvance(T from, T to, double t);

        /// <summary>
        /// Makes this entity, which must be neither from nor to, the state a fraction t of the way between them. Beyond 1
        /// it extrapolates. A field that is not continuous is that of from until t reaches 1.
        /// </summary>
        void WireBlend(T from, T to, double t);
    }

    /// <summary>A generated entity whose type the caller does not know. The arguments must be of that type.</summary>
    public interface IBlended
    {
        /// <inheritdoc cref="IBlended{T}.WireAdvance(T, T, double)"/>
        void WireAdvance(IEntity from, IEntity to, double t);

        /// <inheritdoc cref="IBlended{T}.WireBlend(T, T, double)"/>
        void WireBlend(IEntity from, IEntity to, double t);

        /// <inheritdoc cref="IValue{T}.CopyFrom"/>
        void WireCopy(IEntity other);

        /// <inheritdoc cref="IValue{T}.Equal"/>
        bool WireEqual(IEntity other);
    }

    /// <summary>A generated class that has a field tagged position.</summary>
    public interface IPositioned
    {
        /// <summary>Returns that field. The third part of a 2D position is zero.</summary>
        Vec3 WirePosition();
    }

    /// <summary>A generated class that has a field tagged rotation.</summary>
    public interface IRotated
    {
        /// <summary>Returns the first such field, or if the class has none itself, that of the first struct in it that has.</summary>
        Quat WireRotation();
    }

    /// <summary>A generated class that has a field tagged parent.</summary>
    public interface IChild
    {
        /// <summary>Returns that field.</summary>
        Ref<IEntity> WireParent();
    }
}
