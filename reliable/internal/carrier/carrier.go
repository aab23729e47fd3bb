// Package carrier moves batches of datagrams to and from peers: through the
// operating system's UDP, or through any net.PacketConn.
package carrier

import (
	"net"
	"net/netip"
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

	// Nap is how long a busy reader lets datagrams gather.
	Nap = time.Millisecond
)

// A Carrier moves datagrams to and from peers. One goroutine reads; any number may write.
//
// It names a UDP peer by its address alone. Any other peer gets a wire.Link,
// which comes back to Write in the path of each datagram for that peer.
type Carrier interface {
	// Read waits for datagrams, which are valid until the next call. It
	// reports whether more are expected within a millisecond or so, in which
	// case the next call returns by then, with or without any.
	Read() (datagrams []Datagram, busy bool, err error)
	// Write sends a batch, and returns how many datagrams were refused. It must not
	// wait for a peer: refusal is loss, which the transport already has to bear.
	Write(b *Batch) (failed int)
	Close() error
	LocalAddr() net.Addr
}

// Shared is what a Carrier may also offer, so that several goroutines can read it.
type Shared interface {
	// Backlogged reports whether Read is falling behind many peers.
	Backlogged() bool
	// Tap returns one more reader. Read is not called until all are released.
	Tap() Tap
}

// A Tap is one goroutine's way into a Shared carrier.
type Tap interface {
	// Take returns the next datagrams without waiting, and reports whether it may
	// have left more. They are valid until the next call.
	Take() (datagrams []Datagram, more bool)
	// Backlogged reports whether Take has fallen behind since it last said so.
	Backlogged() bool
	Release()
}

// A Datagram is one that arrived.
type Datagram struct {
	Data []byte
	Path wire.Path
	At   mono.Time
}

// Options describe how a carrier will be used.
type Options struct {
	Epoch  time.Time // the zero of mono.Time
	Server bool
	Links  *Links // for its peers that are not UDP
}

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
