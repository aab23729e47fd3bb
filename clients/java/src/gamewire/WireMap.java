package gamewire;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * A map that is kept in order of key, and keeps its memory when it shrinks. It owns the objects that it is given:
 * decoding overwrites them. It is for one thread at a time.
 */
public final class WireMap<K, V> {
    private final ArrayList<K> keys = new ArrayList<>();
    private final ArrayList<V> values = new ArrayList<>(); // those beyond the keys are spare
    private final Comparator<? super K> order;
    private final Supplier<V> factory;

    /** Makes an empty map that calls factory when it needs another value. */
    public WireMap(Comparator<? super K> order, Supplier<V> factory) {
        this.order = order;
        this.factory = factory;
    }

    /** Orders texts as their UTF-8 is ordered. */
    public static int compareText(String a, String b) {
        for (int i = 0; i < a.length() && i < b.length(); i++) {
            if (a.charAt(i) != b.charAt(i)) return rank(a.charAt(i)) - rank(b.charAt(i));
        }
        return a.length() - b.length();
    }

    /** A surrogate is part of a character above all that have none. */
    private static int rank(char unit) {
        return Character.isSurrogate(unit) ? unit + Character.MAX_VALUE : unit;
    }

    /** Returns the number of entries. */
    public int size() {
        return keys.size();
    }

    /** Returns key i, in order. Do not change one that is an array. */
    public K keyAt(int i) {
        return keys.get(i);
    }

    /** Returns the value of key i. */
    public V valueAt(int i) {
        return values.get(Objects.checkIndex(i, size()));
    }

    /** Replaces the value of key i. */
    public void setValueAt(int i, V value) {
        values.set(Objects.checkIndex(i, size()), value);
    }

    /** Reports whether there is an entry for a key. */
    public boolean containsKey(K key) {
        return find(key) >= 0;
    }

    /** Returns the value of a key, or null if it has none. */
    public V get(K key) {
        int at = find(key);
        return at < 0 ? null : values.get(at);
    }

    /** Sets the value of a key. It copies a key that is an array. */
    public void put(K key, V value) {
        values.set(place(copy(key)), value);
    }

    /** The caller's array may be a field that the next message overwrites. */
    @SuppressWarnings("unchecked")
    private K copy(K key) {
        if (key instanceof int[] ints) return (K) ints.clone();
        if (key instanceof long[] longs) return (K) longs.clone();
        return key;
    }

    /** Removes the entry for a key, and reports whether there was one. Its value is then the caller's. */
    public boolean remove(K key) {
        if (!retire(key)) return false;
        values.remove(values.size() - 1); // the caller may have moved it to another key
        return true;
    }

    /** Removes the entry for a key, and keeps its value as the last spare. */
    private boolean retire(K key) {
        int at = find(key);
        if (at < 0) return false;
        keys.remove(at);
        values.add(values.remove(at));
        return true;
    }

    /** Removes all entries. */
    public void clear() {
        keys.clear();
    }

    /** Is called by generated code. It takes the keys of another map, and leaves the values to be overwritten. */
    public void copyKeys(WireMap<K, V> other) {
        if (other == this) return;
        keys.clear();
        for (int i = 0; i < other.size(); i++) keys.add(other.keyAt(i));
        while (values.size() < size()) values.add(factory.get());
    }

    /** Is called by generated code. It reports whether another map has the same keys. */
    public boolean sameKeys(WireMap<K, V> other) {
        boolean same = size() == other.size();
        for (int i = 0; same && i < size(); i++) same = order.compare(keyAt(i), other.keyAt(i)) == 0;
        return same;
    }

    /** Is called by generated code. It fails w if there are more entries than limit. */
    public void checkCount(BitWriter w, int limit) {
        if (size() > limit) w.fail("a map has more than its " + limit + " entries");
    }

    /** Is called by generated code. It returns the index for a key that r has read, which must follow that of the last. */
    public int admit(BitReader r, K key, int last, int limit) {
        int at = place(key);
        if (at <= last) r.fail("a map's key is repeated or out of order");
        if (size() > limit) r.fail("a map has more than its " + limit + " entries");
        return at;
    }

    /** Is called by generated code. It removes a key that r has read, which must be there. */
    public void evict(BitReader r, K key) {
        if (!retire(key)) r.fail("a delta removes a key that its baseline lacks");
    }

    private int find(K key) {
        return Collections.binarySearch(keys, key, order);
    }

    /** Is called by generated code. It returns the index of a key. If that is new, its value is a spare one. */
    public int place(K key) {
        int at = find(key);
        if (at >= 0) return at;
        if (values.size() == size()) values.add(~at, factory.get());
        else if (~at < size()) values.add(~at, values.remove(values.size() - 1));
        keys.add(~at, key);
        return ~at;
    }
}
