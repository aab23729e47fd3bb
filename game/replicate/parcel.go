package replicate

import (
	"cmp"
	"slices"
)

const (
	// blockBytes is the unit in which a parcel is cut up.
	blockBytes = 16

	// headroom is the most bytes that a message takes besides one record, or its blocks.
	headroom = 32

	// minInline is the size in bytes of a record that no budget makes a parcel of.
	minInline = minMaxMessage - headroom

	// maxBlocks is more than a record of maxEntityCodes takes.
	maxBlocks = 1 << 22

	// maxPieces bounds the messages of one tick that hold parcels, whatever the budget.
	maxPieces = 64

	// Lists of more than bulkyCodes are worth a wait, before their baseline is lost
	// or the client holds pendingCodes in versions that are not acknowledged.
	bulkyCodes, pendingCodes = 1 << 10, 1 << 20
)

// A parcel is a record with lists that is too large for one message. It is coded once,
// and its blocks are sent until each is acknowledged. Meanwhile nothing else is said
// of its slot, so the client takes it as a record that was long on the way.
type parcel struct {
	notes   [1]note // what it says
	tick    uint64  // of that; 0 once it is closed
	data    []byte
	blocks  []blockState
	unsent  int
	missing int // not yet acknowledged
	claim   float64
}

type blockState uint8

const (
	unsent blockState = iota
	inFlight
	arrived
)

// A piece is the blocks of a parcel that one message holds.
type piece struct {
	parcel   *parcel // which may since have been recycled
	slot     int32
	tick     uint64 // of the parcel
	first, n int
}

// prepareChange codes a slot that is not settled, unless that has been done. A record that goes
// as a parcel gets opUnknown.
func (e *encoder) prepareChange(r *record) {
	s := &e.sender.slots.all[r.slot]
	if !s.parcel && !r.ready {
		if e.code(r, s); s.entity != nil && s.entity.kind.form.lists && e.oversized(s, r) {
			e.wrap(s, r)
		}
	}
	if s.parcel {
		*r = record{slot: r.slot, op: opUnknown, ready: true}
	}
}

// oversized reports whether a record that has been coded should be a parcel.
func (e *encoder) oversized(s *slot, r *record) bool {
	if r.bits()/8 >= max(min(e.sender.maxMessage, e.budget)-headroom, minInline) {
		return true
	}
	want := s.want()
	codes := len(want.public.lists.codes)
	if want.private != nil {
		codes += len(want.private.lists.codes)
	}
	if codes <= bulkyCodes {
		return false
	}
	pending := int(s.sends-e.sender.confirmedBase(r.slot).sends) + 1
	lastChance := pending+1 >= e.sender.world.layout.history
	return lastChance || pending > max(pendingCodes/codes, 1) && s.listsChanged()
}

func (s *slot) listsChanged() bool {
	differ := func(a, b *state) bool { return a != nil && (b == nil || a.lists != b.lists) }
	return differ(s.want().public, s.base.public) || differ(s.want().private, s.base.private)
}

// wrap codes a record again, as a parcel. That is a spawn in the plain model, since
// the client may have taken up another model before it has every block.
func (e *encoder) wrap(s *slot, r *record) {
	sender, model := e.sender, e.model
	e.model = sender.world.plain
	m, base := e.writeSpawn(s, r.slot)
	*r = record{slot: r.slot, op: opSpawn, mode: m, head: e.own.cut()}
	r.body = e.codeWithoutTrend(s.entity, m, base).body
	e.writeTail(r, base)
	r.tail = e.own.cut()
	e.model = model

	records := []record{*r}
	e.copyRecords(records, r.bits())
	blocks := (e.w.n + 8*blockBytes - 1) / (8 * blockBytes)
	p := take(&sender.spareParcels)
	*p = parcel{data: resize(p.data, blocks*blockBytes), blocks: resize(p.blocks, blocks), unsent: blocks, missing: blocks}
	clear(p.data)
	clear(p.blocks)
	e.w.drain(p.data[:0])

	p.tick = e.tick
	sender.slots.send(p.notes[:], records, e.tick)
	e.count(records)
	s.parcel = true
	sender.parcels = append(sender.parcels, p)
}

// dropParcels gives up those whose entities have left, or have arrived by another way.
func (s *Sender) dropParcels() {
	for i := len(s.parcels) - 1; i >= 0; i-- {
		p := s.parcels[i]
		if slot := &s.slots.all[p.notes[0].slot()]; slot.entity == nil || slot.born > p.tick || slot.settled() {
			s.closeParcel(p)
		}
	}
}

// dropParcelsAfter gives up those that were coded after a tick.
func (s *Sender) dropParcelsAfter(tick uint64) {
	for i := len(s.parcels) - 1; i >= 0; i-- {
		if p := s.parcels[i]; p.tick > tick {
			s.closeParcel(p)
		}
	}
}

func (s *Sender) closeParcel(p *parcel) {
	s.slots.all[p.notes[0].slot()].parcel = false
	if p.missing > 0 { // or else the slot has taken its states
		p.notes[0].release()
	}
	p.notes[0] = note{}
	p.tick = 0
	i := slices.Index(s.parcels, p)
	s.parcels = slices.Delete(s.parcels, i, i+1)
	if len(s.spareParcels) < maxPieces && len(p.data) <= spareCodes {
		s.spareParcels = append(s.spareParcels, p)
	}
}

// backlog returns about how many bytes the parcels could use now.
func (s *Sender) backlog() (bytes int) {
	for _, p := range s.parcels {
		if p.unsent > 0 {
			bytes += headroom + p.unsent*blockBytes
		}
	}
	return bytes
}

// carry notes the piece that a message holds.
func (s *Sender) carry(f *flight, c piece) {
	if s.pieces == nil {
		s.pieces = map[*flight]piece{}
	}
	s.pieces[f] = c
	f.hasPiece = true
}

// settle says that a message's piece has arrived, or is unsent again.
func (s *Sender) settle(f *flight, state blockState) {
	c := s.pieces[f]
	delete(s.pieces, f)
	f.hasPiece = false
	p, n := c.parcel, c.n
	if p.notes[0].slot() != c.slot || p.tick != c.tick { // it has been closed
		return
	}
	for i := range n {
		p.blocks[c.first+i] = state
	}
	if state == unsent {
		p.unsent += n
	} else if p.missing -= n; p.missing == 0 {
		s.slots.ack(p.notes[:], p.tick)
		s.closeParcel(p)
	}
}

// giveWay packs a tick that has no records, which leaves the budget to the parcels.
func (e *encoder) giveWay() {
	e.chosen = e.chosen[:0]
	e.vague = true
	e.piece = nil
	e.pack()
	e.sender.stats.Deferred += uint64(len(e.changes))
}

// ship adds messages with pieces of parcels, as far as the budget goes. Those that
// have waited longest for the least go first. After giveWay it adds at least one.
func (e *encoder) ship(v *View) {
	s := e.sender
	for _, p := range s.parcels {
		p.claim += v.weigh(&s.slots.all[p.notes[0].slot()])
	}
	slices.SortStableFunc(s.parcels, func(a, b *parcel) int {
		return cmp.Compare(b.claim/float64(b.missing), a.claim/float64(a.missing))
	})
	for _, p := range s.parcels {
		for p.unsent > 0 && len(e.pieces) < maxPieces {
			blocks := (min(e.budget-len(s.data), s.maxMessage) - headroom) / blockBytes
			if blocks < 1 && (len(e.pieces) > 0 || !s.starved) {
				break
			}
			e.writePiece(p, max(blocks, 1))
		}
	}
	s.starved = len(e.pieces) == 0 && s.backlog() > 0
}

func (e *encoder) writePiece(p *parcel, most int) {
	s := e.sender
	c := piece{parcel: p, slot: p.notes[0].slot(), tick: p.tick, first: slices.Index(p.blocks, unsent)}
	for ; c.n < most && c.first+c.n < len(p.blocks) && p.blocks[c.first+c.n] == unsent; c.n++ {
		p.blocks[c.first+c.n] = inFlight
	}
	p.unsent -= c.n

	h := e.header
	h.part = len(e.parts)
	h.first = int(c.slot)
	h.parcel = true
	h.chained = s.chain.active
	h.age = e.tick - c.tick + 1
	h.write(&e.w, s.world.layout)
	writeCount(&e.w, len(p.blocks)-1)
	writeIndex(&e.w, c.first, len(p.blocks))
	writeCount(&e.w, c.n-1)
	e.w.writeBytes(p.data[c.first*blockBytes:][:c.n*blockBytes])
	e.endPart(0)
	e.pieces = append(e.pieces, c)
}
