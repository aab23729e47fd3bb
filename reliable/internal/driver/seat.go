package driver

import (
	"errors"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/mtu"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Seat is a handle on a server's seat. Its methods, and those of Conn in this
// file, do what package reliable documents under the same names.
type Seat struct {
	acceptor *acceptor
	seat     *handshake.Seat
}

// Seat returns the connection's seat, or zero if it was dialled.
func (c *Conn) Seat() Seat {
	if c.seat == nil {
		return Seat{}
	}
	return Seat{c.e.acceptor, c.seat}
}

// locked calls f with the server's tables locked, unless the seat is zero.
func (s Seat) locked(f func(*handshake.Server)) {
	if s.seat != nil {
		s.acceptor.mu.Lock()
		defer s.acceptor.mu.Unlock()
		f(s.acceptor.server)
	}
}

// Conn returns the seat's latest connection.
func (s Seat) Conn() (c *Conn) {
	s.locked(func(*handshake.Server) { c = s.seat.Holder.(*Conn) })
	return c
}

// Held reports whether the seat is held.
func (s Seat) Held() (held bool) {
	s.locked(func(*handshake.Server) { held = s.seat.Held() })
	return held
}

// SetScope takes ownership of prefix.
func (s Seat) SetScope(prefix []byte) {
	s.locked(func(*handshake.Server) { s.seat.Scope = prefix })
}

// Hold holds the connection's seat, and reports whether it could.
func (c *Conn) Hold() (held bool) {
	c.Seat().locked(func(server *handshake.Server) { held = server.Hold(c.seat, c) })
	return held
}

// Release ends the hold, unless a newer connection has the seat.
func (c *Conn) Release() (released bool) {
	released = true
	c.Seat().locked(func(server *handshake.Server) {
		if released = c.seat.Holder == c; released {
			server.Release(c.seat)
		}
	})
	return released
}

// Dismiss ends the hold for a game that closes the connection, and returns the
// one to close. That is a newer one if the client has returned unbeknown to the game.
func (c *Conn) Dismiss() *Conn {
	latest := c
	c.Seat().locked(func(server *handshake.Server) {
		if server.Dismiss(c.seat, c) {
			latest = c.seat.Holder.(*Conn)
		}
	})
	if latest != c {
		// It may have been seated a moment ago, and have yet to be established.
		c.e.acceptor.seating.Lock()
		defer c.e.acceptor.seating.Unlock()
	}
	return latest
}

// leaveSeat tells the server that the connection, which is locked, has ended.
func (c *Conn) leaveSeat(end *session.End) {
	c.Seat().locked(func(server *handshake.Server) { server.Ended(c.seat, c, isLoss(end)) })
}

// isLoss reports whether the network ended a connection that both sides wanted.
func isLoss(end *session.End) bool {
	if f := end.Farewell; f != nil {
		return f.Cause == wire.CauseTimeout || f.Cause == wire.CausePathMTU
	}
	return errors.Is(end.Err, session.ErrTimeout) || errors.Is(end.Err, session.ErrReset) || errors.Is(end.Err, mtu.ErrTooSmall)
}
