// Package carrier moves batches of datagrams through the operating system, or
// through any net.PacketConn.
package carrier

import (
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// BatchSize is the most datagrams that one system call moves.
	BatchSize = 64

	// ReadSize holds any valid datagram. A longer one is cut, and is still
	// seen to be too long.
	ReadSize = wire.MaxDatagram + 20
)

// A Carrier moves datagrams to and from peers. One goroutine reads; any number may write.
type Carrier interface {
	// Read waits for datagrams, which are valid until the next call. It
	// reports whether more are expected within a millisecond or so, in which
	// case the next call returns by then, with or without any.
	Read() (datagrams []Datagram, busy bool, err error)
	// Write sends a batch, and returns how many datagrams were refused.
	// Refusal is loss, which the transport already has to bear.
	Write(b *Batch) (failed int)
	Close() error
	LocalAddr() net.Addr
}

// A Datagram is one that arrived.
type Datagram struct {
	Data []byte
	Path wire.Path
	At   mono.Time
}

// Options describe how a socket will be used.
type Options struct {
	Epoch  time.Time // the zero of mono.Time
	Server bool
}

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
func (b *Batch) Reset() { b.data, b.entries = b.data[:0], b.entries[:0] }

// Canonical returns the one form of an address, so that 127.0.0.1 and
// ::ffff:127.0.0.1 are the same peer.
func Canonical(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}

func isWildcard(local net.Addr) bool {
	udp, ok := local.(*net.UDPAddr)
	return ok && udp.IP.IsUnspecified()
}

func listenUDP(address string) (*net.UDPConn, error) {
	addr, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	return net.ListenUDP("udp", addr)
}
