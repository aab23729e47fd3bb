package gamewire;

import java.util.Arrays;

/** A codec for the members of an enum, whose codes are their ordinals. Any thread may use it. */
public final class EnumCodec<E extends Enum<E>> {
    private final String name;
    private final E[] members;
    private Added[] added = {};

    private record Added(int index, int since, int older) {}

    /** Makes a codec from what an enum's values method returns, which it keeps. */
    public EnumCodec(String name, E[] members) {
        Arithmetic.require(members.length > 0, "an enum needs a member");
        this.name = name;
        this.members = members;
    }

    /**
     * Is called by generated code, in order of index, for each member that a version added. Builds before that version
     * get the member at the index older.
     */
    public EnumCodec<E> added(int index, int since, int older) {
        added = Arrays.copyOf(added, added.length + 1);
        added[added.length - 1] = new Added(index, since, older);
        return this;
    }

    /** Returns the code of v, or of the first member if v is null. */
    public long encode(E v) {
        return v == null ? 0 : v.ordinal();
    }

    /** Returns the member that a code stands for, or else the first. */
    public E decode(long code) {
        return members[code >= 0 && code < members.length ? (int) code : 0];
    }

    /** Writes the code of v. Null is an error. */
    public void write(BitWriter w, E v) {
        if (v == null) w.fail("null is not a member of " + name);
        int index = known(w, (int) encode(v));
        int code = index, last = members.length - 1;
        for (Added member : added) {
            if (w.knows(member.since)) continue;
            last--;
            if (member.index < index) code--;
        }
        w.writeRange(code, 0, last);
    }

    /** Returns the index of the member that the writer's version gets for another. */
    private int known(BitWriter w, int index) {
        for (Added member : added) {
            if (member.index == index && !w.knows(member.since)) return known(w, member.older);
        }
        return index;
    }

    /** Reads a member. A code above the last is an error. After any error it returns the first. */
    public E read(BitReader r) {
        int last = members.length - 1;
        for (Added member : added) {
            if (!r.knows(member.since)) last--;
        }
        long index = r.readRange(0, last);
        for (Added member : added) {
            if (!r.knows(member.since) && member.index <= index) index++;
        }
        return decode(index);
    }
}
