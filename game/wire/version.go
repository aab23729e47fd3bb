package wire

import (
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

// An Added describes a member that an enum has gained.
type Added struct {
	Index int // its place among all the members
	Since int
	Older int // the place of the member that builds before Since get instead
}

// A GrownEnum is the codec of an enum that has gained members. It never changes.
type GrownEnum[T integer] struct {
	members      []T
	since, older []int // for each member
	newest       int   // the last version to add one
}

// NewGrownEnum returns the codec for members, which are sorted.
func NewGrownEnum[T integer](members []T, added ...Added) *GrownEnum[T] {
	e := &GrownEnum[T]{members, slices.Repeat([]int{1}, len(members)), make([]int, len(members)), 1}
	for _, a := range added {
		e.since[a.Index] = a.Since
		e.older[a.Index] = a.Older
		e.newest = max(e.newest, a.Since)
	}
	return e
}

// Write is [WriteEnum] for the members that w's version knows.
func (e *GrownEnum[T]) Write(w *bitstream.Writer, v T) {
	index, found := indexOf(v, e.members)
	if !found {
		w.Fail(errEnum(v))
		return
	}
	if w.Knows(e.newest) {
		w.WriteCount(index, len(e.members)-1)
		return
	}
	for !w.Knows(e.since[index]) {
		index = e.older[index]
	}
	w.WriteRange(count(e.since[:index], w.Knows), 0, count(e.since, w.Knows)-1)
}

// Read reads what Write wrote.
func (e *GrownEnum[T]) Read(r *bitstream.Reader) T {
	if r.Knows(e.newest) {
		return ReadEnum(r, e.members)
	}
	return e.nth(uint64(r.ReadRange(0, count(e.since, r.Knows)-1)), r.Knows)
}

// Code returns an entity's code for one version: the rank of v, or of its
// stand-in, among the members that the version added. After version 1 ranks
// count from 1, and 0 means an earlier member.
func (e *GrownEnum[T]) Code(v T, version int) uint64 {
	index, found := indexOf(v, e.members)
	if !found {
		return 0
	}
	for e.since[index] > version {
		index = e.older[index]
	}
	if e.since[index] < version {
		return 0
	}
	rank := uint64(count(e.since[:index], func(since int) bool { return since == version }))
	if version == 1 {
		return rank
	}
	return rank + 1
}

// Value undoes Code, given the member that the codes of earlier versions stand for.
func (e *GrownEnum[T]) Value(earlier T, code uint64, version int) T {
	if version > 1 {
		if code == 0 {
			return earlier
		}
		code--
	}
	return e.nth(code, func(since int) bool { return since == version })
}

// nth returns a member by its rank among those of some versions, or else the first of them.
func (e *GrownEnum[T]) nth(rank uint64, among func(since int) bool) T {
	for i, since := range e.since {
		if !among(since) {
			continue
		}
		if rank == 0 {
			return e.members[i]
		}
		rank--
	}
	return e.members[slices.IndexFunc(e.since, among)]
}

func count(versions []int, among func(since int) bool) (n int64) {
	for _, since := range versions {
		if among(since) {
			n++
		}
	}
	return n
}

// Unless returns the flags that a version added, or none if the stream knows that version.
func Unless(known bool, flags uint64) uint64 {
	if known {
		return 0
	}
	return flags
}
