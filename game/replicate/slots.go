package replicate

import (
	"cmp"
	"slices"
)

// maxGhosts bounds the empty slots that are kept in case their ids come back.
const maxGhosts = 128

// A slot is a small number that stands for an entity in one client's messages,
// and what the server knows of the client's copy.
type slot struct {
	id     uint64
	entity *entity // nil once it has left
	life   uint64  // of entity
	owned  bool
	parcel bool    // whether one is on its way, so that nothing else may be said
	claim  float64 // priority gathered while it was left out

	born  uint64 // the tick at which the entity took the slot
	sent  sight  // the last thing said of the slot
	since uint64 // from when every message has said that
	acked uint64 // the newest tick at which the client is known to have heard
	sends uint32

	base baseline // the newest that the client has acknowledged
}

// A baseline is a state as it was sent.
type baseline struct {
	sight
	id    uint64 // whose state it is, if named
	tick  uint64
	older *state // that it was coded against, if it was an update
	gap   uint8  // ticks since then, or 0
	named bool
	sends uint32 // of the slot's states, up to this one
}

func (b *baseline) isOf(id uint64) bool { return b.named && b.id == id }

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
func (s *slot) settled() bool {
	return s.acked >= s.since && s.sent == s.want() && (s.entity == nil || s.acked >= s.born)
}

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
	byID    []int32 // in order of id, ghosts too
	scratch []int32
	fresh   []*entity // seen, and without a slot

	keep    int      // ghosts
	evicted []uint64 // the last ids that lost their slots

	warmth uint64 // means nothing; it keeps the compiler from dropping warm's reads
}

// empty forgets all that the client had.
func (t *slots) empty() {
	for i := range t.all {
		t.all[i].sent.release()
		t.all[i].base.release()
	}
	clear(t.all)
	t.all = t.all[:0]
	t.byID = t.byID[:0]
	t.evicted = t.evicted[:0]
	t.keep = 0
}

// follow gives the slots the entities of a view.
func (t *slots) follow(w *World, v *View) {
	ids := v.IDs
	t.fresh = t.fresh[:0]
	for _, i := range t.byID {
		s := &t.all[i]
		for ; len(ids) > 0 && ids[0] < s.id; ids = ids[1:] {
			t.discover(w, ids[0])
		}
		if len(ids) == 0 || ids[0] != s.id {
			s.entity = nil
			continue
		}
		if ids = ids[1:]; s.entity == nil || s.entity.life != s.life {
			s.bind(w.entities[s.id], w.tick)
		}
	}
	for _, id := range ids {
		t.discover(w, id)
	}
	if len(t.fresh) > 0 {
		t.admit(w)
	}
	owned := v.Owned
	for _, i := range t.byID {
		s := &t.all[i]
		for len(owned) > 0 && owned[0] < s.id {
			owned = owned[1:]
		}
		s.owned = len(owned) > 0 && owned[0] == s.id
	}
}

// warm reads the states that are about to be coded. In a large world each is a
// cache miss, and a tight loop lets the processor wait for many of those at once.
func (t *slots) warm() {
	var sum uint64
	for i := range t.all {
		if s := &t.all[i]; s.entity != nil {
			sum += s.entity.id + s.entity.codedAt + s.sent.public.peek() + s.base.public.peek() + s.base.older.peek()
		}
	}
	for i := range t.all {
		if e := t.all[i].entity; e != nil {
			sum += e.public.peek()
		}
	}
	t.warmth = sum
}

// warmNotes does the same for the baselines that some notes are about to replace.
func (t *slots) warmNotes(notes []note) {
	var sum uint64
	for i := range notes {
		s := &t.all[notes[i].slot()]
		if sum += s.acked; s.base.public != nil {
			sum += uint64(s.base.public.refs)
		}
		if s.base.older != nil {
			sum += uint64(s.base.older.refs)
		}
	}
	t.warmth = sum
}

func (s *slot) bind(e *entity, tick uint64) {
	if s.entity = nil; e != nil && e.life != 0 {
		s.id, s.entity, s.life, s.born = e.id, e, e.life, tick
	}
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
		if slices.Contains(t.evicted, e.id) {
			t.keep = min(t.keep+1, maxGhosts)
		}
		if ghosts > t.keep || len(t.all) == t.most {
			s := &t.all[free[0]]
			t.evict(s.id)
			s.bind(e, w.tick)
			free = free[1:]
			ghosts--
			continue
		}
		t.byID = append(t.byID, int32(len(t.all)))
		t.all = append(t.all, slot{})
		t.all[len(t.all)-1].bind(e, w.tick)
	}
	slices.SortFunc(t.byID, func(a, b int32) int { return cmp.Compare(t.all[a].id, t.all[b].id) })
}

func (t *slots) evict(id uint64) {
	switch len(t.evicted) {
	case 0:
		t.evicted = make([]uint64, 0, maxGhosts)
	case maxGhosts:
		t.evicted = slices.Delete(t.evicted, 0, 1)
	}
	t.evicted = append(t.evicted, id)
}

// send fills n, because a message of some tick holds a record.
func (t *slots) send(n *note, r *record, tick uint64) {
	s := &t.all[r.slot]
	want := s.want()
	if want != s.sent {
		s.sent.release()
		s.sent, s.since = want.hold(), tick
	}
	if s.claim = 0; r.op != opLeave {
		s.sends++
	}
	*n = note{sight: want.hold(), sends: s.sends, slotGap: uint32(r.slot) << gapBitsInNote}
	if gap := tick - s.base.tick; r.op.updates() && gap <= maxAge && !r.flat {
		n.older = s.base.public.hold()
		n.slotGap |= uint32(gap)
	}
}

// ack makes the state in a note of some tick the slot's baseline, unless that is newer.
// The note then holds the states of the old one.
func (t *slots) ack(n *note, tick uint64) {
	s := &t.all[n.slot()]
	s.acked = max(s.acked, tick)
	if n.public == nil || tick <= s.base.tick {
		return
	}
	b := &s.base
	b.sight, n.sight = n.sight, b.sight
	b.older, n.older = n.older, b.older
	b.tick = tick
	b.gap = uint8(n.slotGap)
	b.sends = n.sends
	b.id = s.id
	b.named = s.born <= tick // or else the slot may have passed to another id
}
