package scene

import "slices"

// A seatView is the ids in a seat's last two snapshots, in order, unless it sees everything.
//
// As a rule a seat sees just what its camera does, and the ids are then the camera's. Those
// last for two of its updates, so with each snapshot the seat must either look or detach.
type seatView struct {
	ids, lastIDs []ID
	shared       bool    // ids are a camera's
	own          [2][]ID // for those that are not; the first is the newer
}

// spare returns an empty slice that is not ids.
func (v *seatView) spare() []ID { return v.own[1][:0] }

// setOwn takes ids that were appended to spare.
func (v *seatView) setOwn(ids []ID) {
	v.own = [2][]ID{ids, v.own[0]}
	v.set(ids, false)
}

func (v *seatView) set(ids []ID, shared bool) {
	v.lastIDs = v.ids
	v.ids = ids
	v.shared = shared
}

// detach keeps the ids as they are, whatever the camera goes on to see.
func (v *seatView) detach() {
	if v.shared {
		v.setOwn(append(v.spare(), v.ids...))
	}
	v.lastIDs = nil
}

// look works out the seat's view.
func (seat *Seat) look() {
	s, c, v := seat.scene, seat.camera, &seat.view
	if c == nil || seat.link == nil {
		v.detach()
		return
	}
	if c.updatedAt != s.tick {
		seat.updateCamera()
	}

	seen := c.audience.IDs
	extra := s.extra[:0]
	for _, id := range seat.owned {
		if !contains(seen, id) {
			extra = append(extra, id)
		}
	}
	for _, e := range s.ghosts {
		stays := contains(v.ids, e.id) || !e.placed && s.tick-e.removedAt < uint64(s.cfg.Interval)
		if stays && !contains(seen, e.id) {
			extra = append(extra, e.id)
		}
	}
	s.extra = extra
	if len(extra) == 0 {
		v.set(seen, true)
		return
	}
	ids := append(append(v.spare(), seen...), extra...)
	v.setOwn(s.withParents(growingView{ids: ids, sorted: len(seen)}))
}

func (seat *Seat) updateCamera() {
	s, c := seat.scene, seat.camera
	followed := s.byID[c.follows]
	if followed == nil && c == seat.ownCamera {
		followed = seat.firstControlled()
	}
	if followed != nil && followed.placed {
		c.Position = followed.position
		c.Team = followed.traits.Team
	}
	c.updatedAt = s.tick
	view := growingView{ids: append(c.lastIDs[:0], c.Update(s.Now())...)}
	view.sorted = len(view.ids)
	for _, id := range s.unplaced {
		view.add(id)
	}
	c.lastIDs = c.audience.IDs
	c.audience.IDs = s.withParents(view)
}

// withParents returns a view's ids, and those of all that they ride on, in order.
func (s *Scene) withParents(view growingView) []ID {
	view.sort()
	for _, e := range s.children {
		if !view.had(e.id) {
			continue
		}
		for parent, depth := e.parent, 1; parent != nil && depth < maxDepth; parent, depth = parent.parent, depth+1 {
			view.add(parent.id)
		}
	}
	view.sort()
	return view.ids
}

// A growingView is ids in order, and after those the ones that have been added since.
type growingView struct {
	ids    []ID
	sorted int
}

func (v *growingView) had(id ID) bool { return contains(v.ids[:v.sorted], id) }

func (v *growingView) add(id ID) {
	if !v.had(id) {
		v.ids = append(v.ids, id)
	}
}

func (v *growingView) sort() {
	if len(v.ids) > v.sorted {
		slices.Sort(v.ids)
		v.ids = slices.Compact(v.ids)
		v.sorted = len(v.ids)
	}
}

func contains(sorted []ID, id ID) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}
