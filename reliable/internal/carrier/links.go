package carrier

import (
	"net"
	"runtime"
	"sync"
	"weak"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// Links gives each of one carrier's peers the same wire.Link for as long as a
// connection or a handshake refers to it, and keeps nothing of any other peer.
// It is safe for concurrent use.
type Links struct {
	Carrier int // its index in the endpoint

	mu     sync.Mutex
	byName map[string]weak.Pointer[wire.Link]
}

// Of returns the link to a peer.
func (l *Links) Of(peer net.Addr) *wire.Link {
	name := peer.String()
	l.mu.Lock()
	defer l.mu.Unlock()
	if link := l.byName[name].Value(); link != nil {
		return link
	}
	if l.byName == nil {
		l.byName = map[string]weak.Pointer[wire.Link]{}
	}
	link := &wire.Link{Carrier: l.Carrier, Peer: peer, Name: name}
	l.byName[name] = weak.Make(link)
	runtime.AddCleanup(link, l.forget, name)
	return link
}

func (l *Links) forget(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byName[name].Value() == nil {
		delete(l.byName, name)
	}
}

// Named returns the address of a peer that has the given name, on the same
// network as local. It returns nil if that is an IP network.
func Named(local net.Addr, name string) net.Addr {
	switch local := local.(type) {
	case nil, *net.UDPAddr:
		return nil
	case *net.UnixAddr:
		return &net.UnixAddr{Net: local.Net, Name: name}
	}
	return namedAddr{local.Network(), name}
}

type namedAddr struct{ network, name string }

func (a namedAddr) Network() string { return a.network }
func (a namedAddr) String() string  { return a.name }
