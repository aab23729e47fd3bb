package room

import (
	"errors"

	"github.com/gamewire/gamewire/reliable"
)

// The door is the endpoint's default group. Players are there only until Place
// has been asked: when they connect, and when their room has closed.

func (h *Host) pollDoor() {
	for ev := range h.e.Poll() {
		switch ev.Kind {
		case reliable.Connected:
			h.greet(ev.Conn)
			h.place(ev.Conn)
		case reliable.Joined:
			h.place(ev.Conn)
		case reliable.Closed:
			if !h.lose(ev, &h.away) {
				h.forget(ev.Conn, ev.Err)
			}
		}
	}
	h.tend(&h.away, h.tendAtDoor)
}

// greet makes a player of a new connection, unless it is one's return.
func (h *Host) greet(c *reliable.Conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.seats[c.Seat()]; p != nil {
		h.park(p, c)
		return
	}
	h.arrivals++
	h.players[c] = &player{conn: c, number: h.arrivals}
}

var errNotPlaced = errors.New("room: Place returned nil, but added the player to no room")

func (h *Host) place(c *reliable.Conn) {
	h.mu.Lock()
	p := h.players[c]
	waiting := p != nil && p.at == nil && !p.barred && h.mode != stopped
	if waiting {
		p.placed = false
	}
	h.mu.Unlock()
	if !waiting {
		return
	}

	var err error
	if panicked := h.guard("Place", func() { err = h.cfg.Place(c) }); panicked != nil {
		err = panicked
	}
	h.mu.Lock()
	if err == nil && !p.placed {
		err = errNotPlaced
	}
	h.mu.Unlock()
	if refusal, ok := errors.AsType[*reliable.CloseError](err); ok {
		c.Close(refusal.Code, refusal.Reason)
	} else if err != nil {
		h.cfg.Logger.Warn("room: a player was not placed", "peer", c.Peer(), "err", err)
		c.Close(0, "no room")
	}
}

// forget frees the seats of a connection that has ended.
func (h *Host) forget(c *reliable.Conn, reason error) {
	h.mu.Lock()
	p := h.players[c]
	if p != nil {
		p.setNext(nil)
		p.setAt(nil)
		delete(h.players, c)
		delete(h.seats, c.Seat())
	}
	h.mu.Unlock()
	if p == nil {
		return
	}
	if h.cfg.OnClosed != nil {
		_ = h.guard("OnClosed", func() { h.cfg.OnClosed(c, reason) }) // guard has logged it
	}
	if p.heir != nil { // no one changes it now that p holds no seat
		h.mu.Lock()
		h.endHandover(p.heir)
		h.mu.Unlock()
	}
}
