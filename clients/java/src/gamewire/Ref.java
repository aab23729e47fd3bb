package gamewire;

/**
 * A reference to an entity of type T, which never resolves to a later user of its id. It is mutable so that decoding
 * can reuse it, and is for one thread at a time.
 */
public final class Ref<T> {
    /** The bits of the entity's id. */
    public long id;

    /** Tells the users of one id apart. It has 32 bits. */
    public long life;

    /** Makes a reference to no entity. */
    public Ref() {}

    /** Sets both parts. */
    public void set(long id, long life) {
        this.id = id;
        this.life = life;
    }

    /** Copies the parts of other. */
    public void set(Ref<T> other) {
        set(other.id, other.life);
    }

    /** Reports whether it refers to no entity. */
    public boolean isZero() {
        return id == 0 && life == 0;
    }

    /** Writes the reference. One to no entity takes a bit. */
    public void write(BitWriter w) {
        if (!w.writeIf(!isZero())) return;
        w.writeUvarint(id, 64);
        w.writeUvarint(life, 32);
    }

    /** Reads what {@link #write} wrote. */
    public static void read(BitReader r, Ref<?> into) {
        if (r.readBool()) into.set(r.readUvarint(64), r.readUvarint(32));
        else into.set(0, 0);
    }

    /** Stores its codes as an entity has them from index at, and returns the index after the last. */
    public int getCodes(long[] codes, int at) {
        codes[at++] = Codes.ofBool(!isZero());
        if (isZero()) return at;
        codes[at++] = id;
        codes[at++] = Bits.low(life, 32);
        return at;
    }

    /** Undoes {@link #getCodes}. */
    public static void fromCodes(long[] codes, int at, Ref<?> into) {
        if (codes[at] == 0) into.set(0, 0);
        else into.set(codes[at + 1], Bits.low(codes[at + 2], 32));
    }
}
