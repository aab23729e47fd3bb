package reliable

import (
	"container/list"
	"net/netip"
	"slices"
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/prefetch"
	"github.com/gamewire/gamewire/reliable/internal/socket"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A registry finds an endpoint's connections. Its lock may be taken while a
// connection's is held, and never the other way round.
type registry struct {
	mu      sync.RWMutex
	byID    map[uint32]*Conn           // accepted ones, until they are gone
	dialled map[netip.AddrPort][]*Conn // the slices are never changed in place
	byAddr  map[netip.AddrPort]*Conn   // the newest accepted one at each address, until it ends
	byToken map[tokenID]*Conn
	all     list.List // in a stable order, so that simulations repeat
	seated  int       // accepted ones that have not ended
	open    int       // any that have not ended
	closed  bool
}

// A tokenID tells one token from another. It is zero for none.
type tokenID [16]byte

// An identity is what lets a newer connection replace an older one.
type identity struct {
	addr     netip.AddrPort
	instance uint64
	token    tokenID
}

func (r *registry) init() {
	r.byID, r.dialled = map[uint32]*Conn{}, map[netip.AddrPort][]*Conn{}
	r.byAddr, r.byToken = map[netip.AddrPort]*Conn{}, map[tokenID]*Conn{}
}

// dialKey leaves out the zone, which sockets spell in different ways.
func dialKey(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().WithZone(""), a.Port())
}

func (r *registry) withID(id uint32) *Conn {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byID[id]
}

// prefetch starts loading the connections that a batch is for.
func (r *registry) prefetch(datagrams []socket.Datagram) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for i := range datagrams {
		if id, ok := wire.PeekConnID(datagrams[i].Data); ok {
			if c := r.byID[id]; c != nil {
				prefetch.Of(c)
			}
		}
	}
}

func (r *registry) dialledTo(addr netip.AddrPort) []*Conn {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.dialled[dialKey(addr)]
}

func (r *registry) count() (seated, open int) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.seated, r.open
}

// rivals returns the connections that one with the given identity replaces:
// the holder of its token, and one whose client has since restarted at its address.
func (r *registry) rivals(who identity) (rivals []*Conn) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if c := r.byToken[who.token]; c != nil {
		rivals = append(rivals, c)
	}
	if c := r.byAddr[who.addr]; c != nil && c.instance != who.instance {
		rivals = append(rivals, c)
	}
	return rivals
}

// add registers a new connection, unless the endpoint is closed.
func (r *registry) add(c *Conn) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return false
	}
	c.registered = r.all.PushBack(c)
	r.open++
	if c.dialled == nil {
		r.seated++
		r.byID[c.id], r.byAddr[c.addr] = c, c
		if c.identity.token != (tokenID{}) {
			r.byToken[c.identity.token] = c
		}
	}
	return true
}

// expect routes datagrams from a server's addresses to c.
func (r *registry) expect(c *Conn, addrs []netip.AddrPort) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c.dialled = addrs
	for _, a := range addrs {
		r.dialled[dialKey(a)] = slices.Concat([]*Conn{c}, r.dialled[dialKey(a)])
	}
}

func (r *registry) moved(c *Conn, to netip.AddrPort) {
	r.mu.Lock()
	defer r.mu.Unlock()
	deleteIfOwn(r.byAddr, c.addr, c)
	c.addr, r.byAddr[to] = to, c
}

// retire frees the seat of a connection that has ended. It may still need datagrams.
func (r *registry) retire(c *Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open--
	if c.dialled == nil {
		r.seated--
		deleteIfOwn(r.byAddr, c.addr, c)
		deleteIfOwn(r.byToken, c.identity.token, c)
	}
}

func (r *registry) remove(c *Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all.Remove(c.registered)
	c.registered = nil
	deleteIfOwn(r.byID, c.id, c)
	for _, a := range c.dialled {
		rest := slices.DeleteFunc(slices.Clone(r.dialled[dialKey(a)]), func(other *Conn) bool { return other == c })
		if r.dialled[dialKey(a)] = rest; len(rest) == 0 {
			delete(r.dialled, dialKey(a))
		}
	}
}

func deleteIfOwn[K comparable](m map[K]*Conn, key K, c *Conn) {
	if m[key] == c {
		delete(m, key)
	}
}

func (r *registry) snapshot() []*Conn {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return connsOf(&r.all)
}

func connsOf(l *list.List) []*Conn {
	conns := make([]*Conn, 0, l.Len())
	for el := l.Front(); el != nil; el = el.Next() {
		conns = append(conns, el.Value.(*Conn))
	}
	return conns
}

// close refuses all further connections.
func (r *registry) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
}
