package gamewire;

import java.nio.charset.StandardCharsets;

/** Turns the plain fields of an entity into codes, and back. What is out of range clamps or wraps. */
public final class Codes {
    private Codes() {}

    /** Returns 1 for true. */
    public static long ofBool(boolean v) {
        return v ? 1 : 0;
    }

    /** Returns the low n bits of v. */
    public static long ofSigned(long v, int n) {
        return Bits.low(v, n);
    }

    /** Takes the low n bits of a code as two's complement. */
    public static long toSigned(long code, int n) {
        return Bits.signExtend(code, n);
    }

    /** Returns v - lo, after clamping v. */
    public static long ofRange(long v, long lo, long hi) {
        return Arithmetic.clamp(v, lo, hi) - lo;
    }

    /** As {@link #ofRange}, for an unsigned v. */
    public static long ofUnsignedRange(long v, long lo, long hi) {
        return ofRange(v < 0 ? hi : v, lo, hi);
    }

    /** Returns lo + code, but at most hi. */
    public static long toRange(long code, long lo, long hi) {
        return Long.compareUnsigned(code, hi - lo) > 0 ? hi : lo + code;
    }

    /** Returns the IEEE 754 bits of v. */
    public static long ofFloat32(float v) {
        return Integer.toUnsignedLong(Float.floatToRawIntBits(v));
    }

    /** Takes the low 32 bits of a code as a float. */
    public static float toFloat32(long code) {
        return Float.intBitsToFloat((int) code);
    }

    /** Returns the IEEE 754 bits of v. */
    public static long ofFloat64(double v) {
        return Double.doubleToRawLongBits(v);
    }

    /** Takes a code as a double. */
    public static double toFloat64(long code) {
        return Double.longBitsToDouble(code);
    }

    /** Returns the code of a list's length. */
    public static long ofCount(int count) {
        return count;
    }

    /** Takes a code as a list's length, but at most limit. */
    public static int toCount(long code, int limit) {
        return (int) toRange(code, 0, limit);
    }

    /** Stores a count and the bytes from index at, and returns the index after the last. */
    public static int ofBytes(ByteList bytes, long[] codes, int at) {
        codes[at++] = bytes.size();
        for (int i = 0; i < bytes.size(); i++) codes[at++] = bytes.get(i) & 0xff;
        return at;
    }

    /** Undoes {@link #ofBytes}, and returns the same index. */
    public static int toBytes(long[] codes, int at, int limit, ByteList bytes) {
        bytes.resize(toCount(codes[at++], limit));
        for (int i = 0; i < bytes.size(); i++) bytes.set(i, (byte) codes[at++]);
        return at;
    }

    /** Is {@link #ofBytes} for a text's UTF-8. Null is empty, and so is a text with half a surrogate pair. */
    public static int ofText(String text, long[] codes, int at) {
        if (text == null || Utf8.size(text) < 0) text = "";
        codes[at++] = Utf8.size(text);
        for (int i = 0, c; i < text.length(); i += Character.charCount(c)) {
            c = text.codePointAt(i);
            for (int k = 0; k < Utf8.size(c); k++) codes[at++] = Utf8.bytes(c) >> 8 * k & 0xff;
        }
        return at;
    }

    /** Undoes {@link #ofText}. It allocates nothing if that gives the text of reuse. Bytes that are not UTF-8 give "". */
    public static String toText(long[] codes, int at, int limit, String reuse) {
        int size = toCount(codes[at++], limit);
        if (size == 0) return "";
        if (reuse != null && matches(reuse, codes, at, size)) return reuse;
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) bytes[i] = (byte) codes[at + i];
        String text = new String(bytes, StandardCharsets.UTF_8);
        return matches(text, codes, at, size) ? text : ""; // unless something was replaced
    }

    private static boolean matches(String text, long[] codes, int at, int size) {
        if (Utf8.size(text) != size) return false;
        for (int i = 0, c; i < text.length(); i += Character.charCount(c)) {
            c = text.codePointAt(i);
            for (int k = 0; k < Utf8.size(c); k++) {
                if ((byte) codes[at++] != (byte) (Utf8.bytes(c) >> 8 * k)) return false;
            }
        }
        return true;
    }
}
