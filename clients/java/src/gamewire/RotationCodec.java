package gamewire;

import static gamewire.Arithmetic.normalizable;
import static gamewire.Arithmetic.require;
import static gamewire.Arithmetic.round;

/**
 * A codec for quaternions, which sends the three smallest parts. q and -q have one code, so interpolate decoded
 * values along the shorter arc. Any thread may use it.
 */
public final class RotationCodec {
    // How much larger a part must be than an earlier one to count as the largest.
    private static final double TIE_MARGIN = 1 + 0x1p-22;

    private final int partBits;
    private final long zero; // the code of 0; the ends, at the root of one half, are as many steps away
    private final double scale; // steps per unit

    /**
     * Makes a codec that spends 4 to 20 bits on each of three parts.
     *
     * @throws IllegalArgumentException if bits is out of range
     */
    public RotationCodec(int bits) {
        require(bits >= 4 && bits <= 20, "a rotation takes 4 to 20 bits a part");
        partBits = bits;
        zero = (1L << (bits - 1)) - 1;
        scale = Math.sqrt(2 * zero * zero);
    }

    /** Returns the size of a code. */
    public int bits() {
        return 2 + 3 * partBits;
    }

    /**
     * Returns the code of q as it is sent: the index of the largest part in the low 2 bits, then the other parts.
     * A zero, NaN or infinite q counts as the identity.
     */
    public long encode(Quat q) {
        double x = q.x, y = q.y, z = q.z, w = q.w, square = x * x + y * y + z * z + w * w;
        if (!normalizable(square)) return pack(3, 0, 0, 0);
        int largest = largest(x, y, z, w);
        double k = Math.copySign(scale / Math.sqrt(square), largest == 0 ? x : largest == 1 ? y : largest == 2 ? z : w);
        long a = (long) round((largest > 0 ? x : y) * k);
        long b = (long) round((largest > 1 ? y : z) * k);
        long c = (long) round((largest > 2 ? z : w) * k);

        // Near a tie, rounding can lift a sent part above the omitted one, and the rotation would drift.
        while (build(largest, a, b, c, null) != largest) {
            if (Math.abs(a) >= Math.max(Math.abs(b), Math.abs(c))) a -= Long.signum(a);
            else if (Math.abs(b) >= Math.abs(c)) b -= Long.signum(b);
            else c -= Long.signum(c);
        }
        return pack(largest, a, b, c);
    }

    private long pack(int largest, long a, long b, long c) {
        return largest | (a + zero | b + zero << partBits | c + zero << 2 * partBits) << 2;
    }

    /** Stores the largest part's index and the other three from index at, and returns the index after them. */
    public int getCodes(Quat q, long[] codes, int at) {
        long code = encode(q);
        codes[at++] = code & 3;
        for (int i = 0; i < 3; i++) codes[at++] = Bits.low(code >>> 2 + i * partBits, partBits);
        return at;
    }

    /** Sets into to the unit quaternion that four codes stand for. Those above their range clamp. */
    public void decode(long largest, long a, long b, long c, Quat into) {
        build((int) Codes.toRange(largest, 0, 3), part(a), part(b), part(c), into);
    }

    private long part(long code) {
        return Codes.toRange(code, -zero, zero);
    }

    /** Stores the quaternion with these sent parts, unless into is null, and returns the index of its largest part. */
    private int build(int omittedAt, long a, long b, long c, Quat into) {
        long sent = a * a + b * b + c * c, omitted = 2 * zero * zero - sent;
        double step = 1 / (omitted < 0 ? Math.sqrt(sent) : scale); // no encoder sends parts beyond unit length
        float p = (float) (a * step), q = (float) (b * step), r = (float) (c * step);
        float big = (float) (Math.sqrt(Math.max(omitted, 0)) * step);
        float x = omittedAt == 0 ? big : p;
        float y = omittedAt == 1 ? big : omittedAt < 1 ? p : q;
        float z = omittedAt == 2 ? big : omittedAt < 2 ? q : r;
        float w = omittedAt == 3 ? big : r;
        if (into != null) into.set(x, y, z, w);
        return largest(x, y, z, w);
    }

    private static int largest(double x, double y, double z, double w) {
        int largest = 0;
        double bar = -1;
        for (int i = 0; i < 4; i++) {
            double size = Math.abs(i == 0 ? x : i == 1 ? y : i == 2 ? z : w);
            if (size > bar) {
                largest = i;
                bar = size * TIE_MARGIN;
            }
        }
        return largest;
    }

    /** Sets into, which may be q, to what a reader gets for q. */
    public void quantize(Quat q, Quat into) {
        long code = encode(q), mask = (1L << partBits) - 1;
        decode(code & 3, code >>> 2 & mask, code >>> (2 + partBits) & mask, code >>> (2 + 2 * partBits), into);
    }

    /** Writes the code of q. */
    public void write(BitWriter w, Quat q) {
        w.writeBits(encode(q), bits());
    }

    /** Reads a rotation. A part above its range is an error. After any error it gives the identity. */
    public void read(BitReader r, Quat into) {
        int largest = (int) r.readBits(2);
        long a = r.readRange(-zero, zero), b = r.readRange(-zero, zero), c = r.readRange(-zero, zero);
        if (r.failed()) into.set(0, 0, 0, 1);
        else build(largest, a, b, c, into);
    }
}
