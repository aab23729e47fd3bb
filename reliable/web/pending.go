//go:build !js

package web

import (
	"container/list"
	"net/netip"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
)

const (
	// One address may have one part in addressShare of the places.
	addressShare = 4

	// minStay is how long a socket is safe from giving way to a newer one. It covers an honest handshake.
	minStay = 2 * time.Second
)

// pending bounds the sockets at one stage on the way to a connection. When it is full
// the oldest gives way, so that silent sockets cannot keep players out. It is safe for concurrent use.
type pending struct {
	limit int

	mu        sync.Mutex
	order     list.List // of the places, oldest first
	byAddress map[netip.Addr]int
}

// A place is one socket's among the pending.
type place struct {
	pending *pending
	address netip.Addr
	since   time.Time
	abort   func()        // nil while the socket cannot be closed
	element *list.Element // nil once it has left
}

func newPending(limit int) *pending {
	return &pending{limit: limit, byAddress: map[netip.Addr]int{}}
}

// enter returns a place, or nil if there is no room. A zero address has no limit of its own.
// abort closes the socket if it must give way.
func (p *pending) enter(from netip.Addr, abort func()) *place {
	from = handshake.Subscriber(from)
	p.mu.Lock()
	defer p.mu.Unlock()
	if from.IsValid() && p.byAddress[from] >= max(p.limit/addressShare, 1) {
		return nil
	}
	if p.order.Len() >= p.limit {
		oldest := p.order.Front().Value.(*place)
		if oldest.abort == nil || time.Since(oldest.since) < minStay {
			return nil
		}
		p.remove(oldest)
		go oldest.abort() // the caller may hold a connection's lock
	}
	entered := &place{pending: p, address: from, since: time.Now(), abort: abort}
	entered.element = p.order.PushBack(entered)
	p.byAddress[from]++
	return entered
}

func (p *pending) len() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.order.Len()
}

func (p *pending) remove(pl *place) {
	if pl.element == nil {
		return
	}
	p.order.Remove(pl.element)
	pl.element = nil
	p.byAddress[pl.address]--
	if p.byAddress[pl.address] == 0 {
		delete(p.byAddress, pl.address)
	}
}

func (pl *place) setAbort(abort func()) {
	pl.pending.mu.Lock()
	defer pl.pending.mu.Unlock()
	pl.abort = abort
}

// leave gives the place up. It may be called again, and on nil.
func (pl *place) leave() {
	if pl == nil {
		return
	}
	pl.pending.mu.Lock()
	defer pl.pending.mu.Unlock()
	pl.pending.remove(pl)
}
