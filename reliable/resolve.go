package reliable

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// maxCandidates bounds the addresses of one name that are tried, all at once.
// The first to answer wins, so a dead IPv6 address costs no time.
const maxCandidates = 4

type lookupFunc func(ctx context.Context, network, host string) ([]netip.Addr, error)

// parseAddress splits "host:port". If the host needs no lookup, it also returns its addresses.
func (e *Endpoint) parseAddress(address string) (host string, port uint16, addrs []netip.AddrPort, err error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, nil, fmt.Errorf("reliable: %w", err)
	}
	number, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || number == 0 {
		return "", 0, nil, fmt.Errorf("reliable: address %q: the port must be a number from 1 to 65535", address)
	}
	port = uint16(number)
	ip, err := netip.ParseAddr(host)
	switch {
	case host == "" || strings.EqualFold(host, "localhost") || ip.Unmap().IsUnspecified():
		// As in package net, a server's own wildcard address means this machine.
		addrs = candidates([]netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, port)
	case err == nil:
		addrs = candidates([]netip.Addr{ip}, port)
	case e.virtual():
		return "", 0, nil, fmt.Errorf("%w: looking up %q; give an IP address", ErrVirtual, host)
	}
	return host, port, addrs, nil
}

// candidates takes the first few addresses of each family.
func candidates(ips []netip.Addr, port uint16) (addrs []netip.AddrPort) {
	taken := map[bool]int{}
	for _, ip := range ips {
		ip = ip.Unmap()
		if a := netip.AddrPortFrom(ip, port); taken[ip.Is4()] < maxCandidates/2 && !slices.Contains(addrs, a) {
			taken[ip.Is4()]++
			addrs = append(addrs, a)
		}
	}
	return addrs
}

// resolve looks up the server's name, and lets the handshake begin.
func (c *Conn) resolve(ctx context.Context, host string, port uint16) {
	ips, err := c.e.lookup(ctx, "ip", host)
	c.act(func(p *pump) {
		switch {
		case !c.session.Connecting():
		case err != nil:
			c.session.Fail(p.now, fmt.Errorf("reliable: %w", err))
		default:
			c.e.conns.expect(c, candidates(ips, port))
		}
	})
}
