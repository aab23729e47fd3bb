package handshake

import (
	"hash/maphash"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A tokenID tells one token from another. It is zero for none.
type tokenID [16]byte

// An identity is what a client is counted by, and what lets a newer connection replace an older one.
type identity struct {
	addr     wire.Path
	instance uint64
	token    tokenID
	ticket   wire.Ticket
	user     string

	// host is where it was admitted from, or zero if it counts by its user. It
	// does not follow a move, which would let one address seat any number.
	host host
}

// A Seat is an accepted connection's place among the MaxConns.
type Seat struct {
	Holder any    // the caller's connection: the latest, if there have been several
	Token  any    // from Policy.CheckToken
	Scope  []byte // what the Data of a token must begin with, to return here

	who       identity
	heldFor   any // the connection that Hold was last given; nil unless it is held
	taken     bool
	away      bool // Holder has been lost
	dismissed bool // the game has closed its connection
}

// An Eviction is a connection that has lost its seat to a newer one, and what to tell it.
type Eviction struct {
	Seat     *Seat
	Holder   any
	Farewell wire.Farewell
}

func (seat *Seat) eviction(f wire.Farewell) Eviction { return Eviction{seat, seat.Holder, f} }

// seats are those that are taken.
type seats struct {
	count   int
	byAddr  addressIndex
	byToken map[tokenID]*Seat
	byUser  map[string][]*Seat // oldest first
	byHost  map[host]int

	byTicket map[wire.Ticket][]*Seat // only those that are held, oldest first
}

// An addressIndex has the newest seat at each address. Its keys are hashes, an
// eighth of the size of a path. Should two ever collide, the older seat would
// only wait for its timeout when its client restarts.
type addressIndex struct {
	seed  maphash.Seed
	seats map[uint64]*Seat
}

func (x *addressIndex) key(addr wire.Path) uint64 { return maphash.Comparable(x.seed, addr) }
func (x *addressIndex) put(seat *Seat)            { x.seats[x.key(seat.who.addr)] = seat }
func (x *addressIndex) remove(seat *Seat)         { deleteIfOwn(x.seats, x.key(seat.who.addr), seat) }

func (x *addressIndex) get(addr wire.Path) *Seat {
	if seat := x.seats[x.key(addr)]; seat != nil && seat.who.addr == addr {
		return seat
	}
	return nil
}

func newSeats() seats {
	return seats{
		byAddr:   addressIndex{maphash.MakeSeed(), map[uint64]*Seat{}},
		byToken:  map[tokenID]*Seat{},
		byUser:   map[string][]*Seat{},
		byHost:   map[host]int{},
		byTicket: map[wire.Ticket][]*Seat{},
	}
}

func (s *seats) size() int {
	return len(s.byAddr.seats) + len(s.byToken) + len(s.byUser) + len(s.byHost) + len(s.byTicket)
}

// replaced returns the connections that one with the given identity always
// replaces: the holder of its token, and one whose client has since restarted at
// its address. An address is no claim to a held seat.
func (s *Server) replaced(who *identity) (rivals []Eviction) {
	farewell := wire.Farewell{Cause: wire.CauseReplaced}
	sameToken := s.seats.byToken[who.token]
	if sameToken != nil {
		rivals = append(rivals, sameToken.eviction(farewell))
	}
	if seat := s.seats.byAddr.get(who.addr); seat != nil && seat != sameToken && seat.who.instance != who.instance && !seat.Held() {
		rivals = append(rivals, seat.eviction(farewell))
	}
	return rivals
}

// rivals returns the connections that a newcomer replaces: those of replaced, and
// its user's oldest if the user is still at the limit, or the server is full.
func (s *Server) rivals(who *identity) []Eviction {
	rivals := s.replaced(who)
	own := s.seats.byUser[who.user]
	replacesOwn := slices.ContainsFunc(rivals, func(r Eviction) bool { return r.Seat.who.user == who.user })
	if limit := s.policy.MaxConnsPerUser; len(own) >= limit && !replacesOwn {
		rivals = append(rivals, own[0].eviction(*refuse(wire.CauseUserLimit, "a user may have %d connections", limit)))
	}
	if len(rivals) == 0 && len(own) > 0 && s.seats.count >= s.policy.MaxConns {
		// A player who relaunches has a fresh token, and the dead connection still has the seat.
		rivals = append(rivals, own[0].eviction(wire.Farewell{Cause: wire.CauseReplaced}))
	}
	return rivals
}

// checkSeats says why a client may not have a seat in place of its rivals, beside
// the seats that others have claimed at its address and in all.
func (s *Server) checkSeats(who *identity, rivals []Eviction, claimedAtHost, claimed int) *wire.Farewell {
	takenAtHost := s.seats.byHost[who.host] + claimedAtHost
	replacesAtHost := slices.ContainsFunc(rivals, func(r Eviction) bool { return r.Seat.who.host == who.host })
	if limit := s.policy.MaxConnsPerAddress; who.host != (host{}) && takenAtHost >= limit && !replacesAtHost {
		return refuse(wire.CauseAddressLimit, "an address may have %d connections", limit)
	}
	if s.seats.count+claimed >= s.policy.MaxConns && len(rivals) == 0 {
		return &wire.Farewell{Cause: wire.CauseFull}
	}
	return nil
}

// Seat gives a confirmed client its seat, in place of any that it replaces. The
// caller ends those connections. It refuses a client whose claim ran out, if
// another has taken the seat, and one whose hold ran out, unless it may come as a newcomer.
func (s *Server) Seat(a *Admission, holder any) (seat *Seat, evicted []Eviction, refusal *wire.Farewell) {
	held, byTicket := s.heldSeat(a)
	switch {
	case a.tokenRefusal != nil && held != a.returnsTo:
		return nil, nil, a.tokenRefusal
	case held != nil:
		return held, s.resume(held, a, byTicket, holder), nil
	case a.returnsTo != nil && s.draining:
		return nil, nil, &wire.Farewell{Cause: wire.CauseDraining}
	}
	evicted = s.rivals(&a.who)
	if refusal = s.checkSeats(&a.who, evicted, 0, 0); refusal != nil {
		return nil, nil, refusal
	}
	for _, eviction := range evicted {
		s.Vacate(eviction.Seat)
	}
	seat = &Seat{Holder: holder, Token: a.credential.Token, who: a.who}
	s.seats.add(seat)
	return seat, evicted, nil
}

func (s *seats) add(seat *Seat) {
	who := &seat.who
	seat.taken = true
	s.count++
	s.byAddr.put(seat)
	s.byHost[who.host]++
	if who.token != (tokenID{}) {
		s.byToken[who.token] = seat
	}
	if who.user != "" {
		s.byUser[who.user] = append(s.byUser[who.user], seat)
	}
}

// Moved notes that a seat's client has proved a new address.
func (s *Server) Moved(seat *Seat, to wire.Path) {
	if seat.taken && !seat.away {
		s.seats.byAddr.remove(seat)
		seat.who.addr = to.Far()
		s.seats.byAddr.put(seat)
	}
}

// Vacate frees a seat, if it is still taken.
func (s *Server) Vacate(seat *Seat) {
	if seat.taken {
		s.seats.remove(seat)
	}
}

func (s *seats) remove(seat *Seat) {
	who := &seat.who
	s.release(seat)
	seat.taken = false
	s.count--
	s.byAddr.remove(seat)
	deleteIfOwn(s.byToken, who.token, seat)
	s.byHost[who.host]--
	if s.byHost[who.host] == 0 {
		delete(s.byHost, who.host)
	}
	deleteFrom(s.byUser, who.user, seat)
}

func deleteFrom[K comparable](m map[K][]*Seat, key K, seat *Seat) {
	if rest := slices.DeleteFunc(m[key], func(other *Seat) bool { return other == seat }); len(rest) > 0 {
		m[key] = rest
	} else {
		delete(m, key)
	}
}

func deleteIfOwn[K comparable](m map[K]*Seat, key K, seat *Seat) {
	if m[key] == seat {
		delete(m, key)
	}
}
