package reliable

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"net"
	"net/netip"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Request describes a client to Config.Admit.
type Request struct {
	Addr     netip.AddrPort // proven to reach the client; zero if it has no IP address
	Peer     net.Addr       // the same, as the socket names it
	Protocol string
	Token    *Token // verified; nil if the server has no TokenKeys. With a ticket, it is the seat's, and may have expired
	Data     []byte // the client's ConnectOptions.Data, which nobody vouches for
}

const (
	// addressShare is the part of a server's seats and handshakes that one address may have.
	addressShare = 4

	// minPerAddress lets a household or an office into a small server.
	minPerAddress = 32

	// defaultConnsPerUser allows for a few devices, and for connections that a relaunch left behind.
	defaultConnsPerUser = 4
)

// policy returns whom a server with the given config lets in.
func (e *Endpoint) policy(cfg *Config) handshake.Policy {
	connsPerAddress := max(cfg.MaxConns/addressShare, minPerAddress)
	handshakesPerAddress := max(cfg.MaxHandshakes/addressShare, minPerAddress)
	return handshake.Policy{
		AlsoAccept:              cfg.AlsoAccept,
		MaxConns:                cfg.MaxConns,
		MaxConnsPerAddress:      limitOr(cfg.MaxConnsPerAddress, connsPerAddress),
		MaxConnsPerUser:         limitOr(cfg.MaxConnsPerUser, defaultConnsPerUser),
		MaxHandshakes:           cfg.MaxHandshakes,
		MaxHandshakesPerAddress: max(limitOr(cfg.MaxConnsPerAddress, 0), handshakesPerAddress),
		CheckToken:              func(raw []byte) (handshake.Credential, *wire.Farewell) { return e.checkToken(raw, cfg.TokenKeys) },
		Admit:                   cfg.admit,
	}
}

// limitOr reads a setting for which zero means the default, and negative means no limit.
func limitOr(setting, byDefault int) int {
	if setting < 0 {
		return math.MaxInt
	}
	return cmp.Or(setting, byDefault)
}

// checkToken returns the token that a client presented, or why it will not do.
func (e *Endpoint) checkToken(raw []byte, keys []TokenKey) (none handshake.Credential, refusal *wire.Farewell) {
	if len(keys) == 0 {
		return none, nil
	}
	token, ok := openToken(raw, keys)
	switch {
	case len(raw) == 0:
		return none, &wire.Farewell{Cause: wire.CauseTokenMissing}
	case !ok:
		return none, &wire.Farewell{Cause: wire.CauseTokenInvalid}
	case token.Server != e.PublicKey():
		return none, &wire.Farewell{Cause: wire.CauseTokenServer}
	case !e.Now().Before(token.Expires):
		refusal = &wire.Farewell{Cause: wire.CauseTokenExpired}
	}
	return handshake.Credential{Token: token, User: token.User, Data: token.Data}, refusal
}

// admit asks Config.Admit, and returns its refusal.
func (c *Config) admit(from wire.Path, client *wire.Params, token any) *wire.Farewell {
	if c.Admit == nil {
		return nil
	}
	request := Request{Addr: from.Remote, Peer: from.Peer(), Protocol: client.Protocol, Data: bytes.Clone(client.Data)}
	request.Token, _ = token.(*Token)
	err := c.Admit(request)
	if err == nil {
		return nil
	}
	closeErr, _ := errors.AsType[*CloseError](err)
	if closeErr == nil {
		closeErr = &CloseError{Reason: "refused"} // any other error's text is not for strangers
	}
	return new(wire.NewFarewell(wire.CauseGame, closeErr.Code, closeErr.Reason))
}
