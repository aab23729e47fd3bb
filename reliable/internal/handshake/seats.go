package handshake

import (
	"net/netip"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A tokenID tells one token from another. It is zero for none.
type tokenID [16]byte

// An identity is what lets a newer connection replace an older one.
type identity struct {
	addr     netip.AddrPort
	instance uint64
	token    tokenID
}

// A Seat is an accepted connection's place among the MaxConns.
type Seat struct {
	Holder any // the caller's connection

	who  identity
	held bool
}

// An Eviction is a connection that has lost its seat to a newer one, and what to tell it.
type Eviction struct {
	Seat     *Seat
	Farewell wire.Farewell
}

// seats are those that are held.
type seats struct {
	count   int
	byAddr  map[netip.AddrPort]*Seat // the newest at each address
	byToken map[tokenID]*Seat
}

func newSeats() seats {
	return seats{byAddr: map[netip.AddrPort]*Seat{}, byToken: map[tokenID]*Seat{}}
}

func (s *seats) size() int { return len(s.byAddr) + len(s.byToken) }

// rivals returns the connections that one with the given identity replaces:
// the holder of its token, and one whose client has since restarted at its address.
func (s *seats) rivals(who *identity) (rivals []Eviction) {
	replaced := wire.Farewell{Cause: wire.CauseReplaced}
	sameToken := s.byToken[who.token]
	if sameToken != nil {
		rivals = append(rivals, Eviction{sameToken, replaced})
	}
	if seat := s.byAddr[who.addr]; seat != nil && seat != sameToken && seat.who.instance != who.instance {
		rivals = append(rivals, Eviction{seat, replaced})
	}
	return rivals
}

// Seat gives a confirmed client its seat, in place of any that it replaces. The
// caller ends those connections. It refuses a client whose claim ran out, if
// another has taken the seat.
func (s *Server) Seat(a *Admission, holder any) (seat *Seat, evicted []Eviction, refusal *wire.Farewell) {
	evicted = s.seats.rivals(&a.who)
	if s.seats.count-len(evicted) >= s.policy.MaxConns {
		return nil, nil, &wire.Farewell{Cause: wire.CauseFull}
	}
	for _, eviction := range evicted {
		s.Vacate(eviction.Seat)
	}
	seat = &Seat{Holder: holder, who: a.who, held: true}
	s.seats.count++
	s.seats.byAddr[seat.who.addr] = seat
	if seat.who.token != (tokenID{}) {
		s.seats.byToken[seat.who.token] = seat
	}
	return seat, evicted, nil
}

// Moved notes that a seat's client has proved a new address.
func (s *Server) Moved(seat *Seat, to wire.Path) {
	if seat.held {
		deleteIfOwn(s.seats.byAddr, seat.who.addr, seat)
		seat.who.addr = to.Remote
		s.seats.byAddr[seat.who.addr] = seat
	}
}

// Vacate frees a seat, if it is still held.
func (s *Server) Vacate(seat *Seat) {
	if !seat.held {
		return
	}
	seat.held = false
	s.seats.count--
	deleteIfOwn(s.seats.byAddr, seat.who.addr, seat)
	deleteIfOwn(s.seats.byToken, seat.who.token, seat)
}

func deleteIfOwn[K comparable](m map[K]*Seat, key K, seat *Seat) {
	if m[key] == seat {
		delete(m, key)
	}
}
