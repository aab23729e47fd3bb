package gamewire;

/**
 * What the codecs compute with. Their results must be the same everywhere, so all arithmetic is in double, in the
 * order of docs/quantize-format.md. Java 17 rounds each operation by itself.
 */
final class Arithmetic {
    static final double MAX_MAGNITUDE = 1e100;

    private Arithmetic() {}

    /** Halves go up. Math.round differs just below a half, where the sum is inexact. */
    static double round(double x) {
        return Math.floor(x + 0.5);
    }

    static long clamp(long v, long lo, long hi) {
        return Math.min(Math.max(v, lo), hi);
    }

    /** Reports whether one can divide by a length. */
    static boolean normalizable(double length) {
        return length > 0 && length <= Double.MAX_VALUE;
    }

    static void require(boolean condition, String rule) {
        if (!condition) throw new IllegalArgumentException(rule);
    }
}
