package gamewire;

/** A generated entity of type T. */
public interface Blended<T> {
    /** Adds t times (to - from) to the continuous fields, and leaves the rest. Angles, directions and rotations turn the short way. */
    void wireAdvance(T from, T to, double t);

    /**
     * Makes this entity, which must be neither from nor to, the state a fraction t of the way between them. Beyond 1 it
     * extrapolates. A field that is not continuous is that of from until t reaches 1.
     */
    void wireBlend(T from, T to, double t);
}
