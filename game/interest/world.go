package interest

import (
	"fmt"
	"math/bits"
	"time"
)

// Axes are the axes along which an index divides the world. They affect only
// speed: distances are always measured in three dimensions.
type Axes uint8

// The choices of Axes.
const (
	XYZ Axes = iota // for worlds that are deep as well as wide
	XY              // for flat worlds, and those where z is up
	XZ              // for those where y is up
)

func (a Axes) list() []int { return [][]int{XYZ: {0, 1, 2}, XY: {0, 1}, XZ: {0, 2}}[a] }

// Config chooses a world's index. The zero value is an octree. No index needs
// to be told the size of the world, and all give the same results.
type Config struct {
	// CellSize is the width of a grid's cells, best near half the usual view
	// distance. Zero means a tree, which adapts to crowds and empty space:
	// a quadtree on two axes, or an octree on three.
	CellSize float32

	// Axes are the axes to divide. Zero means XYZ.
	Axes Axes
}

// An Entity is what the rules know of a thing in the game.
type Entity struct {
	Position [3]float32

	// Radius is the entity's size. It is in view if any of its sphere is.
	Radius float32

	// Audible is the distance from Position at which it is [Heard]. Zero is silent.
	Audible float32

	// Team is for [Teammates]. Zero is no team.
	Team int

	// Tags are bits of the game's choosing, for [Tagged].
	Tags uint64
}

type entity struct {
	Entity
	ref
}

func (e *entity) body() item { return item{e.ref, e.Position, e.Radius} }

// A World holds entities by id. A world and its viewers are for one goroutine
// at a time.
type World struct {
	slots    map[uint64]int32
	entities []entity // by slot
	free     []int32
	next     int // the slot after the last that was set

	bodies, sounds space
	teams, spotted rosters
	tagged         [64]roster
	now            time.Time // of the last Update

	found []item // a search's candidates, shared so that they stay in cache
}

// NewWorld returns an empty world, or an error that names the bad field of cfg.
func NewWorld(cfg Config) (*World, error) {
	if err := checkLengths("CellSize", cfg.CellSize); err != nil {
		return nil, fmt.Errorf("interest: %w", err)
	}
	if cfg.Axes > XZ {
		return nil, fmt.Errorf("interest: Axes is %d, and must be XYZ, XY or XZ", cfg.Axes)
	}
	return &World{
		slots:  map[uint64]int32{},
		bodies: space{cfg: cfg}, sounds: space{cfg: cfg},
		teams: rosters{byTeam: map[int]*roster{}}, spotted: rosters{byTeam: map[int]*roster{}},
	}, nil
}

// Set adds an entity or replaces its description. One that has not changed
// need not be set again. Set fails, and changes nothing, if a number is not
// finite or a length is negative.
func (w *World) Set(id uint64, to Entity) error {
	if !widen(to.Position).finite() {
		return fmt.Errorf("interest: entity %d: position %v is not finite", id, to.Position)
	}
	if err := checkLengths("Radius and Audible", to.Radius, to.Audible); err != nil {
		return fmt.Errorf("interest: entity %d: %w", id, err)
	}
	e := w.findInOrder(id)
	if e == nil {
		e = w.add(id)
	}
	w.next = int(e.slot) + 1
	w.change(e, to)
	w.bodies.set(e.body())
	return nil
}

// Get returns an entity as it was last set.
func (w *World) Get(id uint64) (e Entity, ok bool) {
	if e := w.find(id); e != nil {
		return e.Entity, true
	}
	return Entity{}, false
}

// Remove takes an entity out of the world, if it is there, and so out of each
// viewer's next Update. If its id is used again, the new entity starts unseen.
func (w *World) Remove(id uint64) {
	e := w.find(id)
	if e == nil {
		return
	}
	w.change(e, Entity{})
	w.bodies.remove(e.slot)
	for _, r := range w.spotted.byTeam {
		r.remove(id)
	}
	delete(w.slots, id)
	e.life++
	w.free = append(w.free, e.slot)
}

func (w *World) find(id uint64) *entity {
	if slot, ok := w.slots[id]; ok {
		return &w.entities[slot]
	}
	return nil
}

// findInOrder first tries the next slot, since games tend to set their entities in
// one order, and in a large world the map misses the cache.
func (w *World) findInOrder(id uint64) *entity {
	if w.next < len(w.entities) && w.entities[w.next].id == id && w.bodies.places[w.next].bucket != nil {
		return &w.entities[w.next]
	}
	return w.find(id)
}

func (w *World) add(id uint64) *entity {
	slot := int32(len(w.entities))
	if n := len(w.free); n > 0 {
		slot, w.free = w.free[n-1], w.free[:n-1]
	} else {
		w.entities = append(w.entities, entity{})
	}
	e := &w.entities[slot]
	e.id, e.slot, w.slots[id] = id, slot, slot
	return e
}

// change gives e a new description, and files it by team, tags and sound.
func (w *World) change(e *entity, to Entity) {
	if e.Team != to.Team {
		w.teams.byTeam[e.Team].remove(e.id)
		if to.Team != 0 {
			w.teams.of(to.Team, nil).add(e.ref)
		}
	}
	for changed := e.Tags ^ to.Tags; changed != 0; changed &= changed - 1 {
		if bit := bits.TrailingZeros64(changed); to.Tags>>bit&1 != 0 {
			w.tagged[bit].add(e.ref)
		} else {
			w.tagged[bit].remove(e.id)
		}
	}
	if to.Audible > 0 {
		w.sounds.set(item{e.ref, to.Position, to.Audible})
	} else if e.Audible > 0 {
		w.sounds.remove(e.slot)
	}
	e.Entity = to
}
