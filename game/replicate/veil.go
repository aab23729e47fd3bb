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

// A veil stands in for an entity while one client's tick is encoded. In its states,
// references to what that client does not see are zero.
type veil struct {
	entity
	of   *entity
	slot *slot
}

// veil gives a veil to each slot whose entity can hold references.
func (e *encoder) veil(s *Sender, v *View) {
	e.scope = scope{s.world, v.IDs}
	e.veils = reserve(e.veils, len(s.slots.all)) // so that none moves
	for i := range s.slots.all {
		slot := &s.slots.all[i]
		of := slot.entity
		if of == nil || !of.kind.form.refs {
			continue
		}
		e.veils = append(e.veils, veil{*of, of, slot})
		slot.entity = &e.veils[len(e.veils)-1].entity
		slot.entity.sight = sight{public: e.veiled(&of.kind.public, of.public, slot.sent.public)}
		if slot.owned && of.private != nil {
			slot.entity.private = e.veiled(&of.kind.private, of.private, slot.sent.private)
		}
	}
	e.scope = scope{}
}

// veiled returns a state that the caller holds. It is the one last sent if that is
// equal, so that a change from one hidden entity to another leaves no trace.
func (e *encoder) veiled(shape *shape, s, sent *state) *state {
	if !shape.lists.refs {
		return s.hold()
	}
	x := filter{view: &e.scope}
	e.veiledCodes, _ = x.copy(e.veiledCodes[:0], &shape.lists, s.lists.codes)
	like := sent
	if len(e.veiledCodes) == len(s.lists.codes) && (sent == nil || !slices.Equal(sent.lists.codes, e.veiledCodes)) {
		like = s // which other clients share
	}
	return s.lists.pool.stateLike(like, s.row, e.veiledCodes)
}

func (e *encoder) unveil() {
	for i := range e.veils {
		v := &e.veils[i]
		v.slot.entity = v.of
		v.of.codedAt = v.codedAt
		v.of.coding = v.coding
		v.release()
	}
	clear(e.veils)
	e.veils = e.veils[:0]
}
