// Package route finds the connection that a datagram is for: a client's by the
// connection id in it, and a server's by the address that was dialled.
package route

import (
	"container/list"
	"net/netip"
	"slices"
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/prefetch"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Table holds an endpoint's connections, of type C, until they need no more
// datagrams. It is safe for concurrent use. The zero value is empty.
type Table[C any] struct {
	mu      sync.RWMutex
	byID    map[uint32]*C
	dialled map[wire.Path][]*C // the slices are never changed in place
	all     list.List          // in a stable order, so that simulations repeat
	closed  bool
}

// An Entry is a connection's place in a Table. Its owner keeps it from
// concurrent use. The zero value is in no table.
type Entry struct {
	element *list.Element
	servers []wire.Path
	id      uint32
}

// Listed reports whether the connection is in a table.
func (e *Entry) Listed() bool { return e.element != nil }

// Servers returns what Expect was given.
func (e *Entry) Servers() []wire.Path { return e.servers }

// dialKey is a server's IP address if it has one, without the zone, which sockets
// spell in different ways.
func dialKey(server wire.Path) wire.Path {
	if a := server.Remote; a.IsValid() {
		return wire.Path{Remote: netip.AddrPortFrom(a.Addr().WithZone(""), a.Port())}
	}
	return server.Far()
}

// Add lists a connection that no datagram finds yet. It fails once the table is closed.
func (t *Table[C]) Add(e *Entry, c *C) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return false
	}
	e.element = t.all.PushBack(c)
	return true
}

// Assign routes a client's packets with the given id to a listed connection.
func (t *Table[C]) Assign(e *Entry, id uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byID == nil {
		t.byID = map[uint32]*C{}
	}
	e.id = id
	t.byID[id] = e.element.Value.(*C)
}

// Expect routes datagrams from a server's addresses to a listed connection.
func (t *Table[C]) Expect(e *Entry, servers []wire.Path) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.dialled == nil {
		t.dialled = map[wire.Path][]*C{}
	}
	e.servers = servers
	for _, server := range servers {
		key := dialKey(server)
		t.dialled[key] = slices.Concat([]*C{e.element.Value.(*C)}, t.dialled[key])
	}
}

// Remove forgets a listed connection.
func (t *Table[C]) Remove(e *Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.all.Remove(e.element).(*C)
	e.element = nil
	if t.byID[e.id] == c {
		delete(t.byID, e.id)
	}
	for _, server := range e.servers {
		key := dialKey(server)
		t.dialled[key] = slices.DeleteFunc(slices.Clone(t.dialled[key]), func(other *C) bool { return other == c })
		if len(t.dialled[key]) == 0 {
			delete(t.dialled, key)
		}
	}
}

// WithID returns the connection that has the id, or nil.
func (t *Table[C]) WithID(id uint32) *C {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.byID[id]
}

// DialledTo returns the connections that expect a server at the address, newest
// first. The caller must not change the slice.
func (t *Table[C]) DialledTo(server wire.Path) []*C {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.dialled[dialKey(server)]
}

// Prefetch starts loading the connections that a batch is for.
func (t *Table[C]) Prefetch(datagrams []carrier.Datagram) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for i := range datagrams {
		if id, ok := wire.PeekConnID(datagrams[i].Data); ok {
			if c := t.byID[id]; c != nil {
				prefetch.Of(c)
			}
		}
	}
}

// All returns the listed connections, oldest first.
func (t *Table[C]) All() []*C {
	t.mu.RLock()
	defer t.mu.RUnlock()
	conns := make([]*C, 0, t.all.Len())
	for element := t.all.Front(); element != nil; element = element.Next() {
		conns = append(conns, element.Value.(*C))
	}
	return conns
}

// Size counts the entries of all the table's indexes.
func (t *Table[C]) Size() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.all.Len() + len(t.byID) + len(t.dialled)
}

// Close refuses all further connections.
func (t *Table[C]) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
}
