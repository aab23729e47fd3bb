package replicate

import "slices"

// A scope is the entities that one client sees.
type scope struct {
	world *World
	ids   []uint64
}

// has takes the value of a reference.
func (s *scope) has(ref []uint64) bool {
	if ref[0] == 0 {
		return false
	}
	id, life := ref[1], ref[2]
	if _, seen := slices.BinarySearch(s.ids, id); !seen {
		return false
	}
	e := s.world.entities[id]
	return e != nil && e.life != 0 && e.kind.life && e.public.row[len(e.public.row)-1] == life
}

// A mask takes the place of an entity while one client's tick is encoded. In its states,
// references to what that client does not see are zero.
type mask struct {
	entity
	of   *entity
	slot *slot
}

// mask gives a mask to each slot whose entity can hold references, and marks those that have changed.
func (e *encoder) mask(s *Sender, v *View) {
	t := &s.slots
	e.scope = scope{s.world, v.IDs}
	e.masks = reserve(e.masks, len(t.all)) // so that none moves
	for len(t.masked) < len(t.all) {
		t.masked = append(t.masked, sight{})
	}
	for i := range t.all {
		slot, last := &t.all[i], t.masked[i]
		var now sight
		if of := slot.entity; of != nil && of.kind.form.refs {
			now.public = e.maskState(&of.kind.public, of.public, last.public)
			if slot.owned && of.private != nil {
				now.private = e.maskState(&of.kind.private, of.private, last.private)
			}
			e.masks = append(e.masks, mask{*of, of, slot})
			slot.entity = &e.masks[len(e.masks)-1].entity
			slot.entity.sight = now
			slot.unsent = slot.unsent || now != last
		}
		last.release()
		t.masked[i] = now
	}
	e.scope = scope{}
}

// maskState returns a state that the caller holds. It is the client's last if that is
// equal, so that a change from one hidden entity to another leaves no trace.
func (e *encoder) maskState(shape *shape, s, last *state) *state {
	if !shape.lists.refs {
		return s.hold()
	}
	x := filter{view: &e.scope}
	e.maskedCodes, _ = x.copy(e.maskedCodes[:0], &shape.lists, s.lists.codes)
	like := last
	if len(e.maskedCodes) == len(s.lists.codes) && (last == nil || !slices.Equal(last.lists.codes, e.maskedCodes)) {
		like = s // which other clients share
	}
	return s.lists.pool.stateLike(like, s.row, e.maskedCodes)
}

func (e *encoder) unmask() {
	for i := range e.masks {
		e.masks[i].slot.entity = e.masks[i].of
	}
	clear(e.masks)
	e.masks = e.masks[:0]
}
