package gamewire;

import java.util.Arrays;

/** A codec for the members of an enum, whose codes are their ordinals. Any thread may use it. */
public final class EnumCodec<E extends Enum<E>> {
    private final String name;
    private final E[] members;
    private final int[] since, older; // for each member, its version, and the index of what earlier ones get
    private int newest = 1;

    /** Makes a codec from what an enum's values method returns, which it keeps. */
    public EnumCodec(String name, E[] members) {
        Arithmetic.require(members.length > 0, "an enum needs a member");
        this.name = name;
        this.members = members;
        since = new int[members.length];
        older = new int[members.length];
        Arrays.fill(since, 1);
    }

    /** Is called by generated code, for a member that a version added. Earlier ones get the member at olderIndex. */
    public EnumCodec<E> added(int index, int version, int olderIndex) {
        since[index] = version;
        older[index] = olderIndex;
        newest = Math.max(newest, version);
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

    /** Returns an entity's code for one of the versions that gave the enum members. */
    public long encode(E v, int version) {
        if (v == null) return 0;
        int index = standIn(v.ordinal(), version);
        if (since[index] < version) return 0;
        return count(index, version, version) + (version == 1 ? 0 : 1);
    }

    /** Returns the member that an entity's code for version 1 stands for. */
    public E decodeFirst(long code) {
        return nth(code, 1, 1);
    }

    /** Returns the member that an entity's code for a later version stands for, given that of the earlier codes. */
    public E decode(E earlier, long code, int version) {
        return code == 0 ? earlier : nth(code - 1, version, version);
    }

    /** Writes the code of v. Null is an error. */
    public void write(BitWriter w, E v) {
        if (v == null) w.fail("null is not a member of " + name);
        else if (w.knows(newest)) w.writeRange(v.ordinal(), 0, members.length - 1);
        else w.writeRange(count(standIn(v.ordinal(), w.version()), 1, w.version()), 0, count(members.length, 1, w.version()) - 1);
    }

    /** Reads a member. A code above the last is an error. After any error it returns the first. */
    public E read(BitReader r) {
        if (r.knows(newest)) return decode(r.readRange(0, members.length - 1));
        return nth(r.readRange(0, count(members.length, 1, r.version()) - 1), 1, r.version());
    }

    private int standIn(int index, int version) {
        while (since[index] > version) index = older[index];
        return index;
    }

    /** Counts the members before an index that came in the versions first to last. */
    private int count(int end, int first, int last) {
        int count = 0;
        for (int i = 0; i < end; i++) {
            if (since[i] >= first && since[i] <= last) count++;
        }
        return count;
    }

    /** Returns a member by its rank among those of the versions first to last, or else the first of them. */
    private E nth(long rank, int first, int last) {
        if (rank < 0 || rank >= count(members.length, first, last)) rank = 0;
        for (int i = 0; ; i++) {
            if (since[i] < first || since[i] > last) continue;
            if (rank == 0) return members[i];
            rank--;
        }
    }
}
