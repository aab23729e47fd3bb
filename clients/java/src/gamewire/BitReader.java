package gamewire;

import java.nio.charset.StandardCharsets;
import java.util.Objects;

/**
 * Takes bit fields from an array. No input makes it throw, loop, or allocate more than the input could hold. Errors
 * are sticky: after the first, reads return zero or the low end of their range, so check {@link #failed} once, at
 * the end. A reader is for one thread at a time. It never changes its input, and nothing that it returns points
 * into it.
 */
public final class BitReader {
    private final Fault fault = new Fault();
    private byte[] data = {};
    private int offset; // of the input in data
    private int position;
    private int version;
    private int end; // in bits; equal to position after an error

    /** Makes a reader with no input. */
    public BitReader() {}

    /** Starts reading input, which must not change meanwhile, and clears any error. */
    public void reset(byte[] input) {
        reset(input, 0, input.length);
    }

    /** Starts reading count bytes of input, from start. */
    public void reset(byte[] input, int start, int count) {
        offset = Objects.checkFromIndexSize(start, count, input.length);
        data = input;
        position = 0;
        version = 0;
        fault.clear();
        if (count > Integer.MAX_VALUE / 8) failAt(0, "an int cannot count the bits of %d bytes; split the input", count, 0, 0);
        else end = 8 * count;
    }

    /** Says which version of the schema the writer of these bits had. Zero means the newest, and a reset returns to that. */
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

    /** Returns the number of bits read. After an error, the bit at which it arose. */
    public int position() {
        return position;
    }

    /** Returns the number of unread bits, counting the last byte's padding. Zero after an error. */
    public int remaining() {
        return end - position;
    }

    /** Reports whether there has been an error since the last reset. */
    public boolean failed() {
        return fault.isSet();
    }

    /** Returns the first error and the bit at which it arose, or null. */
    public String error() {
        return failed() ? "read at bit " + position + ": " + fault : null;
    }

    /** Makes cause the reader's error, unless it has one. */
    public void fail(String cause) {
        fault.set(cause);
        end = position;
    }

    private long failAt(int bit, String format, long a, long b, long c) {
        if (!failed()) position = end = bit;
        fault.set(format, a, b, c);
        return 0;
    }

    private long failAt(int bit, String cause) {
        return failAt(bit, cause, 0, 0, 0);
    }

    private boolean has(long n) {
        if (n > remaining()) failAt(position, "input ends early: %d bits wanted, %d left", n, remaining(), 0);
        return !failed();
    }

    /** Reads an unsigned field of n bits, 0 to 64. */
    public long readBits(int n) {
        if (n < 0 || n > 64) return failAt(position, Fault.BAD_WIDTH, n, 0, 0);
        if (n == 0 || !has(n)) return 0;
        int at = offset + (position >> 3), skip = position & 7;
        position += n;
        if (skip + n <= 64 && data.length - at >= 8) return Bits.low(Bits.load(data, at) >>> skip, n);
        long v = (data[at] & 0xff) >> skip;
        for (int got = 8 - skip; got < n; got += 8) v |= (data[++at] & 0xffL) << got;
        return Bits.low(v, n);
    }

    /** Reads one bit. */
    public boolean readBool() {
        return readBits(1) != 0;
    }

    /** Reads a set of flags. One outside mask is an error. */
    public long readFlags(long mask) {
        int start = position;
        long v = readBits(Bits.width(mask));
        return (v & ~mask) == 0 ? v : failAt(start, "a bit is no flag; check that both sides use the same flags");
    }

    /** Reads n bits of two's complement. */
    public long readSigned(int n) {
        return Bits.signExtend(readBits(n), n);
    }

    /** Reads a value in lo..hi. One above hi is an error. */
    public long readRange(long lo, long hi) {
        int start = position;
        if (lo > hi) failAt(start, "%d..%d is empty; give the low end first", lo, hi, 0);
        long above = readBits(Bits.width(hi - lo));
        if (Long.compareUnsigned(above, hi - lo) > 0) {
            above = failAt(start, "a value is outside %d..%d; check that both sides use the same range", lo, hi, 0);
        }
        return lo + above;
    }

    /** Reads 32 IEEE 754 bits. A peer can send NaN or an infinity this way. */
    public float readFloat32() {
        return Codes.toFloat32(readBits(32));
    }

    /** Reads 64 IEEE 754 bits. */
    public double readFloat64() {
        return Codes.toFloat64(readBits(64));
    }

    /** Reads an unsigned varint. One that exceeds width bits or is not in its shortest form is an error. */
    public long readUvarint(int width) {
        int start = position;
        long v = 0;
        for (int shift = 0; ; shift += 7) {
            long group = readBits(8);
            if (failed()) return 0;
            if (shift == 63 && group > 1) return failAt(start, "varint exceeds 64 bits");
            if (shift > 0 && group == 0) return failAt(start, "varint is not in its shortest form");
            v |= (group & 0x7f) << shift;
            if (group < 0x80) return Bits.low(v, width) == v ? v : failAt(start, "varint exceeds %d bits", width, 0, 0);
        }
    }

    /** Reads what {@link BitWriter#writeVarint} wrote. */
    public long readVarint(int width) {
        return Bits.unzigzag(readUvarint(width));
    }

    /** Reads what {@link BitWriter#writeDelta} wrote against the same baseline. */
    public long readDelta(long baseline) {
        int start = position, k = 0;
        while (k < 7 && !readBool()) k++;
        int width = k == 7 ? 65 : (1 << k | (int) readBits(k)) - 1;
        if (width > 64) failAt(start, "delta exceeds 64 bits");
        long difference = width == 0 ? 0 : 1L << (width - 1) | readBits(width - 1);
        return failed() ? 0 : baseline + Bits.unzigzag(difference);
    }

    /**
     * Reads the length of a list whose items take at least itemBits each. It is an error if the rest of the input
     * cannot hold that many, so the result is safe to loop over or allocate for.
     */
    public int readCount(int limit, int itemBits) {
        int start = position, count = (int) readRange(0, limit);
        if (itemBits <= 0 || count <= remaining() / itemBits) return count;
        return (int) failAt(start, "input ends early: %d items of %d bits announced, %d bits left", count, itemBits, remaining());
    }

    /** Replaces the content of into with what {@link BitWriter#writeBytes} wrote. */
    public void readBytes(ByteList into, int limit) {
        into.resize(readCount(limit, 8));
        readRaw(into.array(), 0, into.size());
    }

    /**
     * Reads what {@link BitWriter#writeString} wrote. If the text is that of reuse, which may be null, it returns
     * reuse and allocates nothing. Bytes that are not UTF-8 are an error.
     */
    public String readString(int limit, String reuse) {
        int size = readCount(limit, 8), start = position;
        if (size == 0) return "";
        if (reuse != null && matches(reuse, start, size)) return reuse;
        position = start;
        byte[] bytes = new byte[size];
        readRaw(bytes, 0, size);
        String text = new String(bytes, StandardCharsets.UTF_8);
        if (matches(text, start, size)) return text; // nothing was replaced
        failAt(start, "text is not UTF-8");
        return "";
    }

    /** Reads size bytes from bit start, and stops early unless they are those of text. */
    private boolean matches(String text, int start, int size) {
        position = start;
        if (Utf8.size(text) != size) return false;
        for (int i = 0, c; i < text.length(); i += Character.charCount(c)) {
            c = text.codePointAt(i);
            if (Utf8.bytes(c) != readBits(8 * Utf8.size(c))) return false;
        }
        return true;
    }

    /** Copies the next count bytes to into, from start. After an error it copies nothing. */
    public void readRaw(byte[] into, int start, int count) {
        if (!has(8L * count)) return;
        int stop = start + count;
        for (; stop - start >= 8; start += 8) Bits.store(into, start, readBits(64));
        for (; start < stop; start++) into[start] = (byte) readBits(8);
    }

    /** Skips to the next byte boundary. It is an error if a skipped bit is set. */
    public void align() {
        int start = position;
        if (readBits(-start & 7) != 0) failAt(start, "padding is not zero; check that both sides use the same layout");
    }
}
