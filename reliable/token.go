package reliable

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Token is a backend's word that a user may join a server. It is signed, not
// encrypted, so its holder can read it. It holds one live connection: a newer
// connection with the same token replaces the older. Config.MaxConnsPerUser
// bounds those of one User.
type Token struct {
	User    string    // at most 64 bytes
	Expires time.Time // to the second; judged by the server, at connect only
	Server  PublicKey
	Data    []byte // the game's own, at most 384 bytes
}

// The limits keep the largest token within one handshake datagram of the
// default size, beside the longest protocol and the most channels. With a ticket
// and connect data as well, such extremes do not fit, and Connect says so.
const (
	maxTokenUser = 64
	maxTokenData = 384

	tokenVersion = 1
	tokenContext = "gamewire token" // signed but not sent, so that no other signature passes for a token
	tokenHead    = 1 + 8 + len(PublicKey{}) + 1
	maxTokenSize = tokenHead + maxTokenUser + maxTokenData + ed25519.SignatureSize
)

// Issue signs a token, for a client to put in ConnectOptions.
func (s TokenSigner) Issue(t Token) ([]byte, error) {
	err := cmp.Or(
		within("the length of User", len(t.User), 0, maxTokenUser),
		within("the length of Data", len(t.Data), 0, maxTokenData),
	)
	switch {
	case s == TokenSigner{}:
		err = errors.New("the signer is zero; use GenerateTokenSigner")
	case t.Expires.IsZero():
		err = errors.New("it has no Expires")
	case t.Server == PublicKey{}:
		err = errors.New("it names no Server")
	}
	if err != nil {
		return nil, fmt.Errorf("reliable: bad Token: %w", err)
	}
	b := binary.LittleEndian.AppendUint64(append([]byte(tokenContext), tokenVersion), uint64(t.Expires.Unix()))
	b = append(append(b, t.Server[:]...), byte(len(t.User)))
	b = append(append(b, t.User...), t.Data...)
	return append(b[len(tokenContext):], ed25519.Sign(ed25519.NewKeyFromSeed(s[:]), b)...), nil
}

// openToken returns what a token says, if one of keys signed it.
func openToken(raw []byte, keys []TokenKey) (*Token, bool) {
	if len(raw) < tokenHead+ed25519.SignatureSize || len(raw) > maxTokenSize || raw[0] != tokenVersion {
		return nil, false
	}
	body, signature := raw[:len(raw)-ed25519.SignatureSize], raw[len(raw)-ed25519.SignatureSize:]
	signed := append([]byte(tokenContext), body...)
	userLen, rest := int(body[tokenHead-1]), body[tokenHead:]
	if userLen > len(rest) || !slices.ContainsFunc(keys, func(k TokenKey) bool { return ed25519.Verify(k[:], signed, signature) }) {
		return nil, false
	}
	return &Token{
		Expires: time.Unix(int64(binary.LittleEndian.Uint64(body[1:])), 0),
		Server:  PublicKey(body[1+8:]),
		User:    string(rest[:userLen]),
		Data:    bytes.Clone(rest[userLen:]),
	}, true
}
