#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;

namespace Gamewire
{
    /// <summary>
    /// A list that keeps its items when it shrinks, so that decoding into it again allocates nothing. It owns the
    /// objects that it is given: decoding overwrites them. It is for one thread at a time.
    /// </summary>
    public sealed class WireList<T> : IReadOnlyList<T>
    {
        private readonly Func<T>? create;
        private T[] items = Array.Empty<T>();
        private int made; // how many of items have ever been in the list

        /// <summary>Makes an empty list. If T is a class, create must make an item.</summary>
        public WireList(Func<T>? create = null) => this.create = create;

        /// <summary>The number of items.</summary>
        public int Count { get; private set; }

        /// <summary>Item i.</summary>
        public ref T this[int i] => ref items[i < Count ? i : throw new ArgumentOutOfRangeException(nameof(i))];

        T IReadOnlyList<T>.this[int i] => this[i];

        /// <summary>Returns the items, which are valid until the list next grows.</summary>
        public Span<T> AsSpan() => new Span<T>(items, 0, Count);

        /// <summary>Appends an item.</summary>
        public void Add(T item)
        {
            Reserve(Count + 1);
            items[Count++] = item;
            made = Math.Max(made, Count);
        }

        internal void Append(ReadOnlySpan<T> more)
        {
            int start = Count;
            Resize(start + more.Length);
            more.CopyTo(AsSpan().Slice(start));
        }

        /// <summary>Replaces the items with others.</summary>
        public void SetAll(ReadOnlySpan<T> others)
        {
            Resize(others.Length);
            others.CopyTo(AsSpan());
        }

        /// <summary>Removes all items.</summary>
        public void Clear() => Count = 0;

        /// <summary>Sets the number of items. Those that this adds hold whatever was last in their place, so overwrite them.</summary>
        public void Resize(int count)
        {
            if (count < 0) throw new ArgumentOutOfRangeException(nameof(count));
            Reserve(count);
            for (; create != null && made < count; made++) items[made] = create();
            Count = count;
        }

        private void Reserve(int count)
        {
            if (count > items.Length) Array.Resize(ref items, Math.Max(count, 2 * items.Length));
        }

        /// <summary>Lets foreach run over the items without allocating.</summary>
        public ArraySegment<T>.Enumerator GetEnumerator() => new ArraySegment<T>(items, 0, Count).GetEnumerator();

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
