package gamewire;

import static gamewire.Arithmetic.MAX_MAGNITUDE;
import static gamewire.Arithmetic.require;
import static gamewire.Arithmetic.round;

/** The three numbers that place a FloatCodec's levels. quantize/ladder.go gives the reasons. */
record Ladder(double lo, double hi, double step) {
    private static final double NOISE = 0x1p-50; // the share of a magnitude that rounding can explain
    private static final double MAX_DIGITS = 1e7, MAX_POWER = 1e22, MAX_PER_UNIT = 1e6, MAX_SHIFT = 0.25;
    private static final int LOW_BITS = (1 << 12) - 1;

    /** Returns the error that a double's rounding can explain. */
    double noise() {
        return magnitude() * NOISE;
    }

    private double magnitude() {
        return Math.max(Math.abs(lo), Math.abs(hi));
    }

    void check() {
        require(lo <= hi && magnitude() <= MAX_MAGNITUDE, "both ends must be numbers from -1e100 to 1e100, the low end first");
        require(step >= 1 / MAX_MAGNITUDE && step <= MAX_MAGNITUDE, "the step must be a positive number, from 1e-100 to 1e100");
        require(magnitude() / step <= 0x1p46, "the step is too fine for a double; use a larger one, or narrow the range");
    }

    /** Returns what this was before its numbers passed through float, or this if nothing shows that they did. */
    Ladder intended() {
        Ladder m = new Ladder(unrounded(lo), unrounded(hi), unrounded(step));
        boolean zeroWas = whole(lo), zeroIs = m.whole(m.lo);
        boolean rangeWas = whole(hi - lo), rangeIs = m.whole(m.hi - m.lo);
        boolean spoiled = zeroWas && !zeroIs || rangeWas && !rangeIs;
        boolean shown = m.step != step || zeroIs != zeroWas || rangeIs;
        double shift = Math.max(Math.abs(lo - m.lo), Math.abs(hi - m.hi));
        return spoiled || !shown || shift > m.step * MAX_SHIFT ? this : m;
    }

    private boolean whole(double length) {
        return Math.abs(round(length / step) * step - length) <= noise();
    }

    /** Returns the 1/n or the short decimal of which x is the float, or x if there is none. */
    private static double unrounded(double x) {
        float narrow = (float) x;
        if (narrow != x || (Float.floatToRawIntBits(narrow) & LOW_BITS) == 0) return x;
        double n = round(1 / x);
        if (n != 0 && Math.abs(n) < MAX_PER_UNIT && (float) (1 / n) == narrow) return 1 / n;
        for (double power = 1; power <= MAX_POWER; power *= 10) {
            double digits = round(x * power);
            if (Math.abs(digits) < MAX_DIGITS && (float) (digits / power) == narrow) return digits / power;
        }
        return x;
    }
}
