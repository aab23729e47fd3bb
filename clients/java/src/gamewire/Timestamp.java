package gamewire;

import java.time.Instant;

/** The codec of an instant, as Go's time.Time is sent. Null counts as {@link #ZERO}. Any thread may use it. */
public final class Timestamp {
    /** Go's zero Time: the start of the year 1, in UTC. */
    public static final Instant ZERO = Instant.parse("0001-01-01T00:00:00Z");

    private static final int SECONDS_BITS = 40, MAX_NANOS = 999_999_999;
    private static final long MAX_SECONDS = (1L << (SECONDS_BITS - 1)) - 1;

    private Timestamp() {}

    private static long seconds(Instant time) {
        return time == null ? 0 : time.getEpochSecond() - ZERO.getEpochSecond();
    }

    private static int nanos(Instant time) {
        return time == null ? 0 : time.getNano();
    }

    private static long clampedSeconds(Instant time) {
        return Math.min(Math.max(seconds(time), -MAX_SECONDS - 1), MAX_SECONDS);
    }

    private static Instant of(long seconds, long nanos, Instant old) {
        if (old != null && seconds(old) == seconds && nanos(old) == nanos) return old;
        return Instant.ofEpochSecond(seconds + ZERO.getEpochSecond(), nanos);
    }

    /** Compares instants. */
    public static boolean same(Instant a, Instant b) {
        return seconds(a) == seconds(b) && nanos(a) == nanos(b);
    }

    /** Writes a time. One that is more than some 17,000 years from the year 1 is an error. */
    public static void write(BitWriter w, Instant time) {
        if (seconds(time) != clampedSeconds(time)) w.fail(time + " is outside the years -17000..17000");
        w.writeSigned(seconds(time), SECONDS_BITS);
        w.writeRange(nanos(time), 0, MAX_NANOS);
    }

    /** Reads a time. If that equals old, it returns old and allocates nothing. */
    public static Instant read(BitReader r, Instant old) {
        return of(r.readSigned(SECONDS_BITS), r.readRange(0, MAX_NANOS), old);
    }

    /** Stores a time's two codes from index at, and returns the index after them. A time out of range clamps. */
    public static int getCodes(Instant time, long[] codes, int at) {
        codes[at++] = Codes.ofSigned(clampedSeconds(time), SECONDS_BITS);
        codes[at++] = nanos(time);
        return at;
    }

    /** Returns the time that two codes stand for, which is old if that is equal. */
    public static Instant decode(long seconds, long nanos, Instant old) {
        return of(Codes.toSigned(seconds, SECONDS_BITS), nanos < 0 ? MAX_NANOS : Math.min(nanos, MAX_NANOS), old);
    }
}
