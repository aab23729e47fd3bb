package gamewire;

import static gamewire.Arithmetic.round;

/**
 * A fixed-point codec, whose levels are lo, lo + step and so on, and hi. Both ends come back exactly, and so does
 * zero if it is a level. Like every codec it never changes, so any thread may use it.
 */
public final class FloatCodec {
    private final double lo, hi, scale;
    private final double start; // lo as intended
    private final double top; // values from here up are nearest to hi
    private final long last; // hi's code

    // Level k is origin + (first + k) * numerator / denominator, which makes 0.3 come back as 0.3.
    private final double origin, first, numerator, denominator;

    /**
     * Makes a codec for lo..hi. Floats do as well as doubles: a step of 0.1f gives the levels of 0.1, and the two
     * ends still come back just as they were given.
     *
     * @throws IllegalArgumentException if the range is empty or not finite, or the step does not suit it
     */
    public FloatCodec(double lo, double hi, double step) {
        this(new Ladder(lo, hi, step), false);
    }

    /**
     * Makes a codec from arguments that never were floats and mean every digit, as those in a schema do.
     *
     * @throws IllegalArgumentException if the range is empty or not finite, or the step does not suit it
     */
    public static FloatCodec exact(double lo, double hi, double step) {
        return new FloatCodec(new Ladder(lo, hi, step), true);
    }

    private FloatCodec(Ladder given, boolean exact) {
        given.check();
        Ladder l = exact ? given : given.intended();
        lo = given.lo();
        hi = given.hi();
        start = l.lo();
        scale = 1 / l.step();
        boolean reciprocal = 1 / round(scale) == l.step();
        numerator = reciprocal ? 1 : l.step();
        denominator = reciprocal ? round(scale) : 1;
        boolean fromZero = Math.abs(round(start / l.step()) * numerator / denominator - start) <= l.noise();
        origin = fromZero ? 0 : start;
        first = fromZero ? round(start / l.step()) : 0;
        long steps = (long) round((l.hi() - start) / l.step());
        last = Math.min(l.hi(), hi) - level(steps) > l.noise() || steps == 0 && hi > lo ? steps + 1 : steps;
        double below = last > 1 ? level(last - 1) : start;
        top = Math.min((below + l.hi()) * 0.5, hi);
    }

    private double level(long k) {
        return origin + (first + k) * numerator / denominator;
    }

    /** Returns the size of a code. */
    public int bits() {
        return Bits.width(last);
    }

    /** Returns the number of codes, which start at 0. */
    public long levels() {
        return last + 1;
    }

    /** Returns the code of the nearest level. Values outside the range clamp, and NaN counts as zero. */
    public long encode(double x) {
        if (Double.isNaN(x)) x = 0;
        if (x <= lo) return 0;
        return x >= top ? last : Math.min((long) ((x - start) * scale + 0.5), last - 1);
    }

    /** Returns the level that a code stands for. Codes above the last give hi. */
    public double decode(long code) {
        return Long.compareUnsigned(code, last) >= 0 ? hi : code == 0 ? lo : level(code);
    }

    /** Writes the code of x. */
    public void write(BitWriter w, double x) {
        w.writeBits(encode(x), bits());
    }

    /** Reads a value. A code above the last is an error. After any error it returns lo. */
    public double read(BitReader r) {
        return decode(r.readRange(0, last));
    }
}
