package netsim

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// A Network carries packets between its sockets.
//
// Its methods and those of its sockets are safe from any goroutine, except
// that a virtual clock is advanced by one at a time. A run repeats exactly
// from its seed if the calls come in the same order.
type Network struct {
	seed         uint64
	epoch        time.Time // the time at instant zero
	linkCapacity int       // the most that one link holds, in datagram cost
	realTime     *realTime // nil on a virtual clock

	shown atomic.Int64 // now, on a virtual clock, for reading without the lock

	mu      sync.Mutex // guards the rest, and every socket and pipe
	now     instant
	flights flights
	alarms  alarms
	ringing bool // some goroutine is calling the user's functions
	pool    pool
	filter  func(Packet) bool

	sockets     map[netip.AddrPort]*Socket
	generations map[packedAddr]uint32 // how many sockets have listened at each address
	portsPicked int
	lastRouted  *Socket // spares the map for a run of packets to one address
	gateway     *Socket // if not nil, receives every packet, whatever its address
}

// New returns a network on a virtual clock. The clock starts at midnight UTC
// on 1 January 2000 and moves only when it is advanced.
func New(seed uint64) *Network {
	return &Network{
		seed:         seed,
		epoch:        virtualTime(0),
		linkCapacity: 64 << 20,
		sockets:      make(map[netip.AddrPort]*Socket),
		generations:  make(map[packedAddr]uint32),
	}
}

// Filter shows keep every packet as it is sent, before any link touches it,
// and drops those for which keep returns false. It replaces the previous
// filter; nil removes it.
//
// The filter runs inside the sender's write, with no lock of the network held,
// so several goroutines that write call it concurrently. It may inject packets
// by writing to sockets; it then sees those too, before that write returns.
func (n *Network) Filter(keep func(p Packet) bool) {
	n.lock()
	defer n.unlock()
	n.filter = keep
}

// keeps asks the filter about d, and releases the lock while it thinks.
func (n *Network) keeps(d *datagram) bool {
	keep := n.filter
	if keep == nil {
		return true
	}
	n.unlock()
	defer n.lock()
	return keep(d.Packet)
}

// route returns the socket that receives packets sent to addr, or nil.
func (n *Network) route(addr netip.AddrPort) *Socket {
	if n.gateway != nil {
		return n.gateway
	}
	if last := n.lastRouted; last == nil || last.closed || last.addr != addr {
		n.lastRouted = n.sockets[addr]
	}
	return n.lastRouted
}

// lock takes the network's lock and brings n.now up to date.
func (n *Network) lock() {
	n.mu.Lock()
	if n.realTime != nil {
		n.catchUp()
	}
}

// unlock makes sure that whatever was scheduled will happen, and releases the
// lock.
func (n *Network) unlock() {
	if n.realTime != nil {
		n.setTimer()
	}
	n.mu.Unlock()
}
