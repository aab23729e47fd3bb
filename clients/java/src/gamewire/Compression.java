package gamewire;

import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/**
 * The wrapping of a compressed message, whose body is its encoded fields. A payload is a 0 and the body, or a 1, the
 * body's size as a varint, and raw deflate. Each call allocates; any thread may make one.
 */
public final class Compression {
    private static final int STORED = 0, DEFLATED = 1;
    private static final long MAX_RATIO = 4 * 258; // at best, two bits stand for a match of 258 bytes

    private Compression() {}

    /** Picks a version's limit from those of each, from 1. The last serves all later versions. */
    public static int limit(int version, int... limits) {
        return limits[(version < 1 || version > limits.length ? limits.length : version) - 1];
    }

    /** Returns a writer for the body of a message that is to go in w. */
    public static BitWriter begin(BitWriter w) {
        var body = new BitWriter();
        body.setVersion(w.version());
        return body;
    }

    /** Writes a body of at most limit bytes, compressed if that makes it smaller, or passes on its error. */
    public static void write(BitWriter w, BitWriter body, int limit) {
        if (body.failed()) {
            w.fail("compressed content: " + body.error());
            return;
        }
        int size = body.byteCount();
        var payload = new BitWriter();
        if (!deflate(payload, body.buffer(), size) || payload.byteCount() > size) {
            payload.reset();
            payload.writeBits(STORED, 8);
            payload.writeRaw(body.buffer(), 0, size);
        }
        w.writeCount(payload.byteCount(), limit + 1);
        w.writeRaw(payload.buffer(), 0, payload.byteCount());
    }

    /** Reports false if the stream would be longer than its content. */
    private static boolean deflate(BitWriter payload, byte[] content, int size) {
        var deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
        try {
            deflater.setInput(content, 0, size);
            deflater.finish();
            byte[] stream = new byte[size];
            payload.writeBits(DEFLATED, 8);
            payload.writeUvarint(size, 32);
            payload.writeRaw(stream, 0, deflater.deflate(stream));
            return deflater.finished();
        } finally {
            deflater.end();
        }
    }

    /**
     * Reads a payload, and returns a reader of its body. One that states more than limit bytes, or more than it
     * could hold, fails r before any is inflated.
     */
    public static BitReader open(BitReader r, int limit) {
        var payload = new ByteList();
        r.readBytes(payload, limit + 1);
        var body = new BitReader();
        body.reset(payload.array(), 0, payload.size());
        long method = body.readBits(8);
        if (method == DEFLATED) inflate(body, payload.array(), readSize(body, limit));
        else if (method != STORED) body.fail("the method is not deflate");
        body.setVersion(r.version());
        return body;
    }

    private static int readSize(BitReader payload, int limit) {
        long size = 0;
        for (int shift = 0, more = 1; more != 0; shift += 7) {
            long group = payload.readBits(8);
            if (shift == 63 && group > 1) payload.fail("the size exceeds 64 bits");
            size |= (group & 0x7f) << shift;
            more = (int) group & 0x80;
        }
        if (size < 0 || size > limit) payload.fail(Long.toUnsignedString(size) + " bytes exceed the limit of " + limit);
        if (size > payload.remaining() / 8 * MAX_RATIO) payload.fail("the stream cannot hold the size that it states");
        return (int) size;
    }

    /** Points the reader of a payload at its content. */
    private static void inflate(BitReader reader, byte[] payload, int size) {
        if (reader.failed()) return;
        var inflater = new Inflater(true);
        try {
            inflater.setInput(payload, reader.position() / 8, reader.remaining() / 8);
            byte[] content = new byte[size + 1]; // the spare byte shows content that is too long
            if (inflater.inflate(content) != size || !inflater.finished()) reader.fail("the content is not of the stated size");
            else if (inflater.getRemaining() > 0) reader.fail("bytes follow the end of the stream");
            else reader.reset(content, 0, size);
        } catch (DataFormatException e) {
            reader.fail("the stream is damaged: " + e.getMessage());
        } finally {
            inflater.end();
        }
    }

    /** Fails r if the reader that {@link #open} returned has failed, or has a whole byte left. */
    public static void close(BitReader r, BitReader body) {
        if (body.remaining() >= 8) body.fail("bytes follow the last field");
        if (body.failed()) r.fail("compressed content: " + body.error());
    }
}
