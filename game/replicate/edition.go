package replicate

import (
	"math"
	"slices"
)

// idleTicks is for how long an edition is kept current after its last Encode. A
// World does not know when a Sender is dropped, and catching up costs one pass.
const idleTicks = 256

// An edition is a World as an older version of its schema has it. It is a World
// of its own, with its own layout and models, that copies its source at each Commit.
type edition struct {
	*World
	source  *World
	version int
	kinds   []*kind // by the source's index; nil for those that are newer
	usedAt  uint64  // the tick of its last Encode
}

// NewSenderAt is NewSender for a client of any version of the schema, such as
// message.Router.Version returns. That client gets no field or kind whose Since is
// above its version, and nothing when only those change. Zero means the newest.
//
// While clients of older versions play, each Commit also copies what was set, once
// for each of those versions.
func (w *World) NewSenderAt(version int) *Sender {
	if version <= 0 {
		return w.NewSender()
	}
	version = w.layout.lastChange(version)
	if version == w.layout.lastChange(math.MaxInt) {
		return w.NewSender()
	}
	i := slices.IndexFunc(w.editions, func(ed *edition) bool { return ed.version == version })
	if i < 0 {
		i = len(w.editions)
		w.editions = append(w.editions, newEdition(w, version))
	}
	s := w.editions[i].NewSender()
	s.edition = w.editions[i]
	return s
}

func newEdition(source *World, version int) *edition {
	l := source.layout.at(version)
	ed := &edition{World: newWorld(l, source.shared == nil), source: source, version: version, usedAt: source.tick}
	ed.kinds = make([]*kind, len(source.layout.kinds))
	for _, k := range l.kinds {
		if k.newest != nil {
			ed.kinds[k.newest.index] = k
		}
	}
	return ed
}

// follow copies the Commit that the source is making.
func (ed *edition) follow() {
	w := ed.source
	if ed.tick+1 != w.tick || w.tick-ed.usedAt > idleTicks {
		return
	}
	for _, e := range w.touched {
		ed.copy(e)
	}
	ed.Commit()
}

// catchUp comes before each Encode.
func (ed *edition) catchUp() {
	w := ed.source
	if ed.usedAt = w.tick; ed.tick == w.tick {
		return
	}
	ed.Clear()
	for _, id := range w.sortedIDs() {
		ed.copy(w.entities[id])
	}
	ed.tick = w.tick - 1
	ed.Commit()
}

// copy takes one of the source's entities as it was last committed.
func (ed *edition) copy(of *entity) {
	if of.life == 0 || ed.kinds[of.kind.index] == nil {
		ed.Remove(of.id)
		return
	}
	ed.codes = ed.source.appendCodes(ed.codes[:0], of)
	e := ed.touchID(of.id)
	e.removed = e.original != of.life
	e.original = of.life
	e.next = ed.kinds[of.kind.index]
	older := filter{version: ed.version}
	e.codes, _ = older.copy(e.codes[:0], of.kind.form, ed.codes)
}

// lastChange returns the first version whose layout is that of a later one, so
// that versions which add only messages share an edition.
func (l *layout) lastChange(version int) int {
	last := 1
	for _, k := range l.kinds {
		if k.since <= version {
			last = max(last, k.since, k.form.at(version).newest)
		}
	}
	return last
}

// at returns the layout as a version of the schema has it.
func (l *layout) at(version int) *layout {
	older := &layout{settings: l.settings}
	for _, k := range l.kinds {
		if k.since <= version {
			older.addKind(k.name, k.since, k.form.at(version)).newest = k
		}
	}
	if len(older.kinds) == 0 {
		older.addKind("", 0, new(form)) // as a Config without Kinds has
	}
	older.seal()
	return older
}

// at returns the form as a version of the schema has it.
func (f *form) at(version int) *form {
	older := new(form)
	for _, m := range f.members {
		if m.Since > version {
			continue
		}
		m.index = len(older.members)
		if m.item != nil {
			key := form{members: m.item.members[:m.keys]}
			m.keys = len(key.at(version).members)
			m.item = m.item.at(version)
		}
		older.add(m)
	}
	return older
}
