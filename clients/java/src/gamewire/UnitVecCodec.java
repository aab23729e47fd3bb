package gamewire;

import static gamewire.Arithmetic.clamp;
import static gamewire.Arithmetic.normalizable;
import static gamewire.Arithmetic.require;
import static gamewire.Arithmetic.round;

/** A codec for directions in 3D, by way of an octahedron. Any thread may use it. */
public final class UnitVecCodec {
    private final int partBits;
    private final long radius; // of the octahedron, in steps; also the code of 0

    /**
     * Makes a codec that spends 2 to 20 bits on each of two coordinates.
     *
     * @throws IllegalArgumentException if bits is out of range
     */
    public UnitVecCodec(int bits) {
        require(bits >= 2 && bits <= 20, "a unit vector takes 2 to 20 bits a coordinate");
        partBits = bits;
        radius = (1L << (bits - 1)) - 1;
    }

    /** Returns the size of a code. */
    public int bits() {
        return 2 * partBits;
    }

    /** Returns the coordinates of v's direction, x in the low bits. A zero, NaN or infinite v counts as +z. */
    public long encode(Vec3 v) {
        double sum = (double) Math.abs(v.x) + Math.abs(v.y) + Math.abs(v.z);
        if (!normalizable(sum)) return pack(0, 0);
        double scale = radius / sum;
        long x = (long) round(v.x * scale), room = radius - Math.abs(x);
        long y = clamp((long) round(v.y * scale), -room, room); // on the equator, both may round outwards
        return v.z < 0 ? pack(fold(x, y), fold(y, x)) : pack(x, y);
    }

    private long pack(long x, long y) {
        return x + radius | y + radius << partBits;
    }

    /** Mirrors one coordinate of a point in the equator's outline. */
    private long fold(long coordinate, long other) {
        return (radius - Math.abs(other)) * (coordinate < 0 ? -1 : 1);
    }

    /** Stores the two coordinates of v from index at, and returns the index after them. */
    public int getCodes(Vec3 v, long[] codes, int at) {
        long code = encode(v);
        codes[at++] = Bits.low(code, partBits);
        codes[at++] = code >>> partBits;
        return at;
    }

    /** Sets into to the unit vector that two coordinates stand for. Those above their range clamp. */
    public void decode(long x, long y, Vec3 into) {
        build(Codes.toRange(x, -radius, radius), Codes.toRange(y, -radius, radius), into);
    }

    private void build(long a, long b, Vec3 into) {
        double z = radius - Math.abs(a) - Math.abs(b);
        double x = z < 0 ? fold(a, b) : a, y = z < 0 ? fold(b, a) : b;
        double k = 1 / Math.sqrt(x * x + y * y + z * z);
        into.set((float) (x * k), (float) (y * k), (float) (z * k));
    }

    /** Sets into, which may be v, to what a reader gets for v. */
    public void quantize(Vec3 v, Vec3 into) {
        long code = encode(v);
        decode(code & ((1L << partBits) - 1), code >>> partBits, into);
    }

    /** Writes the code of v. */
    public void write(BitWriter w, Vec3 v) {
        w.writeBits(encode(v), bits());
    }

    /** Reads a direction. A coordinate above its range is an error. After any error it gives +z. */
    public void read(BitReader r, Vec3 into) {
        long x = r.readRange(-radius, radius), y = r.readRange(-radius, radius);
        if (r.failed()) into.set(0, 0, 1);
        else build(x, y, into);
    }
}
