package replicate

import "slices"

const (
	// alignEdits is how many edits one search looks ahead. Its work is the square of this.
	alignEdits = 32

	// Where that search finds little, a block may have come or gone. One of up to
	// blockReach items is found by the anchorItems that follow it.
	blockReach, anchorItems = 4096, 8
)

// A verb is what a patch does with some items of a list.
type verb uint8

const (
	pair   verb = iota // an old item becomes a new one, changed or not
	insert             // new items come
	remove             // old items go
)

// A move is a verb for n items.
type move struct {
	verb verb
	n    int
}

// An aligner finds few moves that turn one list into another, by Ukkonen's
// algorithm for edit distance. Its slices are scratch.
type aligner struct {
	moves []move
	far   []int // at d*d+d+k: how far in the old list d edits reach, with k more new items than old
}

// align takes a number for each item, which is equal for items that should pair
// up. The result is valid until the next call.
func (a *aligner) align(old, next []uint64) []move {
	a.moves = a.moves[:0]
	head := commonPrefix(old, next)
	tail := 0
	for head+tail < min(len(old), len(next)) && old[len(old)-1-tail] == next[len(next)-1-tail] {
		tail++
	}
	a.add(pair, head)
	old = old[head : len(old)-tail]
	next = next[head : len(next)-tail]
	for len(old) > 0 && len(next) > 0 {
		i, j := a.advance(old, next)
		old = old[i:]
		next = next[j:]
	}
	a.add(remove, len(old))
	a.add(insert, len(next))
	a.add(pair, tail)
	return a.moves
}

func commonPrefix(a, b []uint64) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func (a *aligner) add(v verb, n int) {
	if last := len(a.moves) - 1; last >= 0 && a.moves[last].verb == v {
		a.moves[last].n += n
	} else if n > 0 {
		a.moves = append(a.moves, move{v, n})
	}
}

// advance adds the moves for the start of both lists, and returns how much of each they cover.
func (a *aligner) advance(old, next []uint64) (i, j int) {
	d, k := a.search(old, next)
	i = a.reach(d, k)
	if matches := i + min(k, 0) - d; d == alignEdits && matches < alignEdits {
		if n := findAnchor(old, next); n > 0 {
			a.add(remove, n)
			return n, 0
		}
		if n := findAnchor(next, old); n > 0 {
			a.add(insert, n)
			return 0, n
		}
	}
	a.trace(d, k, len(old), len(next))
	return i, i + k
}

// findAnchor returns where in items the start of another list is, or 0.
func findAnchor(items, start []uint64) int {
	if len(start) < anchorItems {
		return 0
	}
	for n := 1; n <= min(blockReach, len(items)-anchorItems); n++ {
		if items[n] == start[0] && slices.Equal(items[n:n+anchorItems], start[:anchorItems]) {
			return n
		}
	}
	return 0
}

// search fills far, and returns the path that ends both lists, or else covers the most.
func (a *aligner) search(old, next []uint64) (d, k int) {
	a.far = append(a.far[:0], commonPrefix(old, next))
	for d < alignEdits && a.reach(d, len(next)-len(old)) != len(old) {
		d++
		for diagonal := -d; diagonal <= d; diagonal++ {
			_, i := a.step(d, diagonal, len(old), len(next))
			if i >= 0 {
				i += commonPrefix(old[i:], next[i+diagonal:])
			}
			a.far = append(a.far, i)
		}
	}
	covered := -1
	for diagonal := -d; diagonal <= d; diagonal++ {
		if i := a.reach(d, diagonal); i >= 0 && 2*i+diagonal > covered {
			k = diagonal
			covered = 2*i + diagonal
		}
	}
	return d, k
}

// reach returns -1 where there is no path.
func (a *aligner) reach(d, k int) int {
	if k < -d || k > d {
		return -1
	}
	return a.far[d*d+d+k]
}

// step returns the best last edit of a path, and how far in the old list it leads, or -1.
func (a *aligner) step(d, k, oldLen, nextLen int) (v verb, i int) {
	i = -1
	if from := a.reach(d-1, k); from >= 0 && from < oldLen && from+k < nextLen {
		v, i = pair, from+1
	}
	if from := a.reach(d-1, k-1); from > i && from+k <= nextLen {
		v, i = insert, from
	}
	if from := a.reach(d-1, k+1); from >= 0 && from >= i && from < oldLen {
		v, i = remove, from+1
	}
	return v, i
}

// trace adds the moves of a path.
func (a *aligner) trace(d, k, oldLen, nextLen int) {
	if d == 0 {
		a.add(pair, a.reach(0, 0))
		return
	}
	v, i := a.step(d, k, oldLen, nextLen)
	before := k + [...]int{pair: 0, insert: -1, remove: 1}[v]
	a.trace(d-1, before, oldLen, nextLen)
	a.add(v, 1)
	a.add(pair, a.reach(d, k)-i)
}
