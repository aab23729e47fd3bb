package handshake

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Policy says whom a Server lets in.
type Policy struct {
	Params     wire.Params // what every response announces
	AlsoAccept []string    // protocols beside that of Params

	// The limits, each at least 1. Those for an address pass over UDP from loopback, and
	// a client whose token names a user counts by that and not by its address.
	MaxConns                int
	MaxConnsPerAddress      int
	MaxConnsPerUser         int
	MaxHandshakes           int
	MaxHandshakesPerAddress int

	// CheckToken says what a client's token is worth, or why it will not do.
	// For an authentic token that has expired, it says both. Calls may overlap.
	CheckToken func(raw []byte) (Credential, *wire.Farewell)

	// Admit has the last word. It returns nil to let the client in. Calls come one at a time.
	Admit func(from wire.Path, client *wire.Params, token any) *wire.Farewell

	// Backlogged reports whether the game is too far behind to hear of anyone new.
	Backlogged func() bool

	// InUse reports whether a connection has the id.
	InUse func(id uint32) bool
}

// A Credential is a verified token. It is zero on a server that demands none.
type Credential struct {
	Token any // for Admit and the connection
	User  string
	Data  []byte // for a seat's Scope
}

// admit decides whether a client may join.
func (s *Server) admit(now mono.Time, t *Attempt, client *wire.Params, locks Locks) (*Admission, *wire.Farewell) {
	from := t.from
	policy := &s.policy
	if ours := policy.Params.Protocol; client.Protocol != ours && !slices.Contains(policy.AlsoAccept, client.Protocol) {
		return nil, refuse(wire.CauseProtocol, "the server has %s, the client %s", ours, client.Protocol)
	}
	if refusal := matchChannels(policy.Params.Channels, client.Channels); refusal != nil {
		return nil, refusal
	}
	a := s.identify(from, client)

	locks.Deciding.Lock()
	defer locks.Deciding.Unlock()
	locks.Tables.Lock()
	token, refusal := s.checkEntry(now, a)
	if refusal == nil {
		s.history.record(now, t.id, s.history.senderAt(from))
	}
	locks.Tables.Unlock()
	if refusal != nil {
		return nil, refusal
	}
	if refusal = policy.Admit(from, &a.Terms.Peer, token); refusal != nil {
		return nil, refusal
	}
	locks.Tables.Lock()
	defer locks.Tables.Unlock()
	s.claim(t, a)
	return a, nil
}

// identify checks a client's token, and returns the admission that it would have.
func (s *Server) identify(from wire.Path, client *wire.Params) *Admission {
	a := spareAdmissions.Get().(*Admission)
	a.Terms = session.Terms{Server: true, Peer: *client, Path: from}
	a.Terms.Peer.Token = nil
	a.Terms.Peer.Data = bytes.Clone(client.Data) // or it would keep the whole payload
	a.credential, a.tokenRefusal = s.policy.CheckToken(client.Token)
	a.who = identity{addr: from.Far(), instance: client.Instance, ticket: client.Ticket, user: a.credential.User}
	if a.who.user == "" {
		a.who.host = hostOf(from)
	}
	if a.credential.Token != nil {
		sum := sha256.Sum256(client.Token)
		a.who.token = tokenID(sum[:])
	}
	return a
}

// checkEntry returns the token that a client would enter with, or why it may not.
func (s *Server) checkEntry(now mono.Time, a *Admission) (token any, refusal *wire.Farewell) {
	seat, byTicket := s.heldSeat(a)
	a.returnsTo = seat
	switch {
	case seat == nil && a.tokenRefusal != nil:
		return nil, a.tokenRefusal
	case seat == nil && s.draining:
		return nil, &wire.Farewell{Cause: wire.CauseDraining}
	case s.policy.Backlogged():
		return nil, &wire.Farewell{Cause: wire.CauseFull}
	case byTicket:
		return seat.Token, nil
	case seat != nil:
		return a.credential.Token, nil
	}
	claimedAtHost, claimed := s.countClaims(now, &a.who)
	return a.credential.Token, s.checkSeats(&a.who, s.rivals(&a.who), claimedAtHost, claimed)
}

func refuse(cause wire.Cause, format string, args ...any) *wire.Farewell {
	return new(wire.NewFarewell(cause, 0, fmt.Sprintf(format, args...)))
}

// matchChannels compares the modes of the channels that both sides have.
func matchChannels(server, client []wire.Limits) *wire.Farewell {
	for i := range min(len(server), len(client)) {
		if server[i].Mode != client[i].Mode {
			return refuse(wire.CauseChannels, "channel %d is %v on the server and %v on the client", i, server[i].Mode, client[i].Mode)
		}
	}
	return nil
}

// countClaims counts the seats that are kept for other clients, who were admitted
// a moment ago: at this one's address, and in all. However often a token is
// presented it claims one seat, and a user claims no more than it may have.
func (s *Server) countClaims(now mono.Time, who *identity) (atHost, inAll int) {
	roomInAll := s.seats.count+len(s.pending) < s.policy.MaxConns
	roomAtHost := who.host == host{} || s.seats.byHost[who.host]+len(s.pending) < s.policy.MaxConnsPerAddress
	if roomInAll && roomAtHost {
		return 0, 0 // the count could change nothing
	}
	tokens := map[tokenID]bool{who.token: true}
	users := map[string]int{who.user: 1}
	for element := s.order.Front(); element != nil; element = element.Next() {
		t := element.Value.(*Attempt)
		if !t.claims(now) || t.admission.returnsTo != nil {
			continue
		}
		other := &t.admission.who
		repeated := other.token != tokenID{} && tokens[other.token]
		excess := other.user != "" && len(s.seats.byUser[other.user])+users[other.user] >= s.policy.MaxConnsPerUser
		if repeated || excess {
			continue
		}
		tokens[other.token] = true
		users[other.user]++
		inAll++
		if other.host == who.host {
			atHost++
		}
	}
	return atHost, inAll
}
