//go:build !js

package web

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// unknownAddr stands for a client whose address cannot be told. All such share one address's limits.
var unknownAddr = netip.AddrPortFrom(netip.IPv4Unspecified(), 0)

// forwardingHeaders each show that a request has been through a proxy.
var forwardingHeaders = []string{"X-Forwarded-For", "Forwarded", "X-Real-Ip", "X-Forwarded-Host", "X-Forwarded-Proto", "Via"}

// proxies are the peers whose word on a client's address is believed.
type proxies struct {
	prefixes []netip.Prefix
	unix     bool
}

func (p *proxies) parse(list []string) error {
	for _, entry := range list {
		if entry == "unix" {
			p.unix = true
		} else if prefix, err := netip.ParsePrefix(entry); err == nil && !prefix.Addr().Is4In6() {
			p.prefixes = append(p.prefixes, prefix)
		} else if addr, err := netip.ParseAddr(entry); err == nil {
			p.prefixes = append(p.prefixes, netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen()))
		} else {
			return fmt.Errorf(`%q in Proxies is not an IP address, a prefix such as "10.0.0.0/8", or "unix"`, entry)
		}
	}
	return nil
}

func (p *proxies) has(addr netip.Addr) bool {
	return slices.ContainsFunc(p.prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// sent reports whether a request came straight from one of the proxies.
func (p *proxies) sent(r *http.Request) bool {
	if _, unix := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr); unix {
		return p.unix
	}
	return p.has(parseAddr(r.RemoteAddr).Addr())
}

// clientAddr returns the address that limits, bans and the game know a request's client by.
func (s *Server) clientAddr(r *http.Request) netip.AddrPort {
	peer := parseAddr(r.RemoteAddr)
	forwarded := slices.ContainsFunc(forwardingHeaders, func(name string) bool { return r.Header[name] != nil })
	switch {
	case !forwarded:
		return peer
	case s.proxies.sent(r):
		return s.proxies.client(r.Header.Values("X-Forwarded-For"))
	}
	s.warn(&s.proxyWarning, "web: a request was forwarded by a peer that is not in Proxies, so all its clients count as one address",
		"peer", r.RemoteAddr)
	if peer.Addr().IsLoopback() { // the game must not take the whole internet for this machine
		return unknownAddr
	}
	return peer
}

// client returns the last address in X-Forwarded-For that is not a proxy's. Each proxy
// appends its own peer, so whatever comes before that one is the client's own claim.
func (p *proxies) client(lines []string) netip.AddrPort {
	client := unknownAddr
	for _, entry := range slices.Backward(strings.Split(strings.Join(lines, ","), ",")) {
		client = parseAddr(strings.TrimSpace(entry))
		if !p.has(client.Addr()) || client == unknownAddr {
			break
		}
	}
	return client
}

// parseAddr reads an IP address with or without a port, or returns unknownAddr.
func parseAddr(text string) netip.AddrPort {
	both, err := netip.ParseAddrPort(text)
	addr := both.Addr()
	if err != nil {
		if addr, err = netip.ParseAddr(text); err != nil {
			return unknownAddr
		}
	}
	return netip.AddrPortFrom(addr.Unmap().WithZone(""), both.Port())
}
