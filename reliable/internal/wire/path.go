package wire

import (
	"net"
	"net/netip"
)

// A Path is the two ends of a datagram's journey.
type Path struct {
	Remote netip.AddrPort // zero if the peer has no IP address
	Local  netip.Addr     // where the peer dialled us; zero if the socket does not say
	Link   *Link          // nil for a UDP peer of the endpoint's first carrier
}

// A Link is what a carrier says of the way to a peer. A socket has one for all its
// UDP peers, and any other peer has one to itself. It is immutable, and paths
// compare it by identity.
type Link struct {
	Carrier     int      // its index in the endpoint
	Peer        net.Addr // nil if the link is shared
	Name        string   // tells Peer from the carrier's other peers
	MaxDatagram int      // zero if the carrier has no limit of its own
	Lossless    bool     // what is written arrives, in order, unless the socket closes
	Socket      Socket   // nil unless the peer has one to itself
}

// A Socket is a WebSocket or the like, which a carrier keeps open for one peer.
// Its methods are called with a connection locked, and must not block.
type Socket interface {
	// Retain and Release bracket the time for which it is a connection's path.
	Retain()
	Release()
	// Backlogged reports whether more data would only wait behind what is queued.
	Backlogged() bool
}

// Socket returns the peer's own socket, or nil.
func (p Path) Socket() Socket {
	if p.Link == nil {
		return nil
	}
	return p.Link.Socket
}

// Valid reports whether the path leads anywhere.
func (p Path) Valid() bool { return p != Path{} }

// Far returns the path without its near end, which is what tells peers apart.
func (p Path) Far() Path { return Path{Remote: p.Remote, Link: p.Link} }

// Via returns the path's link, or a zero one for the first carrier.
func (p Path) Via() Link {
	if p.Link == nil {
		return Link{}
	}
	return *p.Link
}

// Peer returns the far end as its socket names it, or nil if the path is not valid.
func (p Path) Peer() net.Addr {
	if peer := p.Via().Peer; peer != nil || !p.Remote.IsValid() {
		return peer
	}
	return net.UDPAddrFromAddrPort(p.Remote)
}

// String names the far end.
func (p Path) String() string {
	if !p.Remote.IsValid() && p.Link != nil {
		return p.Link.Name
	}
	return p.Remote.String()
}
