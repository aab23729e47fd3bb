package reliable

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// maxDeparted is how many connections beyond MaxConns may wait for the default
// group's Poll. One that has ended gives up its seat at once, but its events
// take memory until they are read.
const maxDeparted = 1024

// judge decides whether a client may join.
func (a *acceptor) judge(now mono.Time, from wire.Path, client *wire.Params) (*admission, *wire.Farewell) {
	config := &a.e.config
	if client.Protocol != config.Protocol && !slices.Contains(config.AlsoAccept, client.Protocol) {
		return nil, refuse(wire.CauseProtocol, "the server has %s, the client %s", config.Protocol, client.Protocol)
	}
	if refusal := matchChannels(a.e.params.Channels, client.Channels); refusal != nil {
		return nil, refusal
	}
	token, refusal := a.e.checkToken(client.Token)
	if refusal != nil {
		return nil, refusal
	}
	who := identity{addr: from.Remote, instance: client.Instance}
	if token != nil {
		sum := sha256.Sum256(client.Token)
		who.token = tokenID(sum[:])
	}
	switch {
	case a.draining.Load():
		return nil, &wire.Farewell{Cause: wire.CauseDraining}
	case !a.hasSeat(now, who), a.e.lobby.unpolled()-maxDeparted >= config.MaxConns:
		return nil, &wire.Farewell{Cause: wire.CauseFull}
	case config.Admit != nil:
		if err := config.Admit(Request{Addr: from.Remote, Protocol: client.Protocol, Token: token}); err != nil {
			closeErr, _ := errors.AsType[*CloseError](err)
			if closeErr == nil {
				closeErr = &CloseError{Reason: "refused"} // any other error's text is not for strangers
			}
			return nil, new(wire.NewFarewell(wire.CauseGame, closeErr.Code, closeErr.Reason))
		}
	}
	client.Token = nil
	return &admission{who, session.Terms{Server: true, Peer: *client, Path: from}, token}, nil
}

func refuse(cause wire.Cause, format string, args ...any) *wire.Farewell {
	return new(wire.NewFarewell(cause, 0, fmt.Sprintf(format, args...)))
}

// matchChannels compares the modes of the channels that both sides have.
func matchChannels(server, client []wire.Limits) *wire.Farewell {
	for i := range min(len(server), len(client)) {
		if server[i].Mode != client[i].Mode {
			return refuse(wire.CauseChannels, "channel %d is %v on the server and %v on the client",
				i, Mode(server[i].Mode), Mode(client[i].Mode))
		}
	}
	return nil
}

// hasSeat reports whether there is room for a client, beside those who were
// accepted a moment ago. However often one token is presented, it claims one seat.
func (a *acceptor) hasSeat(now mono.Time, who identity) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	seated, _ := a.e.conns.count()
	free := a.e.config.MaxConns - seated
	if free > len(a.pending) || len(a.e.conns.rivals(who)) > 0 {
		return true
	}
	claimed := map[tokenID]bool{who.token: true}
	for _, t := range a.pending {
		if token := t.identity.token; now.Sub(t.at) < claimLife && (token == tokenID{} || !claimed[token]) {
			claimed[token] = true
			free--
		}
	}
	return free > 0
}

// seat makes a connection of an admission whose client has proved live, in
// place of any that it replaces. It returns nil if the endpoint has closed.
func (a *acceptor) seat(p *pump, admitted *admission) *Conn {
	e := a.e
	for _, old := range e.conns.rivals(admitted.identity) {
		old.mu.Lock()
		old.session.Evict(p.now, wire.Farewell{Cause: wire.CauseReplaced}, ErrReplaced)
		old.unlock(p)
	}
	seated, _ := e.conns.count()

	c := e.newConn()
	c.id, c.identity, c.token, c.protocol = admitted.terms.ConnID, admitted.identity, admitted.token, admitted.terms.Peer.Protocol
	c.mu.Lock()
	defer c.mu.Unlock()
	if !e.conns.add(c) {
		return nil
	}
	c.session.Establish(p.now, &admitted.terms)
	if seated >= e.config.MaxConns {
		// Its claim ran out and another took the seat. It is told so, and the game never hears of it.
		c.session.Evict(p.now, wire.Farewell{Cause: wire.CauseFull}, ErrServerFull)
		c.finished = true
	}
	return c
}
