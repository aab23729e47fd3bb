package handshake

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Policy says whom a Server lets in.
type Policy struct {
	Params     wire.Params // what every response announces
	AlsoAccept []string    // protocols beside that of Params

	// The limits, each at least 1. Those for an address pass over loopback, and
	// a client whose token names a user counts by that and not by its address.
	MaxConns                int
	MaxConnsPerAddress      int
	MaxConnsPerUser         int
	MaxHandshakes           int
	MaxHandshakesPerAddress int

	// CheckToken says what a client's token is worth, or why it will not do.
	CheckToken func(raw []byte) (Credential, *wire.Farewell)

	// Admit has the last word. It returns nil to let the client in.
	Admit func(from wire.Path, protocol string, token any) *wire.Farewell

	// Backlogged reports whether the game is too far behind to hear of anyone new.
	Backlogged func() bool

	// InUse reports whether a connection has the id.
	InUse func(id uint32) bool
}

// A Credential is a verified token. It is zero on a server that demands none.
type Credential struct {
	Token any // for Admit and the connection
	User  string
}

// admit decides whether a client may join.
func (s *Server) admit(now mono.Time, t *Attempt, client *wire.Params, guard sync.Locker) (*Admission, *wire.Farewell) {
	from := t.from
	policy := &s.policy
	if ours := policy.Params.Protocol; client.Protocol != ours && !slices.Contains(policy.AlsoAccept, client.Protocol) {
		return nil, refuse(wire.CauseProtocol, "the server has %s, the client %s", ours, client.Protocol)
	}
	if refusal := matchChannels(policy.Params.Channels, client.Channels); refusal != nil {
		return nil, refusal
	}
	credential, refusal := policy.CheckToken(client.Token)
	if refusal != nil {
		return nil, refusal
	}
	who := identity{addr: from.Far(), instance: client.Instance, user: credential.User}
	if who.user == "" {
		who.host = hostOf(from)
	}
	if credential.Token != nil {
		sum := sha256.Sum256(client.Token)
		who.token = tokenID(sum[:])
	}

	guard.Lock()
	refusal = s.checkRoom(now, &who)
	if refusal == nil {
		s.history.record(now, t.id, s.history.senderAt(from))
	}
	guard.Unlock()
	if refusal != nil {
		return nil, refusal
	}
	if refusal = policy.Admit(from, client.Protocol, credential.Token); refusal != nil {
		return nil, refusal
	}
	client.Token = nil
	return &Admission{Terms: session.Terms{Server: true, Peer: *client, Path: from}, Token: credential.Token, who: who}, nil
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

// checkRoom says why there is no room for a client, if there is none.
func (s *Server) checkRoom(now mono.Time, who *identity) *wire.Farewell {
	switch {
	case s.draining:
		return &wire.Farewell{Cause: wire.CauseDraining}
	case s.policy.Backlogged():
		return &wire.Farewell{Cause: wire.CauseFull}
	}
	claimedAtHost, claimed := s.countClaims(now, who)
	return s.checkSeats(who, s.rivals(who), claimedAtHost, claimed)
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
		if !t.claims(now) {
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
