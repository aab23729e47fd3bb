#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;

namespace Gamewire
{
    /// <summary>
    /// A map that is kept in order of key, and keeps its memory when it shrinks. It owns the objects that it is
    /// given: decoding overwrites them. It is for one thread at a time.
    /// </summary>
    public sealed class WireMap<TKey, TValue> : IReadOnlyCollection<KeyValuePair<TKey, TValue>>
    {
        private static readonly IComparer<TKey> Natural = new Utf8Order() as IComparer<TKey> ?? Comparer<TKey>.Default;

        private readonly IComparer<TKey> order;
        private readonly Func<TValue>? create;
        private readonly List<TKey> keys = new List<TKey>();
        private readonly WireList<TValue> values;

        /// <summary>Makes an empty map. If TValue is a class, create must make a value.</summary>
        /// <remarks>Generated code gives compare for a key that is an array, or an enum, which Mono's own comparer would box.</remarks>
        public WireMap(Func<TValue>? create = null, Comparison<TKey>? compare = null)
        {
            order = compare == null ? Natural : Comparer<TKey>.Create(compare);
            this.create = create;
            values = new WireList<TValue>(create);
        }

        /// <summary>The number of entries.</summary>
        public int Count => keys.Count;

        /// <summary>The value of a key. Setting it adds an entry if there is none, and copies a key that is an array.</summary>
        /// <exception cref="KeyNotFoundException">There is no value to get.</exception>
        public TValue this[TKey key]
        {
            get => TryGetValue(key, out TValue value) ? value : throw new KeyNotFoundException($"the map has no key {key}");
            set => values[Place(typeof(TKey).IsArray ? Copy(key) : key)] = value;
        }

        // The caller's array may be a field that the next message overwrites.
        private static TKey Copy(TKey array) => (TKey)((Array)(object)array!).Clone();

        /// <summary>Returns key i, in order. Do not change one that is an array.</summary>
        public TKey KeyAt(int i) => keys[i];

        /// <summary>Returns the value of key i.</summary>
        public ref TValue ValueAt(int i) => ref values[i];

        /// <summary>Reports whether there is an entry for a key.</summary>
        public bool ContainsKey(TKey key) => keys.BinarySearch(key, order) >= 0;

        /// <summary>Finds the value of a key, and reports whether it has one.</summary>
        public bool TryGetValue(TKey key, out TValue value)
        {
            int at = keys.BinarySearch(key, order);
            value = at >= 0 ? values[at] : default!;
            return at >= 0;
        }

        /// <summary>Removes the entry for a key, and reports whether there was one. Its value is then the caller's.</summary>
        public bool Remove(TKey key)
        {
            if (!Retire(key)) return false;
            if (create == null) return true;
            values.Add(create()); // in the spare's place, since the caller may have moved that to another key
            values.Resize(Count);
            return true;
        }

        // Removes the entry for a key, and keeps its value as the first spare.
        private bool Retire(TKey key)
        {
            int at = keys.BinarySearch(key, order);
            if (at < 0) return false;
            Move(at, Count - 1);
            keys.RemoveAt(at);
            values.Resize(Count);
            return true;
        }

        /// <summary>Removes all entries.</summary>
        public void Clear()
        {
            keys.Clear();
            values.Clear();
        }

        /// <summary>Is called by generated code. It takes the keys of another map, and leaves the values to be overwritten.</summary>
        public void CopyKeys(WireMap<TKey, TValue> other)
        {
            if (other == this) return;
            keys.Clear();
            foreach (TKey key in other.keys) keys.Add(key);
            values.Resize(Count);
        }

        /// <summary>Is called by generated code. It reports whether another map has the same keys.</summary>
        public bool SameKeys(WireMap<TKey, TValue> other)
        {
            bool same = Count == other.Count;
            for (int i = 0; same && i < Count; i++) same = order.Compare(keys[i], other.keys[i]) == 0;
            return same;
        }

        /// <summary>Is called by generated code. It fails w if there are more entries than limit.</summary>
        public void CheckCount(BitWriter w, int limit)
        {
            if (Count > limit) w.Fail($"a map has more than its {limit} entries");
        }

        /// <summary>Is called by generated code. It returns the index for a key that r has read, which must follow that of the last.</summary>
        public int Admit(BitReader r, TKey key, int last, int limit)
        {
            int at = Place(key);
            if (at <= last) r.Fail("a map's key is repeated or out of order");
            if (Count > limit) r.Fail($"a map has more than its {limit} entries");
            return at;
        }

        /// <summary>Is called by generated code. It removes a key that r has read, which must be there.</summary>
        public void Evict(BitReader r, TKey key)
        {
            if (!Retire(key)) r.Fail("a delta removes a key that its baseline lacks");
        }

        /// <summary>Is called by generated code. It returns the index of a key. If that is new, its value is a spare one.</summary>
        public int Place(TKey key)
        {
            int at = keys.BinarySearch(key, order);
            if (at >= 0) return at;
            keys.Insert(~at, key);
            values.Resize(Count);
            Move(Count - 1, ~at);
            return ~at;
        }

        // Moves one value, and shifts those between its two places.
        private void Move(int from, int to)
        {
            Span<TValue> all = values.AsSpan();
            TValue moved = all[from];
            if (from < to) all.Slice(from + 1, to - from).CopyTo(all.Slice(from));
            else all.Slice(to, from - to).CopyTo(all.Slice(to + 1));
            all[to] = moved;
        }

        /// <summary>Runs over the entries in order. KeyAt and ValueAt do so without allocating.</summary>
        public IEnumerator<KeyValuePair<TKey, TValue>> GetEnumerator()
        {
            for (int i = 0; i < Count; i++) yield return new KeyValuePair<TKey, TValue>(keys[i], values[i]);
        }

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    /// <summary>Orders texts as their UTF-8 is ordered. Null is empty.</summary>
    internal sealed class Utf8Order : IComparer<string?>
    {
        public int Compare(string? a, string? b)
        {
            string x = a ?? "", y = b ?? "";
            for (int i = 0; i < x.Length && i < y.Length; i++)
            {
                if (x[i] != y[i]) return Rank(x[i]) - Rank(y[i]);
            }
            return x.Length - y.Length;
        }

        // A surrogate is part of a character above all that have none.
        private static int Rank(char unit) => char.IsSurrogate(unit) ? unit + char.MaxValue : unit;
    }
}
