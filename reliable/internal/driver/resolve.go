package driver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// maxPerFamily bounds the IPv4 and the IPv6 addresses of one name that are tried,
// all at once. The first to answer wins, so a dead IPv6 address costs no time.
const maxPerFamily = 2

// A target is a server that is being dialled.
type target struct {
	host    string
	port    uint16
	servers []wire.Path // nil if host must be looked up
}

// parseAddress reads "host:port" or, on a socket of another network, a peer's name.
func (e *Endpoint) parseAddress(address string) (target, error) {
	first := e.carriers.first()
	if _, none := first.Carrier.(noSocket); none {
		return target{}, errors.New("reliable: this endpoint was opened for WebSocket alone; give it a UDP socket with Rebind")
	}
	t, err := e.parseHostPort(address)
	if err == nil {
		return t, nil
	}
	peer := carrier.Named(first.LocalAddr(), address)
	if peer == nil {
		return t, err
	}
	return target{servers: []wire.Path{{Link: first.links.Of(peer)}}}, nil
}

func (e *Endpoint) parseHostPort(address string) (target, error) {
	if strings.Contains(address, "://") {
		return target{}, errors.New("reliable: the address is a URL, and not host:port; leave it empty and set the option Web to web.Client{Address: url}, or call web.Dial")
	}
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return target{}, fmt.Errorf("reliable: %w", err)
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 {
		return target{}, fmt.Errorf("reliable: address %q: the port must be a number from 1 to 65535", address)
	}
	t := target{host: host, port: uint16(port)}
	ip, err := netip.ParseAddr(host)
	switch {
	case host == "" || strings.EqualFold(host, "localhost") || ip.Unmap().IsUnspecified():
		// As in package net, a server's own wildcard address means this machine.
		t.servers = candidates([]netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, t.port)
	case err == nil:
		t.servers = candidates([]netip.Addr{ip}, t.port)
	case e.Virtual():
		return target{}, fmt.Errorf("%w: looking up %q; give an IP address", ErrVirtual, host)
	}
	return t, nil
}

// candidates takes the first few addresses of each family.
func candidates(ips []netip.Addr, port uint16) (servers []wire.Path) {
	taken := map[bool]int{}
	for _, ip := range ips {
		ip = ip.Unmap()
		if server := (wire.Path{Remote: netip.AddrPortFrom(ip, port)}); taken[ip.Is4()] < maxPerFamily && !slices.Contains(servers, server) {
			taken[ip.Is4()]++
			servers = append(servers, server)
		}
	}
	return servers
}

// lookUp finds the server's addresses, and lets the handshake begin.
func (c *Conn) lookUp(ctx context.Context, t target) {
	ips, err := c.e.config.Lookup(ctx, "ip", t.host)
	c.Act(func(now mono.Time, s *session.Session) {
		switch {
		case !s.Connecting():
		case err != nil:
			s.Fail(now, fmt.Errorf("reliable: %w", err))
		default:
			c.e.routes.Expect(&c.route, candidates(ips, t.port))
		}
	})
}
