package scene

import (
	"cmp"
	"slices"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/rewind"
)

// An entity is what the server keeps of one id.
type entity struct {
	id    ID
	kind  *serverKind
	value value

	born, jumpedAt, removedAt uint64 // ticks, or 0
	jumps                     uint64

	owner      *Seat
	controlled bool // by its owner
	bound      bool // it was spawned for its owner, and leaves with it

	// As of the end of the last tick.
	traits   Traits
	parent   *entity
	position [3]float32 // in the world
	placed   bool       // whether it has one
}

type serverKind struct {
	*kind
	entities []*entity // oldest first; removed ones stay until the tick ends
	slab     any
	describe func(value) Traits // may be nil
	carries  bool               // whether any has been a parent
}

// A store is a scene's entities.
type store struct {
	kinds  *kinds
	byKind []*serverKind
	byID   map[ID]*entity
	sorted []*entity // by id; removed ones stay until the tick ends
	ghosts []*entity // removed, and still replicated; oldest first
	spare  []*entity
	lastID ID

	// As of the end of the last tick.
	unplaced []ID
	children []*entity

	codes []uint64
}

func (st *store) initStore(ks *kinds) {
	st.kinds = ks
	st.byID = map[ID]*entity{}
	for _, k := range ks.list {
		st.byKind = append(st.byKind, &serverKind{kind: k})
	}
}

// alive returns nil if the id has no entity, or only one that has been removed.
func (st *store) alive(id ID) *entity {
	if e := st.byID[id]; e != nil && e.removedAt == 0 {
		return e
	}
	return nil
}

func (s *Scene) entityKinds() *kinds { return s.kinds }
func (s *Scene) slab(kind int) *any  { return &s.byKind[kind].slab }
func (s *Scene) count(kind int) int  { return len(s.byKind[kind].entities) }

func (s *Scene) valueOf(id ID) any {
	if e := s.alive(id); e != nil {
		return e.value
	}
	return nil
}

func (s *Scene) at(kind, i int) (ID, any) {
	if e := s.byKind[kind].entities[i]; e.removedAt == 0 {
		return e.id, e.value
	}
	return 0, nil
}

func (s *Scene) entities(id ID) replicate.Entities {
	if s.codes = s.world.AppendCodes(s.codes[:0], id); len(s.codes) == 0 {
		s.publish(s.byID[id]) // it has no life until then
	}
	return s.world
}

func (s *Scene) spawn(kind int, v any) (ID, bool) {
	var id ID
	if s.inputs.seat != nil {
		id = s.inputs.cause.nextID(kind)
	}
	if id == 0 || s.byID[id] != nil {
		s.lastID++
		id = s.lastID
	}
	var e *entity
	if n := len(s.spare); n > 0 {
		e, s.spare = s.spare[n-1], s.spare[:n-1]
	} else {
		e = new(entity)
	}
	*e = entity{id: id, kind: s.byKind[kind], value: v.(value), born: s.tick}
	s.byID[id] = e
	e.kind.entities = append(e.kind.entities, e)
	at, _ := slices.BinarySearchFunc(s.sorted, id, func(e *entity, id ID) int { return cmp.Compare(e.id, id) })
	s.sorted = slices.Insert(s.sorted, at, e)
	return id, true
}

// Remove takes an entity out of the scene, if it is there. Clients draw it up to the
// state that it has at the end of this tick. Its children then stand at their offsets
// from the world's origin, so move or remove those too.
func (s *Scene) Remove(id ID) {
	if e := s.alive(id); e != nil {
		e.removedAt = s.tick
	}
}

// Teleport says that an entity jumps to the state that it has at the end of this tick,
// as in a respawn. Nobody draws it on the way, and no shot at where it was hits it.
func (s *Scene) Teleport(id ID) {
	if e := s.alive(id); e != nil && e.jumpedAt != s.tick {
		e.jumpedAt = s.tick
		e.jumps++
	}
}

// Owner returns the seat that owns or controls an entity, or nil.
func (s *Scene) Owner(id ID) *Seat {
	if e := s.alive(id); e != nil {
		return e.owner
	}
	return nil
}

// Traits are what a scene needs to know of an entity beyond its position.
type Traits struct {
	// Radius makes it a sphere that shots can hit, and is its size for interest.
	Radius float32

	// Half makes it a box instead, of twice that size. Rotation turns the box; zero means not at all.
	Half     [3]float32
	Rotation [4]float32

	// Center is where that body is, from the entity's position.
	Center [3]float32

	// Audible, Team and Tags are for rules of interest, as in interest.Entity.
	Audible float32
	Team    int
	Tags    uint64

	// Priority weighs its changes when a link cannot take them all. Zero means 1.
	Priority float64
}

func (t *Traits) solid() bool { return t.Radius > 0 || t.Half != [3]float32{} }

func (t *Traits) body(position [3]float32) rewind.Body {
	b := rewind.Body{Center: plus(position, t.Center), Radius: t.Radius, Half: t.Half, Rotation: t.Rotation}
	if t.Half != [3]float32{} {
		b.Radius = 0
	}
	return b
}

// Describe says what the traits of a kind's entities are. f is asked about each at the
// end of every tick. Call Describe before anyone joins.
func Describe[T any](s *Scene, f func(*T) Traits) {
	s.byKind[indexOf[T](s.kinds)].describe = func(v value) Traits { return f(any(v).(*T)) }
	if s.history == nil {
		cfg := rewind.Config{MaxRewind: s.cfg.MaxRewind, Ticks: s.cfg.rewindTicks(), MaxEntities: maxBodies}
		s.history, _ = rewind.NewHistory(cfg, rewind.BlendBodies) // Config has been checked
	}
}

// maxBodies is as good as no limit, since the entities are the server's own.
const maxBodies = 1 << 30
