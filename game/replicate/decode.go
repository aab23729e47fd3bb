package replicate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

const ackAdvice = "acknowledge only messages that were decoded, which delivery receipts do only on a sequenced channel"

var (
	errTrailing = errors.New("data follows the last run")
	errBaseline = errors.New("it needs a baseline that is not held; " + ackAdvice)
	errStates   = errors.New("its states exceed MaxStateBytes")
	errLesson   = errors.New("a piece of the model is missing; " + ackAdvice)
)

// A decoder holds a message between reading and applying it. Its work is
// bounded by MaxEntities and MaxListBytes, whatever the message says.
type decoder struct {
	r       bitstream.Reader
	header  header
	model   *model
	piece   []byte
	edits   []edit
	gaps    bool // whether any run was opUnknown
	ended   bool // by opEnd
	rows    rowReader
	lists   []uint64 // scratch
	arrival arrival
	meter   []Spent // by kind; nil unless the Replica is metered
}

// An edit is a run of opSame or opLeave, or one slot's new state.
type edit struct {
	op      op
	slot, n int
	version *version
	born    uint64
	oldest  uint64 // the tick of the first version to keep, or 0
}

// Decode applies a message from the server's Sender. Its errors match [ErrStale],
// [ErrLayout], [ErrTooManyEntities], [ErrTooLarge] or [ErrMalformed]. After any of
// them the entities are as they were, and further messages can be taken.
//
// With [Config.Chain], the messages that follow a loss change nothing for a round trip.
func (r *Replica) Decode(message []byte) error {
	d := &r.decoder
	r.changes, d.edits, d.model = r.changes[:0], d.edits[:0], r.model
	d.r.Reset(message)
	defer d.r.Reset(nil)
	if err := r.read(); err != nil {
		for _, e := range d.edits {
			if e.version != nil {
				r.recycle(e.version)
			}
		}
		if d.model != r.model {
			r.store.release(d.model)
		}
		if errors.Is(err, errSkipped) {
			return nil
		}
		return err
	}

	h := &d.header
	if h.odd != r.odd {
		r.adopt(d.model)
	}
	r.lesson = resize(r.lesson, max(len(r.lesson), h.offset+h.size))
	copy(r.lesson[h.offset:], d.piece)
	if h.parcel {
		r.parcels.keep(h.first, &d.arrival)
	}
	for i := range d.edits {
		r.apply(&d.edits[i], h.tick)
	}
	r.gapless = !d.gaps && (h.part == 0 || r.gapless && h.position() == r.position+1)
	r.complete = r.gapless && d.ended
	if h.tick != r.Tick() {
		r.ticks++
	}
	r.position = h.position()
	r.tag = replicaTag(h.tick, h.part, message)
	return nil
}

// youngTicks is for how many ticks a client's models are likely to grow: until a
// little after its server has begun to rest the longest between studies.
const youngTicks = longestRest * 5 / 4

// adopt takes up the model that the lesson described.
func (r *Replica) adopt(m *model) {
	r.store.release(r.model)
	r.store.restock(measure(m), r.ticks <= youngTicks)
	r.model, r.odd, r.lesson = m, !r.odd, reserve(r.lesson[:0], r.store.lessonRoom)
	r.decoder.piece = reserve(r.decoder.piece, r.store.lessonRoom)
}

// read fills the decoder, and changes nothing else.
func (r *Replica) read() (err error) {
	d := &r.decoder
	if d.header, err = readHeader(&d.r, r.layout, r.position); err != nil {
		return err
	}
	if err := r.readLesson(); err != nil {
		return malformed(err)
	}
	if d.header.parcel {
		return r.readPiece()
	}
	if err := r.readRuns(); err != nil {
		return err
	}
	return r.readEnd()
}

func (r *Replica) readEnd() error {
	d := &r.decoder
	if rest := d.r.Remaining(); rest >= 8 || d.r.ReadBits(rest) != 0 {
		d.r.Fail(errTrailing)
	}
	return r.fault()
}

// fault returns why the decoder's reader has failed, if it has.
func (r *Replica) fault() error {
	switch err := r.decoder.r.Err(); {
	case err == nil:
		return nil
	case errors.Is(err, errStates):
		return fmt.Errorf("%w: raise MaxStateBytes from %d", ErrTooLarge, r.layout.maxStateBytes)
	case errors.Is(err, ErrTooLarge):
		return r.layout.tooLarge()
	default:
		return malformed(err)
	}
}

// readLesson finds the message's model, and reads its piece of the next.
func (r *Replica) readLesson() error {
	d := &r.decoder
	d.piece = d.piece[:0]
	held := len(r.lesson)
	if d.header.odd != r.odd {
		var lesson bitstream.Reader
		lesson.Reset(r.lesson)
		if d.model, held = r.store.readModel(&lesson, r.layout, r.model), 0; lesson.Err() != nil {
			return errors.Join(errLesson, lesson.Err())
		}
	}
	if d.header.offset > held {
		return errLesson
	}
	for len(d.piece) < d.header.size && d.r.Err() == nil {
		d.piece = append(d.piece, byte(d.r.ReadBits(8)))
	}
	return nil
}

func (r *Replica) readRuns() error {
	d := &r.decoder
	d.gaps = false
	for slot, last := d.header.first, opEnd; ; {
		u := readRun(&d.r, d.model.runs[last])
		switch {
		case d.r.Err() != nil:
			return nil
		case slot+u.n > r.layout.maxEntities:
			return r.layout.tooMany()
		}
		switch d.ended = u.op == opEnd; u.op {
		case opEnd:
			d.edits = append(d.edits, edit{op: opSame, slot: slot, n: r.layout.maxEntities})
			return nil
		case opStop:
			return nil
		case opUnknown:
			d.gaps = true
		case opSame, opLeave:
			d.edits = append(d.edits, edit{op: u.op, slot: slot, n: u.n})
		default:
			for ; u.n > 0 && d.r.Err() == nil; u.n, slot = u.n-1, slot+1 {
				for u.op.updates() && slot < len(r.cells) && !r.cells[slot].present {
					slot++
				}
				r.readRecord(u.op, slot, d.header.tick, d.model)
			}
		}
		slot, last = slot+u.n, u.op
	}
}

func (r *Replica) readRecord(o op, slot int, tick uint64, model *model) {
	d := &r.decoder
	c := &cell{}
	if slot < len(r.cells) {
		c = &r.cells[slot]
	}
	if len(r.spare) == 0 {
		r.stateBytes += versionBytes
	}
	v := take(&r.spare)
	unread := d.r.Remaining()
	d.edits = append(d.edits, edit{op: o, slot: slot, version: v})
	e := &d.edits[len(d.edits)-1]

	age, m := d.header.age, modeUpdate
	if o == opSpawn {
		if e.born, m = tick-(readGamma(&d.r)-1), modeFresh; d.r.ReadBool() {
			m = modeReturn
		}
	}
	if o == opRebase || m == modeReturn {
		age = readGamma(&d.r) - 1
	}
	var base *version
	if m == modeFresh {
		k := r.layout.kinds[readIndex(&d.r, len(r.layout.kinds))]
		base = &version{kind: k, public: k.public.defaults, private: k.private.defaults}
	} else if base = c.baseline(tick, age); base == nil || m == modeUpdate && !c.holds(base) {
		d.r.Fail(errBaseline)
		return
	}
	v.tick, v.id = tick, base.id
	if !d.header.chained { // or else the server may yet go back to an older baseline
		e.oldest = base.tick
	}
	if m == modeFresh || m == modeReturn && !d.r.ReadBool() {
		v.id = readExtra(&d.r, model.ids.read(&d.r, idSymbols))
	}
	last := base
	if n := len(c.versions); n > 0 {
		last = c.versions[n-1]
	}
	r.readState(o, v, base, last, m, model)
	if d.meter != nil {
		d.meter[v.kind.listed().index].add(unread - d.r.Remaining())
	}
}

func (r *Replica) readState(o op, v, base, last *version, m mode, model *model) {
	d := &r.decoder
	k, b := base.kind, still(base.public)
	if r.stateBytes += v.reserve(k); r.stateBytes > r.layout.maxStateBytes {
		d.r.Fail(errStates)
	}
	if d.meter != nil {
		d.rows.spent = d.meter[k.listed().index].Fields
	}
	if v.kind, v.gap = k, 0; m == modeUpdate {
		v.older, v.gap = append(v.older[:0], base.public...), v.tick-base.tick
		b = newBasis(base.public, base.older, v.gap, base.gap)
	}
	v.public = d.rows.read(&d.r, &k.public, model.plans[planIndex(k, m)], &b, v.public)
	if k.public.lists.lists {
		v.publicLists = r.readLists(&k.public, base.publicLists, last.publicLists)
	}
	if v.owned = base.owned; o != opUpdate {
		v.owned = k.form.private && d.r.ReadBool()
	}
	if v.owned {
		b = still(base.private)
		v.private = d.rows.read(&d.r, &k.private, k.private.plain, &b, v.private)
		v.privateLists = r.readLists(&k.private, base.privateLists, last.privateLists)
	} else {
		v.private = append(v.private[:0], k.private.defaults...)
	}
}

// baseline finds the version of some age, or returns nil. An age of 0 names the newest.
func (c *cell) baseline(tick, age uint64) *version {
	for _, v := range slices.Backward(c.versions) {
		if age == 0 || tick-v.tick == age {
			return v
		}
	}
	return nil
}

// holds reports whether a version is of the entity that is in the cell now.
func (c *cell) holds(v *version) bool {
	return c.present && v.id == c.ID && v.kind.listed().index == c.Kind
}
