package scene

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gamewire/gamewire/game/interest"
)

// A removed entity is replicated for ghostTime more, with the tick of its end in its
// mark, so that its last state arrives whatever is lost and is drawn before it leaves.
const (
	ghostTime      = time.Second
	ghostSnapshots = 3 // at least
	maxGhostTicks  = endTicks - 1
)

// commit ends a tick: it rounds each entity to what clients will decode, so that both
// sides build on the same numbers, and records it for replication, interest and rewind.
func (s *Scene) commit() {
	for _, e := range s.sorted {
		s.publish(e)
	}
	s.world.Commit()

	s.unplaced = s.unplaced[:0]
	s.children = s.children[:0]
	for _, e := range s.sorted {
		s.findParent(e)
	}
	for _, e := range s.ghosts {
		if e.parent != nil { // which is needed to draw it to its end, and is buried no sooner
			s.children = append(s.children, e)
		}
	}
	if s.history != nil {
		_ = s.history.Begin(s.Now(), s.tick) // ticks rise
	}
	removed := false
	for _, e := range s.sorted {
		s.place(e)
		if e.removedAt != 0 {
			removed = true
			s.ghosts = append(s.ghosts, e)
		}
	}
	if removed {
		isRemoved := func(e *entity) bool { return e.removedAt != 0 }
		s.sorted = slices.DeleteFunc(s.sorted, isRemoved)
		for _, k := range s.byKind {
			k.entities = slices.DeleteFunc(k.entities, isRemoved)
		}
	}
}

// findParent counts a removed entity as a parent only of those that were removed with it.
func (s *Scene) findParent(e *entity) {
	e.parent = nil
	if id := parentOf(e.value); id != 0 {
		e.parent = s.byID[id]
	}
	if e.parent != nil && e.parent.removedAt != 0 && e.parent.removedAt != e.removedAt {
		e.parent = nil
	}
	if e.parent != nil {
		e.parent.kind.carries = true
		s.children = append(s.children, e)
	}
}

// publish gives replication an entity's state. If a field has no code, clients keep the last state that was whole.
func (s *Scene) publish(e *entity) {
	err := e.value.WireCheck()
	if err == nil {
		e.value.WireRound()
		s.codes = e.value.AppendCodes(append(s.codes[:0], uint64(markOf(e.jumps, e.removedAt))))
		err = s.world.SetKind(e.id, e.kind.index, s.codes)
	}
	switch {
	case err == nil:
	case e.removedAt != 0: // as when its health has fallen below zero
		s.endAtLastState(e)
	default:
		s.fault("a "+e.kind.name+" is not sent until its fields are within their ranges", fmt.Errorf("entity %d: %w", e.id, err))
	}
}

// endAtLastState marks a removal on the last state that was whole, if there was one.
func (s *Scene) endAtLastState(e *entity) {
	if s.codes = s.world.AppendCodes(s.codes[:0], e.id); len(s.codes) > 0 {
		s.codes[0] = uint64(markOf(uint64(mark(s.codes[0]).jumps()), e.removedAt))
		_ = s.world.SetKind(e.id, e.kind.index, s.codes) // it has taken these before
	}
}

// place records where an entity is.
func (s *Scene) place(e *entity) {
	if e.kind.describe != nil {
		e.traits = e.kind.describe(e.value)
	}
	e.position, e.placed = positionOf(e.value)
	jumped := e.jumpedAt == s.tick
	for parent, depth := e.parent, 1; parent != nil && depth < maxDepth; parent, depth = parent.parent, depth+1 {
		offset, placed := positionOf(parent.value)
		e.position = plus(e.position, offset)
		e.placed = e.placed || placed
		jumped = jumped || parent.jumpedAt == s.tick
	}
	if !e.placed {
		s.unplaced = append(s.unplaced, e.id)
		return
	}
	if s.places != nil {
		t := &e.traits
		err := s.places.Set(e.id, interest.Entity{Position: e.position, Radius: t.reach(), Audible: t.Audible, Team: t.Team, Tags: t.Tags})
		if err != nil {
			s.fault("a "+e.kind.name+" has no place", err)
		}
	}
	if s.history == nil || e.removedAt != 0 || !e.traits.solid() && !e.kind.carries {
		return
	}
	record := s.history.Set
	if jumped {
		record = s.history.Teleport
	}
	_ = record(e.id, e.traits.body(e.position)) // a tick has begun, and there is room
}

// reach returns the radius of a sphere that holds the body.
func (t *Traits) reach() float32 {
	if t.Half == [3]float32{} {
		return t.Radius
	}
	return max(t.Radius, float32(math.Sqrt(float64(t.Half[0]*t.Half[0]+t.Half[1]*t.Half[1]+t.Half[2]*t.Half[2]))))
}

// buryGhosts forgets the entities that will be too long gone by the next snapshot.
// The outbox must be empty, since its letters point to entities.
func (s *Scene) buryGhosts() {
	ticks := min(max(uint64(ghostTime/s.cfg.Period), uint64(ghostSnapshots*s.cfg.Interval)), maxGhostTicks)
	next := s.tick + uint64(s.cfg.Interval)
	buried := 0
	for ; buried < len(s.ghosts) && next-s.ghosts[buried].removedAt > ticks; buried++ {
		e := s.ghosts[buried]
		if e.owner != nil {
			e.owner.drop(e)
		}
		s.world.Remove(e.id)
		delete(s.byID, e.id)
		*e = entity{}
		s.spare = append(s.spare, e)
	}
	s.ghosts = slices.Delete(s.ghosts, 0, buried)
}
