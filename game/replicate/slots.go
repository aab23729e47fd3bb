package replicate

import (
	"cmp"
	"slices"
	"sort"
)

// maxGhosts bounds the empty slots that are kept in case their ids come back.
const maxGhosts = 128

// A slot is a small number that stands for an entity in one client's messages,
// and what the server knows of the client's copy.
type slot struct {
	entity *entity  // nil once it has left
	base   baseline // the newest that the client has acknowledged

	born  uint64 // the tick at which the entity took the slot
	since uint64 // from when every message has said what the last one did
	acked uint64 // the newest tick at which the client is known to have heard
	sends uint32

	unsent bool // whether the last thing said of the slot is out of date
	filled bool // whether that was a state, and not a leave
	owned  bool
	parcel bool // whether one is on its way, so that nothing else may be said
}

// A label is the rest of a slot, which most ticks do not read.
type label struct {
	id      uint64
	namedAt uint64  // the tick at which the id took the slot
	claim   float64 // priority gathered while it was left out
}

// A baseline is a state as it was sent.
type baseline struct {
	sight
	older *state // that it was coded against, if it was an update
	tick  uint64
	sends uint32 // of the slot's states, up to this one
	gap   uint8  // ticks since older, or 0
}

// baseHasID reports whether a slot's baseline is a state of its id, in this life or an earlier one.
func (t *slots) baseHasID(slot int32) bool { return t.all[slot].base.tick >= t.labels[slot].namedAt }

func (b *baseline) release() {
	b.sight.release()
	b.older.release()
}

// want returns what the client should have in the slot.
func (s *slot) want() sight {
	switch {
	case s.entity == nil:
		return sight{}
	case s.owned:
		return s.entity.sight
	}
	return sight{public: s.entity.public}
}

// settled reports whether the client has what it should, whatever was lost.
func (s *slot) settled() bool { return !s.unsent && s.acked >= s.since }

// vacant reports whether the client is sure to have nothing in the slot.
func (s *slot) vacant() bool { return s.entity == nil && s.settled() }

// slots is one client's slots. A new entity takes a slot that the client is known
// to have emptied, or else a new one. At MaxEntities it takes one whose leave is
// still on its way, so that no spawn ever waits for an ack.
//
// An empty slot is a ghost: it still has its id and its last state, which is a
// good baseline if that id comes back. But ghosts break up runs, so they are kept
// only as far as ids have been seen to return.
type slots struct {
	most int // that there may be

	all     []slot
	labels  []label // one for each
	byID    []int32 // in order of id, ghosts too
	scratch []int32
	fresh   []*entity // seen, and without a slot

	// The World's tick and count of lives, when the slots last followed it.
	tick, lives uint64

	masked []sight // by slot, if there are references: what it last had, held

	claims bool // whether any has ever had one
	owned  int  // slots

	keep    int      // ghosts
	evicted []uint32 // a digest of each of the last ids that lost their slots
}

// empty forgets all that the client had.
func (t *slots) empty() {
	for i := range t.all {
		t.all[i].base.release()
	}
	for _, s := range t.masked {
		s.release()
	}
	t.masked = t.masked[:0]
	clear(t.all)
	t.all = t.all[:0]
	t.labels = t.labels[:0]
	t.byID = t.byID[:0]
	t.evicted = t.evicted[:0]
	t.keep = 0
	t.owned = 0
}

// follow gives the slots the entities of a view, and marks those that have changed.
func (t *slots) follow(w *World, v *View) {
	t.fresh = t.fresh[:0]
	for order, ids := t.byID, v.IDs; len(order)+len(ids) > 0; {
		n := t.followSame(order, ids)
		order, ids = order[n:], ids[n:]
		switch {
		case len(order)+len(ids) == 0:
		case len(order) == 0 || len(ids) > 0 && ids[0] < t.labels[order[0]].id:
			t.discover(w, ids[0])
			ids = ids[1:]
		case len(ids) == 0 || ids[0] > t.labels[order[0]].id:
			t.bind(order[0], nil, w.tick)
			order = order[1:]
		default:
			t.bind(order[0], w.entities[ids[0]], w.tick)
			order, ids = order[1:], ids[1:]
		}
	}
	if len(t.fresh) > 0 {
		t.admit(w)
	}
	if len(v.Owned)+t.owned > 0 {
		t.followOwned(v.Owned)
	}
	t.tick = w.tick
	t.lives = w.lives
}

// followSame follows slots for as long as each still has the entity of the next id, and returns how many did.
func (t *slots) followSame(order []int32, ids []uint64) int {
	order = order[:min(len(order), len(ids))]
	all, tick, lives := t.all, t.tick, t.lives
	for i, id := range ids[:len(order)] {
		s := &all[order[i]]
		e := s.entity
		if e == nil || e.id != id || e.life == 0 || e.life > lives {
			return i
		}
		if e.publicAt > tick {
			s.unsent = true
		}
	}
	return len(order)
}

// followOwned marks the slots of some ids as owned, and no others.
func (t *slots) followOwned(ids []uint64) {
	was := t.owned
	t.owned = 0
	kept, order := 0, t.byID
	for _, id := range ids {
		if order = t.seek(order, id); len(order) == 0 || t.labels[order[0]].id != id {
			continue
		}
		s := &t.all[order[0]]
		order = order[1:]
		if t.owned++; s.owned {
			kept++
		}
		if e := s.entity; e != nil && e.private != nil && (!s.owned || e.privateAt > t.tick) {
			s.unsent = true
		}
		s.owned = true
	}
	if kept == was {
		return
	}
	for i := range t.all {
		s := &t.all[i]
		if !s.owned {
			continue
		}
		if _, s.owned = slices.BinarySearch(ids, t.labels[i].id); !s.owned && s.entity != nil && s.entity.private != nil {
			s.unsent = true
		}
	}
}

// seek drops the slots of lower ids from the start of an order. Owned ids often come in a row.
func (t *slots) seek(order []int32, id uint64) []int32 {
	if len(order) == 0 || t.labels[order[0]].id >= id {
		return order
	}
	return order[sort.Search(len(order), func(i int) bool { return t.labels[order[i]].id >= id }):]
}

// bind gives a slot an entity, or empties it if that does not exist.
func (t *slots) bind(slot int32, e *entity, tick uint64) {
	s := &t.all[slot]
	if e == nil || e.life == 0 {
		s.entity = nil
		s.unsent = s.filled
		return
	}
	if l := &t.labels[slot]; l.id != e.id || l.namedAt == 0 {
		l.id = e.id
		l.namedAt = tick
	}
	s.entity = e
	s.born = tick
	s.unsent = true
}

func (t *slots) discover(w *World, id uint64) {
	if e := w.entities[id]; e != nil && e.life != 0 {
		t.fresh = append(t.fresh, e)
	}
}

// admit finds slots for the fresh entities. There are enough, since a view has at
// most MaxEntities.
func (t *slots) admit(w *World) {
	free := slices.Grow(t.scratch[:0], cap(t.all))
	for i := range t.all {
		if t.all[i].vacant() {
			free = append(free, int32(i))
		}
	}
	ghosts := len(free)
	if t.keep > 0 {
		slices.SortFunc(free, func(a, b int32) int { return cmp.Compare(t.all[a].since, t.all[b].since) })
	}
	if len(t.fresh) > ghosts+t.most-len(t.all) {
		for i := range t.all {
			if s := &t.all[i]; s.entity == nil && !s.settled() {
				free = append(free, int32(i))
			}
		}
	}
	t.scratch = free
	for _, e := range t.fresh {
		if slices.Contains(t.evicted, digest(e.id)) {
			t.keep = min(t.keep+1, maxGhosts)
		}
		if ghosts > t.keep || len(t.all) == t.most {
			t.evict(t.labels[free[0]].id)
			t.bind(free[0], e, w.tick)
			free = free[1:]
			ghosts--
			continue
		}
		if n := len(t.all); n == cap(t.all) { // append would double what is most of a Sender's memory
			t.all = append(make([]slot, 0, max(n+n/4+8, len(t.fresh))), t.all...)
			t.labels = append(make([]label, 0, cap(t.all)), t.labels...)
		}
		t.byID = append(t.byID, int32(len(t.all)))
		t.all = append(t.all, slot{})
		t.labels = append(t.labels, label{})
		t.bind(int32(len(t.all)-1), e, w.tick)
	}
	slices.SortFunc(t.byID, func(a, b int32) int { return cmp.Compare(t.labels[a].id, t.labels[b].id) })
}

func (t *slots) evict(id uint64) {
	switch len(t.evicted) {
	case 0:
		t.evicted = make([]uint32, 0, maxGhosts)
	case maxGhosts:
		t.evicted = slices.Delete(t.evicted, 0, 1)
	}
	t.evicted = append(t.evicted, digest(id))
}

// digest is a Fibonacci hash. Two ids that collide cost only one more ghost.
func digest(id uint64) uint32 { return uint32(id * 0x9e3779b97f4a7c15 >> 32) }

// send fills a note for each record, because a message of some tick holds them.
func (t *slots) send(notes []note, records []record, tick uint64) {
	all := t.all
	for i := range records[:len(notes)] {
		r, n := &records[i], &notes[i]
		s := &all[r.slot]
		if s.unsent {
			s.since = tick
		}
		s.unsent = false
		s.filled = s.entity != nil
		if t.claims {
			t.labels[r.slot].claim = 0
		}
		var public, private, older *state
		if e := s.entity; e != nil {
			s.sends++
			public = e.public
			public.refs++
			if s.owned {
				private = e.private.hold()
			}
		}
		if r.gap > 0 {
			older = s.base.public
			older.refs++
		}
		n.public = public
		n.private = private
		n.older = older
		n.sends = s.sends
		n.slotGap = uint32(r.slot)<<gapBitsInNote | uint32(r.gap)
	}
}

// ack makes the state in each note of some tick its slot's baseline, unless that is newer.
// The notes then hold nothing.
func (t *slots) ack(notes []note, tick uint64) {
	all := t.all
	for i := range notes {
		n := &notes[i]
		s := &all[n.slot()]
		s.acked = max(s.acked, tick)
		b := &s.base
		if n.public == nil || tick <= b.tick {
			n.release()
			continue
		}
		b.public.release()
		b.private.release()
		b.older.release()
		b.sight = n.sight
		b.older = n.older
		b.tick = tick
		b.gap = uint8(n.slotGap)
		b.sends = n.sends
	}
}
