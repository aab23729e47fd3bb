package reliable

import (
	"errors"
	"net/netip"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Request describes a client to Config.Admit.
type Request struct {
	Addr     netip.AddrPort // proven to reach the client
	Protocol string
	Token    *Token // verified; nil if the server has no TokenKeys
}

// policy returns whom a server with the given config lets in.
func (e *Endpoint) policy(cfg *Config) handshake.Policy {
	return handshake.Policy{
		AlsoAccept:    cfg.AlsoAccept,
		MaxConns:      cfg.MaxConns,
		MaxHandshakes: cfg.MaxHandshakes,
		CheckToken:    func(raw []byte) (handshake.Credential, *wire.Farewell) { return e.checkToken(raw, cfg.TokenKeys) },
		Admit:         cfg.admit,
	}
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
		return none, &wire.Farewell{Cause: wire.CauseTokenExpired}
	}
	return handshake.Credential{Token: token}, nil
}

// admit asks Config.Admit, and returns its refusal.
func (c *Config) admit(from wire.Path, protocol string, token any) *wire.Farewell {
	if c.Admit == nil {
		return nil
	}
	request := Request{Addr: from.Remote, Protocol: protocol}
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
