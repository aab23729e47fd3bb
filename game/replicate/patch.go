package replicate

import (
	"math/bits"
	"slices"
)

const (
	// groupFields is how many fields share a flag, in an item that has more.
	groupFields = 8

	// rawBits is the widest number that is always sent whole.
	rawBits = 8
)

// A patch is one way in which contents have been coded in this tick.
type patch struct {
	base  *contents // nil for empty lists
	bits  span      // in the encoder's shared
	spent int       // where the bits of each list are, in the patcher's
}

// A patcher writes how one value of a form differs from another.
type patcher struct {
	spent []int // for the tick

	// Scratch. The first three are stacks, since lists nest.
	starts  []int
	moves   []move
	changed []bool
	names   []uint64
	aligner aligner
}

// writeLists writes the lists of a state against those of a baseline, which may be
// nil. Clients with the same baseline share the work.
func (e *encoder) writeLists(slot int32, s *shape, now, before *state) {
	if !s.lists.lists {
		return
	}
	c := now.lists
	var base *contents
	if before != nil {
		base = before.lists
	}
	changed := !s.sameLists(c, base)
	if e.own.writeBool(changed); !changed {
		return
	}
	e.writeKeep(slot)
	if c.codedAt != e.tick {
		c.codedAt = e.tick
		c.patches = c.patches[:0]
	}
	i := slices.IndexFunc(c.patches, func(p patch) bool { return p.base == base })
	if i < 0 {
		i = len(c.patches)
		p := &e.patcher
		first := len(p.spent)
		p.spent = resize(p.spent, first+len(s.lists.members))
		clear(p.spent[first:])
		p.item(&e.shared, &s.lists, s.codesOf(base), c.codes, p.spent[first:])
		c.patches = append(c.patches, patch{base, e.shared.cut(), first})
		e.bases = append(e.bases, base.hold())
	}
	e.own.writeSpan(&e.shared, c.patches[i].bits)
	spent := e.spent[e.sender.slots.all[slot].entity.kind.index].fields
	for j, m := range s.lists.members {
		spent[m.index] += uint64(e.patcher.spent[c.patches[i].spent+j])
	}
}

// writeKeep names the oldest state that the client must keep, if there is a chain.
// It would otherwise keep History of them, each with lists of its own.
func (e *encoder) writeKeep(slot int32) {
	chained := e.sender.chain.active
	if e.own.writeBool(chained); chained {
		writeGamma(&e.own, e.tick-e.sender.confirmedBase(slot).tick)
	}
}

// forgetPatches ends a tick. Until then, a base must not be recycled as other contents.
func (e *encoder) forgetPatches() {
	for _, c := range e.bases {
		if c != nil {
			c.pool.shelf.release(c)
		}
	}
	e.bases = e.bases[:0]
	e.patcher.spent = e.patcher.spent[:0]
}

// item also gives the bits of each field to spent, unless that is nil.
func (p *patcher) item(w *buffer, f *form, old, next []uint64, spent []int) {
	n := len(f.members)
	if n == 0 {
		w.writeBool(false) // so that no item is free to a decoder's peer
	}
	mark := len(p.changed)
	for i, a, b := 0, old, next; i < n; i++ {
		var was, is []uint64
		was, a = f.members[i].cut(a)
		is, b = f.members[i].cut(b)
		p.changed = append(p.changed, n == 1 || !slices.Equal(was, is))
	}
	changed := p.changed[mark:]
	flagged := n > 1
	for i := range f.members {
		m := &f.members[i]
		if n > groupFields && i%groupFields == 0 {
			flagged = slices.Contains(changed[i:min(i+groupFields, n)], true)
			w.writeBool(flagged)
		}
		if flagged {
			w.writeBool(changed[i])
		}
		var was, is []uint64
		was, old = m.cut(old)
		is, next = m.cut(next)
		start := w.n
		switch {
		case !changed[i]:
		case m.item == nil:
			writeNumber(w, m.Bits, was[0], is[0])
		default:
			p.list(w, m, was, is)
		}
		if spent != nil {
			spent[i] = w.n - start
		}
	}
	p.changed = p.changed[:mark]
}

func writeNumber(w *buffer, width int, old, next uint64) {
	if width > rawBits {
		c := column{unused: uint8(64 - width)}
		miss := zigzag(c.diff(next, old))
		length := bits.Len64(miss)
		near := indexBits(width)+length-1 < width
		if w.writeBool(near); near {
			writeIndex(w, length, width)
			if length > 0 {
				w.write(miss-1<<(length-1), length-1)
			}
			return
		}
	}
	w.write(next, width)
}

// items is a list's value, with a way to find each item.
type items struct {
	codes  []uint64 // without the count
	n      int
	width  int   // of an item, unless it has lists
	starts []int // of each item and of the end, if it has
}

func (l *items) at(i int) []uint64 {
	if l.starts == nil {
		return l.codes[i*l.width : (i+1)*l.width]
	}
	return l.codes[l.starts[i]:l.starts[i+1]]
}

func (p *patcher) index(f *form, value []uint64) items {
	l := items{codes: value[1:], n: int(value[0]), width: len(f.members)}
	if f.lists {
		mark, at := len(p.starts), 0
		for range l.n {
			p.starts = append(p.starts, at)
			at += f.size(l.codes[at:])
		}
		p.starts = append(p.starts, at)
		l.starts = p.starts[mark:]
	}
	return l
}

// name returns a hash of each item's key, or of the whole item. A collision costs only bytes.
func (p *patcher) name(m *member, l *items) []uint64 {
	if l.starts == nil && l.width == 1 {
		return l.codes
	}
	const goldenRatio = 0x9e3779b97f4a7c15
	mark := len(p.names)
	for i := range l.n {
		codes := l.at(i)
		if m.keys > 0 {
			key := form{members: m.item.members[:m.keys], lists: m.item.lists}
			codes = codes[:key.size(codes)]
		}
		var hash uint64
		for _, code := range codes {
			hash = bits.RotateLeft64((hash^code)*goldenRatio, 32) + 1
		}
		p.names = append(p.names, hash)
	}
	return p.names[mark:]
}

func (p *patcher) list(w *buffer, m *member, was, is []uint64) {
	starts, moves := len(p.starts), len(p.moves)
	old, next := p.index(m.item, was), p.index(m.item, is)
	p.names = p.names[:0]
	p.moves = append(p.moves, p.aligner.align(p.name(m, &old), p.name(m, &next))...)
	script := p.moves[moves:]

	count := 0
	eachEdit(script, &old, &next, func(move, int, int) { count++ })
	writeCount(w, count)
	low, at := gapBits(old.n, count), 0
	eachEdit(script, &old, &next, func(edit move, i, j int) {
		writeGap(w, i-at, low)
		if i < old.n {
			if w.writeBool(edit.verb != pair); edit.verb != pair {
				w.writeBool(edit.verb == remove)
			}
		}
		switch edit.verb {
		case pair:
			p.item(w, m.item, old.at(i), next.at(j), nil)
			at = i + 1
		case insert:
			writeGamma(w, uint64(edit.n))
			for n := range edit.n {
				p.item(w, m.item, m.item.defaults, next.at(j+n), nil)
			}
			at = i
		case remove:
			writeGamma(w, uint64(edit.n))
			at = i + edit.n
		}
	})
	p.starts = p.starts[:starts]
	p.moves = p.moves[:moves]
}

// eachEdit visits each insertion, removal and pair that differs, with its place in both lists.
func eachEdit(script []move, old, next *items, visit func(edit move, i, j int)) {
	i, j := 0, 0
	for _, m := range script {
		switch m.verb {
		case pair:
			for range m.n {
				if !slices.Equal(old.at(i), next.at(j)) {
					visit(move{pair, 1}, i, j)
				}
				i++
				j++
			}
		case insert:
			visit(m, i, j)
			j += m.n
		case remove:
			visit(m, i, j)
			i += m.n
		}
	}
}

// gapBits returns the parameter of the Rice code that suits edits spread evenly over items.
func gapBits(items, edits int) int { return max(bits.Len(uint(items/max(edits, 1)))-1, 0) }

func writeGap(w *buffer, gap, low int) {
	for range gap >> low {
		w.writeBool(false)
	}
	w.writeBool(true)
	w.write(uint64(gap)&(1<<low-1), low)
}
