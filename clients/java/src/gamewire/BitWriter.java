package gamewire;

import java.util.Arrays;

/**
 * Appends bit fields to a buffer of its own, which grows as needed and is kept across {@link #reset}. Errors are
 * sticky: after the first, writes have no effect, so check {@link #failed} once, at the end. A writer is for one
 * thread at a time, and keeps nothing that it is given.
 */
public final class BitWriter {
    private static final int MAX_BYTES = 1 << 27; // an int still counts the bits
    private static final int SLACK = 16; // a write stores up to 9 bytes

    private final Fault fault = new Fault();
    private byte[] buffer = new byte[256]; // in the last byte, the bits above length are zero
    private int length;
    private int version;

    /** Makes an empty writer. */
    public BitWriter() {}

    /** Returns the number of bits written. */
    public int length() {
        return length;
    }

    /** Returns the number of bytes written, the last padded with zero bits. */
    public int byteCount() {
        return (length + 7) >> 3;
    }

    /** Returns the writer's buffer, whose first {@link #byteCount} bytes are valid until the writer next changes. */
    public byte[] buffer() {
        return buffer;
    }

    /** Returns a copy of what has been written. */
    public byte[] toByteArray() {
        return Arrays.copyOf(buffer, byteCount());
    }

    /** Reports whether there has been an error since {@link #reset}. */
    public boolean failed() {
        return fault.isSet();
    }

    /** Returns the first error and the bit at which it arose, or null. */
    public String error() {
        return failed() ? "write at bit " + length + ": " + fault : null;
    }

    /** Says which version of the schema the reader of these bits has. Zero means the newest, and a reset returns to that. */
    public void setVersion(int version) {
        this.version = version;
    }

    /** Returns what {@link #setVersion} was given since the last reset, or zero. */
    public int version() {
        return version;
    }

    /** Reports whether that version has what was added in version since. */
    public boolean knows(int since) {
        return version == 0 || version >= since;
    }

    /** Empties the writer and clears its error. */
    public void reset() {
        fault.clear();
        length = 0;
        version = 0;
        buffer[0] = 0;
    }

    /** Makes cause the writer's error, unless it has one. */
    public void fail(String cause) {
        fault.set(cause);
    }

    /** Writes v, unsigned, in n bits, 0 to 64. It is an error if v does not fit. */
    public void writeBits(long v, int n) {
        if (n < 0 || n > 64) fault.set(Fault.BAD_WIDTH, n, 0, 0);
        else checkUnsigned(v, n);
        int at = length >> 3, used = length & 7;
        if (failed() || at + SLACK > buffer.length && !grow()) return;
        Bits.store(buffer, at, buffer[at] & 0xff | v << used);
        buffer[at + 8] = (byte) (v >>> 1 >>> (63 - used));
        length += n;
    }

    private boolean grow() {
        if (buffer.length >= MAX_BYTES) fault.set("a writer holds at most %d bytes; split the data", MAX_BYTES, 0, 0);
        else buffer = Arrays.copyOf(buffer, 2 * buffer.length);
        return !failed();
    }

    /** Writes one bit, set for true. */
    public void writeBool(boolean v) {
        writeBits(v ? 1 : 0, 1);
    }

    /** Writes a bit that says whether something follows, and returns it. */
    public boolean writeIf(boolean follows) {
        writeBool(follows);
        return follows;
    }

    /** Writes a set of flags in the bits that mask spans. It is an error if v has one outside mask. */
    public void writeFlags(long v, long mask) {
        if ((v & ~mask) != 0) fault.set("%#x has a bit that is none of the flags %#x", v, mask, 0);
        writeBits(v, Bits.width(mask));
    }

    /** Writes v in n bits of two's complement. It is an error if v does not fit. */
    public void writeSigned(long v, int n) {
        checkSigned(v, n);
        writeBits(Bits.low(v, n), n);
    }

    private void checkSigned(long v, int n) {
        if (n >= 0 && n < 64 && Bits.signExtend(v, n) != v) {
            fault.set("%d does not fit in %d signed bits; clamp it or widen the field", v, n, 0);
        }
    }

    private void checkUnsigned(long v, int n) {
        if (Bits.low(v, n) != v) fault.set("%d does not fit in %d unsigned bits; clamp it or widen the field", v, n, 0);
    }

    /** Writes v - lo in the fewest bits that hold hi - lo. It is an error if v is outside lo..hi. */
    public void writeRange(long v, long lo, long hi) {
        if (v < lo || v > hi) fault.set("%d is outside %d..%d; clamp it or widen the range", v, lo, hi);
        writeBits(v - lo, Bits.width(hi - lo));
    }

    /** Writes the 32 IEEE 754 bits of v. */
    public void writeFloat32(float v) {
        writeBits(Codes.ofFloat32(v), 32);
    }

    /** Writes the 64 IEEE 754 bits of v. */
    public void writeFloat64(double v) {
        writeBits(Codes.ofFloat64(v), 64);
    }

    /** Writes v, unsigned, in 8 to 80 bits, 8 for each 7 that it needs. It is an error if v exceeds width bits. */
    public void writeUvarint(long v, int width) {
        checkUnsigned(v, width);
        for (; v >>> 7 != 0; v >>>= 7) writeBits(v & 0x7f | 0x80, 8);
        writeBits(v, 8);
    }

    /** Writes v in 8 to 80 bits, fewer the nearer it is to zero. It is an error if v exceeds width signed bits. */
    public void writeVarint(long v, int width) {
        checkSigned(v, width);
        writeUvarint(Bits.zigzag(v), 64);
    }

    /** Writes v as its difference from a value that the reader also holds, in 1 to 76 bits. */
    public void writeDelta(long v, long baseline) {
        long difference = Bits.zigzag(v - baseline);
        int width = Bits.width(difference), k = Bits.width(width + 1) - 1;
        writeBits((Bits.low(width + 1, k) << 1 | 1) << k, 2 * k + 1);
        if (width > 1) writeBits(Bits.low(difference, width - 1), width - 1);
    }

    /** Writes the length of a list of at most limit items. */
    public void writeCount(int count, int limit) {
        if (count > limit) fault.set("length %d exceeds the limit of %d; send less or raise the limit", count, limit, 0);
        writeRange(count, 0, limit);
    }

    /** Reports whether an array has the length that its schema gives, and fails the writer if not. */
    public boolean checkLength(int length, int wanted) {
        if (length != wanted) fault.set("an array has %d items, and its schema %d", length, wanted, 0);
        return length == wanted;
    }

    /** Writes the size of data, at most limit, and then data, without aligning. */
    public void writeBytes(ByteList data, int limit) {
        writeCount(data.size(), limit);
        writeRaw(data.array(), 0, data.size());
    }

    /** Writes text as UTF-8, of at most limit bytes. Null is empty. Half a surrogate pair is an error. */
    public void writeString(String text, int limit) {
        if (text == null) text = "";
        int size = Utf8.size(text);
        if (size < 0) fail("text has half a surrogate pair; cut strings between characters");
        writeCount(size, limit);
        for (int i = 0, c; i < text.length() && !failed(); i += Character.charCount(c)) {
            c = text.codePointAt(i);
            writeBits(Utf8.bytes(c), 8 * Utf8.size(c));
        }
    }

    /** Writes count bytes of data, from start, with no length and without aligning. */
    public void writeRaw(byte[] data, int start, int count) {
        int end = start + count;
        for (; end - start >= 8 && !failed(); start += 8) writeBits(Bits.load(data, start), 64);
        for (; start < end && !failed(); start++) writeBits(data[start] & 0xff, 8);
    }

    /** Writes zero bits up to the next byte boundary. */
    public void align() {
        writeBits(0, -length & 7);
    }

    /** Keeps the first n bits and takes back the rest. It does not clear an error. */
    public void truncate(int n) {
        if (n < 0 || n > length) fault.set("cannot truncate to %d bits; pass an earlier length", n, 0, 0);
        if (failed()) return;
        length = n;
        buffer[n >> 3] &= (byte) ((1 << (n & 7)) - 1);
    }
}
