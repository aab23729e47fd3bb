package carrier

import (
	"net/netip"
	"sync"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// maxRemembered bounds a wildcard's tables, for a machine that answers to a whole prefix.
const maxRemembered = 256

// A wildcard is a portable server's socket that is bound to every address. It
// answers from the one that was dialled, since a client knows no other.
//
// Control messages are remembered, because parsing and making them allocates.
type wildcard struct {
	*portable
	control []byte
	dialled map[string]netip.Addr // by control message

	mu      sync.Mutex
	sources map[netip.Addr][]byte
}

// newWildcard returns s as it is if the system will not say where a datagram was sent.
func newWildcard(s *portable) Carrier {
	err4 := ipv4.NewPacketConn(s.udp).SetControlMessage(ipv4.FlagDst, true)
	err6 := ipv6.NewPacketConn(s.udp).SetControlMessage(ipv6.FlagDst, true)
	if err4 != nil && err6 != nil {
		return s
	}
	return &wildcard{
		portable: s,
		control:  append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...),
		dialled:  map[string]netip.Addr{},
		sources:  map[netip.Addr][]byte{},
	}
}

func (s *wildcard) Read() ([]Datagram, bool, error) {
	n, controlLen, _, from, err := s.udp.ReadMsgUDPAddrPort(s.buf, s.control)
	if err != nil {
		return nil, false, err
	}
	return s.arrived(n, wire.Path{Remote: Canonical(from), Local: s.destination(s.control[:controlLen])}), false, nil
}

func (s *wildcard) destination(control []byte) netip.Addr {
	local, known := s.dialled[string(control)]
	if known {
		return local
	}
	var v4 ipv4.ControlMessage
	var v6 ipv6.ControlMessage
	if v4.Parse(control) == nil && v4.Dst != nil {
		local, _ = netip.AddrFromSlice(v4.Dst)
	} else if v6.Parse(control) == nil {
		local, _ = netip.AddrFromSlice(v6.Dst)
	}
	return remember(s.dialled, string(control), local.Unmap())
}

func (s *wildcard) Write(b *Batch) (failed int) {
	for datagram, to := range b.All() {
		_, _, err := s.udp.WriteMsgUDPAddrPort(datagram, s.source(to.Local), to.Remote)
		if err != nil { // some systems refuse an IPv4 source on a dual-stack socket
			_, err = s.udp.WriteToUDPAddrPort(datagram, to.Remote)
		}
		if err != nil {
			failed++
		}
	}
	return failed
}

// source returns the control message that sends from local.
func (s *wildcard) source(local netip.Addr) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch control, known := s.sources[local]; {
	case known || !local.IsValid():
		return control
	case local.Is4():
		return remember(s.sources, local, (&ipv4.ControlMessage{Src: local.AsSlice()}).Marshal())
	}
	return remember(s.sources, local, (&ipv6.ControlMessage{Src: local.AsSlice()}).Marshal())
}

func remember[K comparable, V any](table map[K]V, key K, value V) V {
	if len(table) == maxRemembered {
		clear(table)
	}
	table[key] = value
	return value
}
