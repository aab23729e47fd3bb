package carrier

import (
	"iter"
	"net/netip"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Batch is datagrams to send, laid end to end. The zero value is empty, and
// takes only as much memory as it has needed.
type Batch struct {
	data    []byte
	entries []entry
	sys     batchState
}

type entry struct {
	start, end int
	path       wire.Path
}

// Len returns the number of datagrams.
func (b *Batch) Len() int { return len(b.entries) }

// Size returns their total length.
func (b *Batch) Size() int { return len(b.data) }

// Full reports whether the batch should be written before more is added.
func (b *Batch) Full() bool { return len(b.entries) >= BatchSize }

// Room returns an empty slice in which to build the next datagram.
func (b *Batch) Room() []byte {
	b.data = slices.Grow(b.data, wire.MaxDatagram)
	return b.data[len(b.data):]
}

// Commit adds the n bytes that were built in Room.
func (b *Batch) Commit(n int, to wire.Path) {
	start := len(b.data)
	b.data = b.data[:start+n]
	b.entries = append(b.entries, entry{start, start + n, to})
}

// Add adds a copy of a datagram.
func (b *Batch) Add(datagram []byte, to wire.Path) {
	b.Commit(len(append(b.Room(), datagram...)), to)
}

// Reset empties the batch.
func (b *Batch) Reset() {
	b.data = b.data[:0]
	b.entries = b.entries[:0]
}

// All yields each datagram, and where it goes.
func (b *Batch) All() iter.Seq2[[]byte, wire.Path] {
	return func(yield func([]byte, wire.Path) bool) {
		for _, e := range b.entries {
			if !yield(b.data[e.start:e.end], e.path) {
				return
			}
		}
	}
}

// Select makes b a view of the datagrams of whole that go by one carrier, to be
// written before whole changes.
func (b *Batch) Select(whole *Batch, carrier int) {
	b.data = whole.data
	b.entries = b.entries[:0]
	for _, e := range whole.entries {
		if e.path.Via().Carrier == carrier {
			b.entries = append(b.entries, e)
		}
	}
}

// WriteEach sends the batch a datagram at a time, and returns how many failed.
func (b *Batch) WriteEach(w interface {
	WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error)
}) (failed int) {
	for datagram, to := range b.All() {
		if _, err := w.WriteToUDPAddrPort(datagram, to.Remote); err != nil {
			failed++
		}
	}
	return failed
}
