package replicate

import (
	"errors"
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

// heldBlockBytes is what a block counts for against MaxListBytes, with its entry in a map.
const heldBlockBytes = 2 * blockBytes

var errParcel = errors.New("a parcel is not one record")

// An assembly is the blocks of a parcel that a client has so far. It grows with
// what has arrived, whatever size the server claims.
type assembly struct {
	tick   uint64
	size   int // in blocks
	blocks map[int32][blockBytes]byte
}

// assemblies is a client's parcels that are on their way.
type assemblies struct {
	bySlot map[int]assembly
	held   int                        // in bytes
	spare  map[int32][blockBytes]byte // empty, or nil
}

// An arrival is a piece that has been read.
type arrival struct {
	assembly // as it was before; blocks is nil if the parcel is new
	first    int
	data     []byte // empty if there is nothing to keep
	whole    []byte // scratch
}

// readPiece reads the rest of a message that has a piece in place of runs. If that
// completes its parcel, it reads the record too.
func (r *Replica) readPiece() error {
	d := &r.decoder
	d.gaps = true
	d.ended = false
	slot, a := d.header.first, &d.arrival
	if d.header.age > d.header.tick {
		d.r.Fail(bitstream.ErrRange)
	}
	a.assembly = assembly{tick: d.header.tick - (d.header.age - 1), size: 1 + readCount(&d.r, maxBlocks-1)}
	a.first = readIndex(&d.r, a.size)
	n := 1 + readCount(&d.r, a.size-a.first-1)
	a.data = a.data[:0]
	for len(a.data) < n*blockBytes && d.r.Err() == nil {
		a.data = append(a.data, byte(d.r.ReadBits(8)))
	}
	if err := r.readEnd(); err != nil {
		return err
	}
	if slot >= r.layout.maxEntities {
		return r.layout.tooMany()
	}
	if slot < len(r.cells) && r.cells[slot].newest() >= a.tick { // the ack of its first copy was lost
		a.data = a.data[:0]
		return nil
	}

	if held := r.parcels.bySlot[slot]; held.tick == a.tick && held.size == a.size {
		a.blocks = held.blocks
	}
	fresh := 0
	for i := range n {
		if _, has := a.blocks[int32(a.first+i)]; !has {
			fresh++
		}
	}
	switch {
	case len(a.blocks)+fresh == a.size:
		return r.readParcel(slot, a)
	case fresh*heldBlockBytes > r.room():
		return r.layout.tooLarge()
	}
	return nil
}

// newest returns the tick of the cell's last version, or 0.
func (c *cell) newest() uint64 {
	if len(c.versions) == 0 {
		return 0
	}
	return c.versions[len(c.versions)-1].tick
}

func (r *Replica) readParcel(slot int, a *arrival) error {
	a.whole = resize(a.whole, a.size*blockBytes)
	for i, block := range a.blocks {
		copy(a.whole[int(i)*blockBytes:], block[:])
	}
	copy(a.whole[a.first*blockBytes:], a.data)
	a.data = a.data[:0]

	in := &r.decoder.r
	in.Reset(a.whole)
	r.readRecord(opSpawn, slot, a.tick, r.plain)
	padding := a.whole[len(a.whole)-in.Remaining()/8:]
	if len(padding) >= blockBytes || in.ReadBits(in.Remaining()%8) != 0 || slices.ContainsFunc(padding, func(b byte) bool { return b != 0 }) {
		in.Fail(errParcel)
	}
	return r.fault()
}

// keep adds a piece that has not completed its parcel.
func (s *assemblies) keep(slot int, a *arrival) {
	if len(a.data) == 0 {
		return
	}
	if a.blocks == nil {
		s.drop(slot)
		if a.blocks, s.spare = s.spare, nil; a.blocks == nil {
			a.blocks = map[int32][blockBytes]byte{}
		}
		s.bySlot[slot] = a.assembly
	}
	before := len(a.blocks)
	for i := range len(a.data) / blockBytes {
		a.blocks[int32(a.first+i)] = [blockBytes]byte(a.data[i*blockBytes:])
	}
	s.held += (len(a.blocks) - before) * heldBlockBytes
}

// spareBlocks bounds the map that is kept for the next parcel, whose room MaxListBytes does not count.
const spareBlocks = 128

func (s *assemblies) drop(slot int) {
	a, ok := s.bySlot[slot]
	if !ok {
		return
	}
	delete(s.bySlot, slot)
	s.held -= len(a.blocks) * heldBlockBytes
	if len(a.blocks) <= spareBlocks {
		clear(a.blocks)
		s.spare = a.blocks
	}
}

// dropAll forgets the parcels of n slots, since the server has said something else of those.
func (s *assemblies) dropAll(first, n int) {
	if n <= len(s.bySlot) {
		for slot := first; slot < first+n; slot++ {
			s.drop(slot)
		}
		return
	}
	for slot := range s.bySlot {
		if slot >= first && slot < first+n {
			s.drop(slot)
		}
	}
}
