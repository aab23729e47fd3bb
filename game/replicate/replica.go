package replicate

import (
	"iter"
	"math"
	"slices"
)

// A State is one entity as a client has it.
type State struct {
	ID   uint64
	Kind int // its index in [Config.Kinds], or else 0

	// Tick is the newest tick at which the entity is known to have had this
	// state. It advances while the entity rests, and falls behind the Replica's
	// when the entity was left out for the budget or its message was lost.
	Tick uint64

	Owned bool     // whether it has Private fields, and they are known
	Codes []uint64 // as [Entity.SetCodes] takes them; the Replica's, until its next Decode
}

// An Event is something that happens to an entity. Zero is not an event.
type Event uint8

// The events of an entity's time in a client's view. It leaves when it is removed
// and when it is no longer seen: a client is not told which.
const (
	Spawned Event = iota + 1
	Changed
	Left
)

// String returns the event's name.
func (e Event) String() string {
	if e < Spawned || e > Left {
		return "Invalid"
	}
	return [...]string{Spawned: "Spawned", Changed: "Changed", Left: "Left"}[e]
}

// A Change is an event and its entity.
type Change struct {
	Event Event
	ID    uint64
	Kind  int // as in [State]
}

// A Replica is a client's copy of its view of a World.
//
// A Replica is for one goroutine at a time. It keeps no message that it is
// given. The slices that it returns are its own: do not change them, or use them
// after the next Decode.
type Replica struct {
	layout  *layout // of its messages
	listed  *layout // of its States, which may be newer
	version int
	cells   []cell
	byID    map[uint64]int // the cells with an entity
	changes []Change

	position uint64 // of the last message
	tag      uint64
	ticks    int  // that it has had messages of
	gapless  bool // whether the tick's messages so far have left nothing out
	complete bool

	store  *store
	plain  *model
	model  *model
	odd    bool
	lesson []byte // so far, of the next model

	shelf      shelf
	parcels    assemblies
	stateBytes int // of all the versions that it has made

	decoder decoder
	spare   []*version
	numbers []uint64 // scratch
}

// A cell is the client's side of a slot.
type cell struct {
	State
	present  bool
	born     uint64
	versions []*version // that may yet be baselines, oldest first
}

// A version is a state as it arrived.
type version struct {
	tick, id        uint64
	kind            *kind
	owned           bool
	public, private []uint64
	older           []uint64 // the public row that it was coded against, if it was an update
	gap             uint64   // ticks since then, or 0

	publicLists, privateLists *contents // nil if all are empty
}

func (v *version) equal(other *version) bool {
	k := v.kind
	return v.owned == other.owned && slices.Equal(v.public, other.public) && slices.Equal(v.private, other.private) &&
		k.public.sameLists(v.publicLists, other.publicLists) && k.private.sameLists(v.privateLists, other.privateLists)
}

func (r *Replica) recycle(v *version) {
	if r.layout.lists {
		r.shelf.release(v.publicLists)
		r.shelf.release(v.privateLists)
		v.publicLists = nil
		v.privateLists = nil
	}
	r.spare = append(r.spare, v)
}

// versionBytes is about what a version takes without its rows.
const versionBytes = 160

// reserve makes room for a kind's rows, side by side, and returns the bytes that this adds.
func (v *version) reserve(k *kind) (grown int) {
	n, private := len(k.public.columns), len(k.private.columns)
	if n > cap(v.public) || private > cap(v.private) {
		n, private = max(n, cap(v.public)), max(private, cap(v.private))
		rows := make([]uint64, 2*n+private)
		grown = codeBytes * (len(rows) - 2*cap(v.public) - cap(v.private))
		v.public, v.older, v.private = rows[:0:n], rows[n:n:2*n], rows[2*n:2*n]
	}
	return grown
}

// NewReplica returns an empty Replica at tick 0, or an error that names the bad
// field of cfg.
func NewReplica(cfg Config) (*Replica, error) {
	l, err := newLayout(cfg)
	if err != nil {
		return nil, err
	}
	listed := l
	if cfg.Version > 0 && l.lastChange(cfg.Version) < l.lastChange(math.MaxInt) {
		l = l.at(cfg.Version)
	}
	r := &Replica{layout: l, listed: listed, version: cfg.Version, byID: map[uint64]int{}, store: newStore(l, true), plain: plainModel(l)}
	r.model = r.plain.hold()
	r.parcels.bySlot = map[int]assembly{}
	return r, nil
}

// Tick returns the number that [World.Commit] gave the tick of the last message,
// or 0 before the first.
func (r *Replica) Tick() uint64 { return r.position >> partBits }

// Tag returns a number below 2^48 that stands for the last message. Over a transport
// without delivery receipts, send it to the server after each Decode, for
// [Sender.Ack]. It is not that message's [Message.Tag].
func (r *Replica) Tag() uint64 { return r.tag }

// Complete reports whether the Replica is exactly the client's view at Tick: all
// of that tick's messages have come, and they left nothing out.
func (r *Replica) Complete() bool { return r.complete }

// Changes returns what the last Decode did, which is nothing if it failed. When
// an id is used again, its Left comes before its Spawned.
func (r *Replica) Changes() []Change { return r.changes }

// Len returns the number of entities.
func (r *Replica) Len() int { return len(r.byID) }

// State returns an entity, and whether the client has it.
func (r *Replica) State(id uint64) (State, bool) {
	if i, ok := r.byID[id]; ok {
		return r.cells[i].State, true
	}
	return State{}, false
}

// Get sets e to an entity's state. It returns false, and leaves e alone, if the
// client has no entity of e's kind with that id.
func (r *Replica) Get(id uint64, e Entity) bool {
	s, ok := r.State(id)
	if !ok || r.listed.kindOf(e) != r.listed.kinds[s.Kind] {
		return false
	}
	e.SetCodes(s.Codes)
	return true
}

// All yields the entities, in an order that depends only on the messages.
func (r *Replica) All() iter.Seq[State] {
	return func(yield func(State) bool) {
		for i := range r.cells {
			if c := &r.cells[i]; c.present && !yield(c.State) {
				return
			}
		}
	}
}

// apply carries out an edit of a message that has been read in full.
func (r *Replica) apply(e *edit, tick uint64) {
	if len(r.parcels.bySlot) > 0 {
		r.parcels.dropAll(e.slot, max(e.n, 1))
	}
	if e.op == opSame || e.op == opLeave {
		for i := e.slot; i < min(e.slot+e.n, len(r.cells)); i++ {
			if r.cells[i].Tick = tick; e.op == opLeave {
				r.empty(i)
			}
		}
		return
	}
	if e.slot >= len(r.cells) {
		r.cells = resize(r.cells, e.slot+1)
	}
	c, v := &r.cells[e.slot], e.version
	if e.op == opSpawn && (e.born != c.born || !c.holds(v)) {
		r.empty(e.slot)
		c.born = e.born
	}
	if !c.present {
		if twin, ok := r.byID[v.id]; ok { // the news of that slot was lost
			r.empty(twin)
		}
		c.present, r.byID[v.id] = true, e.slot
		r.changes = append(r.changes, Change{Spawned, v.id, v.kind.listed().index})
	} else if !v.equal(c.versions[len(c.versions)-1]) {
		r.changes = append(r.changes, Change{Changed, v.id, v.kind.listed().index})
	}
	r.show(c, v)

	// The server's baselines only move forward.
	c.versions = append(c.versions, v)
	n := max(slices.IndexFunc(c.versions, func(v *version) bool { return v.tick >= e.oldest }), len(c.versions)-r.layout.history)
	for _, old := range c.versions[:n] {
		r.recycle(old)
	}
	c.versions = slices.Delete(c.versions, 0, n)
}

// show makes a version the cell's state.
func (r *Replica) show(c *cell, v *version) {
	k := v.kind
	c.State = State{v.id, k.listed().index, v.tick, v.owned, resize(c.Codes, len(k.form.members))}
	k.public.scatter(c.Codes, v.public)
	k.private.scatter(c.Codes, v.private)
	if k.form.lists {
		r.numbers = append(r.numbers[:0], c.Codes...)
		parts := split{r.numbers, k.public.codesOf(v.publicLists), k.private.codesOf(v.privateLists)}
		c.Codes = parts.join(c.Codes[:0], k, v.owned)
	}
	if k.newest != nil {
		r.numbers = append(r.numbers[:0], c.Codes...)
		c.Codes, _ = k.newest.form.widen(c.Codes[:0], r.numbers, r.version)
	}
	// Room that the cell no longer needs would escape MaxListBytes.
	const slack = 256
	if cap(c.Codes) > 2*len(c.Codes)+slack {
		c.Codes = slices.Clone(c.Codes)
	}
}

func (r *Replica) empty(slot int) {
	if c := &r.cells[slot]; c.present {
		c.present = false
		delete(r.byID, c.ID)
		r.changes = append(r.changes, Change{Left, c.ID, c.Kind})
	}
}
