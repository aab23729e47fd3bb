package netsim

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
)

// Port 0 picks from the dynamic range of RFC 6335, section 6.
const (
	firstDynamicPort = 49152
	dynamicPorts     = 65536 - firstDynamicPort
)

// parseAddress reads an address to listen at. A simulated socket has exactly
// one address, so a missing or unspecified host means loopback.
func parseAddress(text string) (netip.AddrPort, error) {
	full := text
	if strings.HasPrefix(text, ":") {
		full = "0.0.0.0" + text
	}
	addr, err := netip.ParseAddrPort(full)
	if err != nil {
		return addr, fmt.Errorf("netsim: %q is not an IP address and port; write one like 10.0.0.1:4000 or [2001:db8::1]:4000", text)
	}
	ip := addr.Addr().Unmap()
	switch ip {
	case netip.IPv4Unspecified():
		ip = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case netip.IPv6Unspecified():
		ip = netip.IPv6Loopback()
	}
	return netip.AddrPortFrom(ip, addr.Port()), nil
}

// freeAddress resolves text to an address that no socket has. Ports are picked
// in rotation, so that a new socket does not get an old one's late packets.
func (n *Network) freeAddress(text string) (netip.AddrPort, error) {
	addr, err := parseAddress(text)
	if err != nil {
		return addr, err
	}
	if addr.Port() != 0 {
		if n.sockets[addr] != nil {
			return addr, fmt.Errorf("netsim: address %v is in use; close its socket, or use port 0 for a free port", addr)
		}
		return addr, nil
	}
	for range dynamicPorts {
		addr = netip.AddrPortFrom(addr.Addr(), uint16(firstDynamicPort+n.portsPicked))
		n.portsPicked = (n.portsPicked + 1) % dynamicPorts
		if n.sockets[addr] == nil {
			return addr, nil
		}
	}
	return addr, fmt.Errorf("netsim: all %d dynamic ports of %v are in use; spread the sockets over more IP addresses", dynamicPorts, addr.Addr())
}

// unmap makes 127.0.0.1 and ::ffff:127.0.0.1 the same address.
func unmap(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

// addrPortOf converts any net.Addr that names an IP address and port.
func addrPortOf(addr net.Addr) (netip.AddrPort, error) {
	switch a := addr.(type) {
	case nil:
		return netip.AddrPort{}, errors.New("the address is nil; use a *net.UDPAddr")
	case *net.UDPAddr:
		return unmap(a.AddrPort()), nil
	}
	ap, err := netip.ParseAddrPort(addr.String())
	if err != nil {
		return ap, fmt.Errorf("%q is not an IP address and port; use a *net.UDPAddr", addr)
	}
	return unmap(ap), nil
}
