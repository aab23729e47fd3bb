package wire

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/gamewire/gamewire/bitstream"
)

// keyPools has a *sync.Pool of *[]K under a nil *K, for each type of key.
var keyPools sync.Map

func keyPool[K any]() *sync.Pool {
	pool, ok := keyPools.Load((*K)(nil))
	if !ok {
		pool, _ = keyPools.LoadOrStore((*K)(nil), &sync.Pool{New: func() any { return new([]K) }})
	}
	return pool.(*sync.Pool)
}

// Sorted yields a map's entries in order of key. It reuses its working memory.
func Sorted[M ~map[K]V, K cmp.Ordered, V any](m M) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { yieldSorted(m, slices.Sort, yield) }
}

// SortedFunc is [Sorted] for keys that are arrays.
func SortedFunc[M ~map[K]V, K comparable, V any](m M, compare func(a, b K) int) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		yieldSorted(m, func(keys []K) { slices.SortFunc(keys, compare) }, yield)
	}
}

func yieldSorted[K comparable, V any](m map[K]V, sort func([]K), yield func(K, V) bool) {
	pool := keyPool[K]()
	scratch := pool.Get().(*[]K)
	keys := (*scratch)[:0]
	for key := range m {
		keys = append(keys, key)
	}
	sort(keys)
	for _, key := range keys {
		if !yield(key, m[key]) {
			break
		}
	}
	clear(keys) // or the pool would keep strings alive
	*scratch = keys
	pool.Put(scratch)
}

// ContainsKey reports whether m has an entry for key.
func ContainsKey[M ~map[K]V, K comparable, V any](m M, key K) bool {
	_, ok := m[key]
	return ok
}

// Clear empties m. A schema's package may have a clear of its own.
func Clear[M ~map[K]V, K comparable, V any](m M) { clear(m) }

// CopyKeys returns m with the keys of from, which may be m. New values are zero.
func CopyKeys[M ~map[K]V, K comparable, V any](m, from M) M {
	m = keepKeys(m, from)
	for key := range from {
		if !ContainsKey(m, key) {
			m[key] = *new(V)
		}
	}
	return m
}

// CopyMap returns m with the entries of from, which may be m.
func CopyMap[M ~map[K]V, K comparable, V any](m, from M) M {
	m = keepKeys(m, from)
	maps.Copy(m, from)
	return m
}

// keepKeys returns m without the keys that from lacks, and able to take the others.
func keepKeys[M ~map[K]V, K comparable, V any](m, from M) M {
	if m == nil && len(from) > 0 {
		return make(M, len(from))
	}
	maps.DeleteFunc(m, func(key K, _ V) bool { return !ContainsKey(from, key) })
	return m
}

// CheckCount fails w if m has more entries than limit.
func CheckCount[M ~map[K]V, K comparable, V any](m M, w *bitstream.Writer, limit int) {
	if len(m) > limit {
		w.Fail(errEntries(limit))
	}
}

var (
	errKeyOrder  = fmt.Errorf("%w: a map's key is repeated or out of order", bitstream.ErrRange)
	errKeyAbsent = fmt.Errorf("%w: a delta removes a key that its baseline lacks", bitstream.ErrRange)
)

func errEntries(limit int) error {
	return fmt.Errorf("%w: a map has more than its %d entries", bitstream.ErrRange, limit)
}

// Evict removes a key that r has read. It is an error if m lacks it.
func Evict[M ~map[K]V, K comparable, V any](m M, r *bitstream.Reader, key K) {
	if !ContainsKey(m, key) {
		r.Fail(errKeyAbsent)
	}
	delete(m, key)
}

// A filler puts the entries that a Reader gives into a map.
type filler[M ~map[K]V, K comparable, V any] struct {
	m       M
	limit   int
	last    K
	started bool
}

func (f *filler[M, K, V]) admit(r *bitstream.Reader, key K, value V, rises bool) M {
	switch {
	case f.started && !rises:
		r.Fail(errKeyOrder)
	case len(f.m) >= f.limit && !ContainsKey(f.m, key):
		r.Fail(errEntries(f.limit))
	case f.m == nil:
		f.m = M{key: value}
	default:
		f.m[key] = value
	}
	f.last = key
	f.started = true
	return f.m
}

// A MapFiller puts the entries that a Reader gives into a map.
type MapFiller[M ~map[K]V, K cmp.Ordered, V any] struct{ filler[M, K, V] }

// Fill begins to add to m, which may be nil, up to limit entries in all.
func Fill[M ~map[K]V, K cmp.Ordered, V any](m M, limit int) MapFiller[M, K, V] {
	return MapFiller[M, K, V]{filler[M, K, V]{m: m, limit: limit}}
}

// Admit stores an entry, and returns the map. It fails r instead if the key is
// not above the one before it, or if the map would exceed its limit.
func (f *MapFiller[M, K, V]) Admit(r *bitstream.Reader, key K, value V) M {
	return f.admit(r, key, value, key > f.last)
}

// A FuncFiller is a [MapFiller] for keys that are arrays. It is a type apart,
// since to make a func of cmp.Compare[K] would allocate.
type FuncFiller[M ~map[K]V, K comparable, V any] struct {
	filler[M, K, V]
	compare func(a, b K) int
}

// FillFunc is [Fill] for keys that are arrays.
func FillFunc[M ~map[K]V, K comparable, V any](m M, limit int, compare func(a, b K) int) FuncFiller[M, K, V] {
	return FuncFiller[M, K, V]{filler[M, K, V]{m: m, limit: limit}, compare}
}

// Admit is as [MapFiller.Admit].
func (f *FuncFiller[M, K, V]) Admit(r *bitstream.Reader, key K, value V) M {
	return f.admit(r, key, value, f.compare(key, f.last) > 0)
}
