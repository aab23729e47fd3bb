package replicate

import (
	"errors"
	"fmt"
	"slices"
)

// A World is the server's entities.
//
// A World and its Senders share their work, so all of them are for one goroutine
// at a time. It keeps no slice or Entity that it is given.
type World struct {
	layout   *layout
	tick     uint64
	lives    uint64 // begun so far
	entities map[uint64]*entity
	touched  []*entity // since the last Commit
	spare    []*entity
	pools    [][2]pool // by kind: public and private
	joined   bool      // whether a Sender is new since the last restock

	ids   []uint64 // in order, unless stale
	stale bool

	plain    *model   // which every client starts with
	flat     *model   // which every client then gets, if Plain
	shared   *learner // nil if Plain
	everyone *cohort  // of the clients who see everything; nil until there are enough
	store    *store
	flights  flightPool
	encoder  encoder

	clients       int // on the last roll, and made since
	roll          roll
	longestLesson int // in bytes, about

	early    map[uint64]uint64 // the births of ids that are gone, if they are after tick
	editions []*edition

	codes, row []uint64 // scratch
	split      split    // scratch
	warmth     uint64   // means nothing; see warm.go
}

// An entity is one id of a World.
type entity struct {
	id uint64

	// As of the last Commit.
	sight
	life uint64 // unique in the World; zero if the entity does not exist
	kind *kind

	// The last ticks in which its states changed. They stay zero in a kind that has
	// references, whose states differ by client; see [encoder.mask].
	publicAt, privateAt uint64

	// For the next Commit.
	touched bool
	removed bool  // so that, if it is set again, it is another entity
	next    *kind // nil if it will not exist
	codes   []uint64
	birth   birth

	original uint64 // in an edition, the life of the entity that it copies
}

// NewWorld returns an empty World at tick 0, or an error that names the bad field
// of cfg.
func NewWorld(cfg Config) (*World, error) {
	l, err := newLayout(cfg)
	if err != nil {
		return nil, err
	}
	return newWorld(l, cfg.Plain), nil
}

func newWorld(l *layout, plain bool) *World {
	w := &World{layout: l, entities: map[uint64]*entity{}, pools: make([][2]pool, len(l.kinds)), plain: plainModel(l), store: newStore(l, false)}
	w.encoder.w.reserve(8 * 2 * defaultMaxMessage)
	w.early = map[uint64]uint64{}
	for i, k := range l.kinds {
		w.encoder.spent = append(w.encoder.spent, tally{fields: make([]uint64, len(k.form.members))})
		for _, s := range [...]*shape{&k.public, &k.private} {
			s.sheet = newSheet(s)
			s.plain.compile(s)
		}
		for half := range w.pools[i] {
			p := &w.pools[i][half]
			p.noLists.pool = p
		}
	}
	if plain {
		w.flat = flatModel(l, w.plain)
	} else {
		w.shared = newSharedLearner(l, w.store)
	}
	return w
}

// Set gives an entity the state of e, whose type must be in [Config.Kinds], and
// spawns it if it is new or was of another kind. The entity keeps that state until
// it is set again or removed.
//
// Set refuses an integer outside its range, an enum or flag that is not a member, a
// string, list or map beyond its bound, and a NaN that would be quantized. A quantized
// float beyond its range is sent as the nearest end, as in a message. After an error
// the World is unchanged.
func (w *World) Set(id uint64, e Entity) error {
	k := w.layout.kindOf(e)
	if k == nil {
		return fmt.Errorf("replicate: entity %d is a %T, which is not in Config.Kinds", id, e)
	}
	if checked, ok := e.(interface{ WireCheck() error }); ok {
		if err := checked.WireCheck(); err != nil {
			return fmt.Errorf("replicate: entity %d (%s): %w", id, k.name, err)
		}
	}
	w.codes = e.AppendCodes(w.codes[:0])
	return w.set(id, k, w.codes)
}

// SetCodes is Set for a World of one kind, with a code for each field.
func (w *World) SetCodes(id uint64, codes []uint64) error {
	if len(w.layout.kinds) > 1 {
		return errors.New("replicate: SetCodes cannot tell which of several Kinds is meant; use Set")
	}
	return w.set(id, w.layout.kinds[0], codes)
}

// SetKind is SetCodes for one of several kinds, by its index in [Config.Layout].
func (w *World) SetKind(id uint64, kind int, codes []uint64) error {
	if kind < 0 || kind >= len(w.layout.kinds) {
		return fmt.Errorf("replicate: entity %d is of kind %d, and there are %d", id, kind, len(w.layout.kinds))
	}
	return w.set(id, w.layout.kinds[kind], codes)
}

func (w *World) set(id uint64, k *kind, codes []uint64) error {
	if err := k.check(codes); err != nil {
		return fmt.Errorf("replicate: entity %d %w", id, err)
	}
	e := w.touchID(id)
	e.next, e.codes = k, append(e.codes[:0], codes...)
	if w.layout.lives {
		w.stamp(e)
	}
	return nil
}

// AppendCodes appends the codes that an entity was last set to, or none if it does not exist.
func (w *World) AppendCodes(dst []uint64, id uint64) []uint64 {
	e := w.entities[id]
	switch {
	case e == nil || e.next == nil:
		return dst
	case e.next.life: // which stamp has added
		return append(dst, e.codes[:len(e.codes)-1]...)
	}
	return append(dst, e.codes...)
}

// touchID returns the entity of an id, which may be new.
func (w *World) touchID(id uint64) *entity {
	e := w.find(id)
	if e == nil {
		e = take(&w.spare)
		e.id, w.entities[id] = id, e
	}
	w.touch(e)
	return e
}

// find first tries the entity that came next in the last tick, since games tend to
// keep to one order, and in a large World the map misses the cache.
func (w *World) find(id uint64) *entity {
	if last := w.touched[len(w.touched):cap(w.touched)]; len(last) > 0 {
		if e := last[0]; e != nil && e.id == id && e.life != 0 {
			return e
		}
	}
	return w.entities[id]
}

// Remove despawns an entity, if it exists. Its id may be used again at once:
// clients see one entity leave and another spawn.
func (w *World) Remove(id uint64) {
	if e := w.entities[id]; e != nil {
		w.touch(e)
		e.next, e.removed = nil, true
		e.birth.kind = nil
	}
}

// Clear removes every entity that is not set again before the next Commit.
// Those that are stay the same entities, so a game may Clear and then set
// everything each tick.
func (w *World) Clear() {
	for _, e := range w.touched {
		e.next = nil
	}
	for _, id := range w.sortedIDs() {
		e := w.entities[id]
		w.touch(e)
		e.next = nil
	}
}

func (w *World) touch(e *entity) {
	if !e.touched {
		e.touched, w.touched = true, append(w.touched, e)
	}
}

// Commit records the entities as a new tick, and returns its number. The first
// is 1. Senders see only what has been committed. Its cost follows the number of
// entities that were set or removed, not the size of the World.
func (w *World) Commit() uint64 {
	w.tick++
	for some := range slices.Chunk(w.touched, 64) {
		for _, e := range some {
			w.warmth += e.public.peek()
		}
		for _, e := range some {
			w.commit(e)
		}
	}
	for _, ed := range w.editions {
		ed.follow()
	}
	w.touched = w.touched[:0]
	w.forgetBirths()
	if w.tick%restockTicks == 0 {
		w.restock()
	}
	w.encoder.nextTick()
	if w.shared != nil {
		w.learn()
	}
	return w.tick
}

func (w *World) learn() {
	if w.shared.sampled { // its time counts from the first crowd
		w.shared.step()
		w.roll.growing = w.roll.growing || w.shared.young()
	}
	if w.tick%restockTicks != 0 {
		return
	}
	n := measure(&model{plans: w.shared.plans})
	n.add(w.roll.needs)
	n.lesson = w.longestLesson
	w.store.restock(n, w.roll.growing)
	w.clients = w.roll.clients
	w.roll = roll{since: w.tick}
}

// A roll is what Senders have reported since a tick, once each. It is how a World
// knows its clients without keeping them.
type roll struct {
	since   uint64
	clients int
	needs   needs // to replace their own parts of their models
	growing bool  // whether any model is young
}

func (w *World) restock() {
	for i, k := range w.layout.kinds {
		w.pools[i][0].restock(&k.public, w.joined)
		w.pools[i][1].restock(&k.private, w.joined)
	}
	w.flights.restock()
	if w.joined {
		w.encoder.reserve()
	}
	w.joined = false
}

// Tick returns the number of the last Commit, or 0 before the first.
func (w *World) Tick() uint64 { return w.tick }

func (w *World) commit(e *entity) {
	w.stale = w.stale || (e.life == 0) != (e.next == nil)
	if e.removed || e.next != e.kind {
		e.release()
		e.sight, e.life, e.kind = sight{}, 0, e.next
	}
	e.touched, e.removed = false, false
	if e.next == nil {
		delete(w.entities, e.id)
		w.bury(e)
		w.spare = append(w.spare, e)
		return
	}
	if e.life == 0 {
		w.lives++
		e.life = w.lives
	}
	last := e.sight
	if pools := &w.pools[e.kind.index]; e.kind.form.lists {
		w.renewWithLists(e)
	} else {
		w.renew(&e.public, &pools[0], &e.kind.public, e.codes)
		if len(e.kind.private.columns) > 0 {
			w.renew(&e.private, &pools[1], &e.kind.private, e.codes)
		}
	}
	if e.public != last.public && !e.kind.form.refs {
		e.publicAt = w.tick
	}
	if e.private != last.private && !e.kind.form.refs {
		e.privateAt = w.tick
	}
}

// renew replaces a state with another, unless it already holds its part of codes.
func (w *World) renew(s **state, p *pool, shape *shape, codes []uint64) {
	if w.row = shape.gather(w.row, codes); *s == nil || !slices.Equal((*s).row, w.row) {
		next := p.state(w.row)
		(*s).release()
		*s = next
	}
}

// sortedIDs returns the ids that exist as of the last Commit.
func (w *World) sortedIDs() []uint64 {
	if w.stale {
		w.ids, w.stale = w.ids[:0], false
		for id, e := range w.entities {
			if e.life != 0 {
				w.ids = append(w.ids, id)
			}
		}
		slices.Sort(w.ids)
	}
	return w.ids
}

// take returns one of the spare values as it was left, or else a new one.
func take[T any](spare *[]*T) *T {
	n := len(*spare)
	if n == 0 {
		return new(T)
	}
	v := (*spare)[n-1]
	(*spare)[n-1], *spare = nil, (*spare)[:n-1]
	return v
}
