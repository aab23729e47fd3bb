package replicate

import (
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

// A patchReader makes a new value of a form from an old one and a patch.
type patchReader struct {
	r     *bitstream.Reader
	codes []uint64 // so far
	room  int      // the most that it may have

	top   *form    // whose members are the kind's own
	spent []uint64 // as in rowCoder
}

// readLists returns contents that the caller holds, or nil for empty lists. They may be
// base, or the last that the slot was sent.
func (r *Replica) readLists(s *shape, base, last *contents) *contents {
	d := &r.decoder
	if !s.lists.lists || !d.r.ReadBool() {
		return base.hold()
	}
	if d.r.ReadBool() {
		e := &d.edits[len(d.edits)-1]
		e.oldest = e.version.tick - min(readGamma(&d.r), e.version.tick)
	}
	p := patchReader{r: &d.r, codes: d.lists[:0], room: min(r.room()/codeBytes, maxEntityCodes), top: &s.lists, spent: d.rows.spent}
	p.item(&s.lists, s.codesOf(base))
	if d.lists = p.codes; d.r.Err() != nil {
		return nil
	}
	if last != nil && slices.Equal(last.codes, p.codes) { // a change is repeated until it is acknowledged
		return last.hold()
	}
	return r.shelf.take(p.codes)
}

// room returns how many more bytes of lists the Replica may hold.
func (r *Replica) room() int { return r.layout.maxListBytes - r.shelf.held - r.parcels.held }

// item returns what follows the old value.
func (p *patchReader) item(f *form, old []uint64) (rest []uint64) {
	n := len(f.members)
	if n == 0 && p.r.ReadBool() {
		p.r.Fail(bitstream.ErrRange)
	}
	flagged := true
	for i := range f.members {
		m := &f.members[i]
		if n > groupFields && i%groupFields == 0 {
			flagged = p.r.ReadBool()
		}
		var was []uint64
		was, old = m.cut(old)
		switch changed := n == 1 || flagged && p.r.ReadBool(); {
		case !changed:
			p.keep(was...)
		case m.item == nil:
			p.keep(readNumber(p.r, m.Bits, was[0]))
		default:
			unread := p.r.Remaining()
			p.list(m, was)
			if p.spent != nil && f == p.top {
				p.spent[m.index] += uint64(unread - p.r.Remaining())
			}
		}
	}
	return old
}

func (p *patchReader) keep(codes ...uint64) {
	if len(p.codes)+len(codes) > p.room {
		p.r.Fail(ErrTooLarge)
		return
	}
	p.codes = append(p.codes, codes...)
}

func readNumber(r *bitstream.Reader, width int, old uint64) uint64 {
	if width <= rawBits || !r.ReadBool() {
		return r.ReadBits(width)
	}
	var miss uint64
	if length := readIndex(r, width); length > 0 {
		miss = 1<<(length-1) | r.ReadBits(length-1)
	}
	c := column{unused: uint8(64 - width)}
	return c.wrap(old + uint64(unzigzag(miss)))
}

func (p *patchReader) list(m *member, was []uint64) {
	r := p.r
	left, old := int(was[0]), was[1:]
	pass := func(n int) (passed []uint64) {
		size := n * len(m.item.members)
		if m.item.lists {
			for size = 0; n > 0; n-- {
				size += m.item.size(old[size:])
			}
		}
		passed, old = old[:size], old[size:]
		return passed
	}
	start, count := len(p.codes), left
	p.keep(0)
	edits := readCount(r, 2*m.most)
	for low := gapBits(left, edits); edits > 0 && r.Err() == nil; edits-- {
		gap := readGap(r, low, left)
		p.keep(pass(gap)...)
		switch left -= gap; {
		case left > 0 && !r.ReadBool():
			old = p.item(m.item, old)
			left--
		case left > 0 && r.ReadBool():
			n := 1 + readCount(r, left-1)
			pass(n)
			left -= n
			count -= n
		default:
			n := 1 + readCount(r, m.most-(count-left)-1)
			for count += n; n > 0 && r.Err() == nil; n-- {
				p.item(m.item, m.item.defaults)
			}
		}
	}
	if count > m.most {
		r.Fail(bitstream.ErrRange)
	}
	if p.keep(old...); r.Err() == nil {
		p.codes[start] = uint64(count)
	}
}

// readGap fails, and returns 0, if the gap exceeds most.
func readGap(r *bitstream.Reader, low, most int) int {
	gap := 0
	for gap <= most && !r.ReadBool() && r.Err() == nil {
		gap += 1 << low
	}
	if gap += int(r.ReadBits(low)); gap > most {
		r.Fail(bitstream.ErrRange)
		return 0
	}
	return gap
}
