package interest

import "math"

// A ref names one life of an entity. An id that is removed and set again has
// a new life, and inherits no margin or linger from the old.
type ref struct {
	id   uint64
	slot int32 // in World.entities
	life uint32
}

// An item is a sphere. Indexes and rules hold copies, so that a search reads
// memory in order and never visits the entities.
type item struct {
	ref
	pos    [3]float32
	radius float32
}

// An index finds items by their centres.
type index interface {
	insert(it item)
	remove(slot int32)
	// stays reports whether an item in b may move to pos and remain there.
	stays(b *bucket, pos [3]float32) bool
	// search appends the items whose centres are in area.
	search(dst []item, area bounds) []item
}

// A bucket is a cell of a grid or a leaf of a tree.
type bucket struct {
	items []item
	cell  cell   // in a grid
	area  bounds // in a tree; it excludes its high faces
}

func (b *bucket) search(dst []item, area *bounds) []item {
	for i := range b.items {
		if it := &b.items[i]; area.holds(&it.pos) {
			dst = append(dst, *it)
		}
	}
	return dst
}

type place struct {
	bucket *bucket // nil if the slot is not in the space
	at     int32
	layer  int32
}

// A space finds spheres. It keeps an index for each order of size, so that one
// huge entity does not widen every search among the small ones.
type space struct {
	cfg     Config
	layers  []layer
	places  []place // by slot
	shelves shelves

	near   []*bucket // that a search has come to
	warmth uint64    // means nothing; it keeps the compiler from dropping searchNear's reads
}

type layer struct {
	index
	reach float64 // no radius here is larger
	count int
}

// reachOf rounds a radius up to a power of four, or leaves it zero.
func reachOf(radius float32) float64 {
	if radius == 0 {
		return 0
	}
	_, exp := math.Frexp(float64(radius))
	return math.Ldexp(1, max(exp+exp&1, 0))
}

// set inserts or moves an item.
func (s *space) set(it item) {
	for int(it.slot) >= len(s.places) {
		s.places = append(s.places, place{})
	}
	if p := s.places[it.slot]; p.bucket != nil {
		old, l := &p.bucket.items[p.at], &s.layers[p.layer]
		if (old.radius == it.radius || reachOf(it.radius) == l.reach) && l.stays(p.bucket, it.pos) {
			*old = it
			return
		}
		s.remove(it.slot)
	}
	n := s.layerFor(reachOf(it.radius))
	s.places[it.slot].layer = int32(n)
	s.layers[n].count++
	s.layers[n].insert(it)
}

func (s *space) remove(slot int32) {
	if int(slot) < len(s.places) && s.places[slot].bucket != nil {
		l := &s.layers[s.places[slot].layer]
		l.count--
		l.remove(slot)
	}
}

func (s *space) layerFor(reach float64) int {
	for n := range s.layers {
		if s.layers[n].reach == reach {
			return n
		}
	}
	l := layer{reach: reach}
	if size := float64(s.cfg.CellSize); size > 0 {
		l.index = newGrid(s, max(size, reach))
	} else {
		l.index = newTree(s)
	}
	s.layers = append(s.layers, l)
	return len(s.layers) - 1
}

// search appends every sphere that touches area, and some that are near it.
func (s *space) search(dst []item, area bounds) []item {
	if area.empty() {
		return dst
	}
	for i := range s.layers {
		if l := &s.layers[i]; l.count > 0 {
			dst = l.search(dst, area.grow(l.reach))
		}
	}
	return dst
}

// searchNear searches the buckets in near, and empties that. It first reads them in
// a tight loop, in which the processor can wait for many cache misses at once.
// BenchmarkInterest shows the gain, in its large world.
func (s *space) searchNear(dst []item, area *bounds) []item {
	var sum uint64
	for _, b := range s.near {
		if n := len(b.items); n > 0 {
			sum += b.items[0].id + b.items[n/4].id + b.items[n/2].id + b.items[3*n/4].id + b.items[n-1].id
		}
	}
	for _, b := range s.near {
		dst = b.search(dst, area)
	}
	s.near, s.warmth = s.near[:0], sum
	return dst
}

// put adds an item to b, and notes where it is.
func (s *space) put(b *bucket, it item) {
	p := &s.places[it.slot]
	p.bucket, p.at = b, int32(len(b.items))
	if len(b.items) == cap(b.items) {
		b.items = s.shelves.move(b.items, max(2*cap(b.items), minShelf))
	}
	b.items = append(b.items, it)
}

// take removes an item from its bucket, and returns both.
func (s *space) take(slot int32) (*bucket, item) {
	p := &s.places[slot]
	b := p.bucket
	it, last := b.items[p.at], b.items[len(b.items)-1]
	b.items[p.at], s.places[last.slot].at = last, p.at
	b.items, p.bucket = b.items[:len(b.items)-1], nil
	if n := cap(b.items); n > minShelf && len(b.items) <= n/4 {
		b.items = s.shelves.move(b.items, n/2)
	}
	return b, it
}
