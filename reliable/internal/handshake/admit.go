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

	MaxConns      int
	MaxHandshakes int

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
}

// admit decides whether a client may join.
func (s *Server) admit(now mono.Time, from wire.Path, client *wire.Params, guard sync.Locker) (*Admission, *wire.Farewell) {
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
	who := identity{addr: from.Remote, instance: client.Instance}
	if credential.Token != nil {
		sum := sha256.Sum256(client.Token)
		who.token = tokenID(sum[:])
	}

	guard.Lock()
	refusal = s.checkRoom(now, &who)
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
	case !s.hasSeat(now, who), s.policy.Backlogged():
		return &wire.Farewell{Cause: wire.CauseFull}
	}
	return nil
}

// hasSeat reports whether there is room for a client, beside those who were
// admitted a moment ago. However often one token is presented, it claims one seat.
func (s *Server) hasSeat(now mono.Time, who *identity) bool {
	free := s.policy.MaxConns - s.seats.count
	if free > len(s.pending) || len(s.seats.rivals(who)) > 0 {
		return true
	}
	claimed := map[tokenID]bool{who.token: true}
	for _, t := range s.pending {
		if token := t.admission.who.token; t.claims(now) && (token == tokenID{} || !claimed[token]) {
			claimed[token] = true
			free--
		}
	}
	return free > 0
}
