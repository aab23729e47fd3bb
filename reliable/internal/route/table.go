// Package route finds the connection that a datagram is for: a client's by the
// connection id in it, and a server's by the address that was dialled.
package route

import (
	"container/list"
	"net/netip"
	"slices"
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Table holds an endpoint's connections, of type C, until they need no more
// datagrams. It is safe for concurrent use, and finding a datagram's connection
// takes no lock. The zero value is empty.
type Table[C any] struct {
	byID    idMap[C]
	dialled sync.Map // from wire.Path to a []*C that is never changed in place

	mu     sync.Mutex // for changes
	all    list.List  // in a stable order, so that simulations repeat
	closed bool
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

// Servers returns all that Expect was given.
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
	e.id = id
	t.byID.put(id, e.element.Value.(*C))
}

// Expect routes datagrams from a server's addresses to a listed connection.
func (t *Table[C]) Expect(e *Entry, servers []wire.Path) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.servers = slices.Concat(e.servers, servers)
	for _, server := range servers {
		t.dialled.Store(dialKey(server), slices.Concat([]*C{e.element.Value.(*C)}, t.DialledTo(server)))
	}
}

// Remove forgets a listed connection.
func (t *Table[C]) Remove(e *Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.all.Remove(e.element).(*C)
	e.element = nil
	t.byID.remove(e.id, c)
	for _, server := range e.servers {
		others := slices.DeleteFunc(slices.Clone(t.DialledTo(server)), func(other *C) bool { return other == c })
		if len(others) == 0 {
			t.dialled.Delete(dialKey(server))
		} else {
			t.dialled.Store(dialKey(server), others)
		}
	}
}

// WithID returns the connection that has the id, or nil.
func (t *Table[C]) WithID(id uint32) *C { return t.byID.get(id) }

// DialledTo returns the connections that expect a server at the address, newest
// first. The caller must not change the slice.
func (t *Table[C]) DialledTo(server wire.Path) []*C {
	found, _ := t.dialled.Load(dialKey(server))
	conns, _ := found.([]*C)
	return conns
}

// All returns the listed connections, oldest first.
func (t *Table[C]) All() []*C {
	t.mu.Lock()
	defer t.mu.Unlock()
	conns := make([]*C, 0, t.all.Len())
	for element := t.all.Front(); element != nil; element = element.Next() {
		conns = append(conns, element.Value.(*C))
	}
	return conns
}

// Size counts the entries of all the table's indexes.
func (t *Table[C]) Size() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	size := t.all.Len() + t.byID.len
	for range t.dialled.Range {
		size++
	}
	return size
}

// Close refuses all further connections.
func (t *Table[C]) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
}
