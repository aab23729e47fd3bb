package handshake

import (
	"net/netip"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// subnetBits is the length of the IPv6 prefix that one subscriber has to itself
// (RFC 4291, section 2.5.4).
const subnetBits = 64

// A host is what the limits for an address count by. Zero is exempt from them.
type host struct {
	addr netip.Addr
	name string // of a peer that has no IP address
}

func hostOf(from wire.Path) host {
	addr := from.Remote.Addr()
	switch {
	case !addr.IsValid():
		return host{name: from.Via().Name}
	case addr.IsLoopback() && from.Socket() == nil: // a web socket from there may be anyone's, through a proxy
		return host{}
	}
	return host{addr: Subscriber(addr)}
}

// Subscriber returns the address that stands for all those of one subscriber.
func Subscriber(addr netip.Addr) netip.Addr {
	if addr.Is4() || isTranslated(addr) {
		return addr
	}
	subnet, _ := addr.Prefix(subnetBits) // fails only for a length that does not fit
	return subnet.Addr()
}

// isTranslated reports whether an IPv6 address stands for an IPv4 one, in the
// prefix 64:ff9b::/96 that all IPv4 clients of an IPv6-only server share (RFC 6052).
func isTranslated(addr netip.Addr) bool {
	bytes := addr.As16()
	return [12]byte(bytes[:]) == [12]byte{0x00, 0x64, 0xff, 0x9b}
}
