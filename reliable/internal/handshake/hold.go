package handshake

import (
	"bytes"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A held seat outlasts the loss of its connection, and passes to the next one
// that its client makes. It stays in every count, so holding adds to no limit.

// Hold holds a seat for one of its connections, and reports whether it could:
// not if the seat has been vacated or dismissed, or its client has nothing to return by.
func (s *Server) Hold(seat *Seat, conn any) bool {
	who := &seat.who
	if !seat.taken || seat.dismissed || s.closing || who.ticket == (wire.Ticket{}) && who.token == (tokenID{}) {
		return false
	}
	s.seats.hold(seat, conn)
	return true
}

func (s *seats) hold(seat *Seat, conn any) {
	if ticket := seat.who.ticket; !seat.Held() && ticket != (wire.Ticket{}) {
		s.byTicket[ticket] = append(s.byTicket[ticket], seat)
	}
	seat.heldFor = conn
}

// Held reports whether the seat would outlast the loss of its connection, or has.
func (seat *Seat) Held() bool { return seat.heldFor != nil }

// Dismiss ends a seat's hold for good, if conn is its latest connection or the
// one that it is held for. It reports whether that was so.
func (s *Server) Dismiss(seat *Seat, conn any) bool {
	if conn != seat.Holder && conn != seat.heldFor {
		return false
	}
	seat.dismissed = true
	s.Release(seat)
	return true
}

// Release ends a seat's hold, and vacates it if its connection has ended.
func (s *Server) Release(seat *Seat) {
	s.seats.release(seat)
	if seat.away {
		s.Vacate(seat)
	}
}

func (s *seats) release(seat *Seat) {
	if seat.Held() {
		seat.heldFor = nil
		deleteFrom(s.byTicket, seat.who.ticket, seat)
	}
}

// Ended notes the end of one of a seat's connections, and whether that was lost
// and not closed.
func (s *Server) Ended(seat *Seat, conn any, lost bool) {
	switch {
	case conn != seat.Holder:
	case lost && seat.Held():
		seat.away = true
		s.seats.byAddr.remove(seat)
	default:
		s.Vacate(seat)
	}
}

// Close is Drain, and also refuses those who return.
func (s *Server) Close() {
	s.draining = true
	s.closing = true
}

// heldSeat returns the seat that a client returns to, if any, and whether it does so by its ticket.
func (s *Server) heldSeat(a *Admission) (found *Seat, byTicket bool) {
	if s.closing {
		return nil, false
	}
	// Users who share a device may share a ticket. It then stands for the first
	// of them, unless a token says otherwise.
	for _, seat := range s.seats.byTicket[a.who.ticket] {
		if a.suits(seat) && (found == nil || found.who.user == seat.who.user) {
			found = seat
		}
	}
	if found != nil {
		return found, true
	}
	if a.tokenRefusal != nil {
		return nil, false
	}
	if seat := s.seats.byToken[a.who.token]; seat != nil && seat.Held() {
		return seat, false
	}
	for _, seat := range slices.Backward(s.seats.byUser[a.who.user]) {
		if seat.Held() && a.suits(seat) {
			return seat, false
		}
	}
	return nil, false
}

// suits reports whether the client's token, if it has an authentic one, is for a seat's user and scope.
func (a *Admission) suits(seat *Seat) bool {
	c := &a.credential
	return c.Token == nil || c.User == seat.who.user && bytes.HasPrefix(c.Data, seat.Scope)
}

// resume gives a held seat to a new connection, and returns those that it replaces.
func (s *Server) resume(seat *Seat, a *Admission, byTicket bool, holder any) []Eviction {
	who := a.who
	who.host = seat.who.host // as after a move
	if byTicket {
		who.token = seat.who.token
		who.user = seat.who.user
	} else {
		seat.Token = a.credential.Token
	}
	heldFor := seat.heldFor
	evicted := []Eviction{seat.eviction(wire.Farewell{Cause: wire.CauseReplaced})}
	s.Vacate(seat)
	for _, rival := range s.replaced(&who) {
		s.Vacate(rival.Seat)
		evicted = append(evicted, rival)
	}
	seat.Holder = holder
	seat.who = who
	seat.away = false
	s.seats.add(seat)
	s.seats.hold(seat, heldFor)
	return evicted
}
