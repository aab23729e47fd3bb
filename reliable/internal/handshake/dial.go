package handshake

import (
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// The ways that a reply can end a handshake.
var (
	ErrServerKey = errors.New("reliable: the server's key is not the expected one")
	ErrVersion   = errors.New("reliable: no wire version in common")
)

const (
	retryInterval = 250 * time.Millisecond
	initTries     = 4 // unanswered inits, after which the reply is distrusted

	// A reply is not authenticated, so bad news is believed only once it has
	// come twice, and no good news has for this long.
	hintGrace = time.Second

	maxRTTGuess = 500 * time.Millisecond
)

// A Dial decides what a client sends during a handshake, and when.
// It is not safe for concurrent use.
type Dial struct {
	nonce     Key
	serverKey *Key // nil accepts any

	server  netip.AddrPort // who replied; zero while hellos are being sent
	init    []byte         // nil until the key arithmetic is done
	tries   int
	sendAt  mono.Time
	firstAt mono.Time // of the first hello
	rtt     time.Duration

	hint      error
	hintAt    mono.Time
	confirmed bool // the same hint came again
}

// NewDial starts a handshake with the given ephemeral public key.
func NewDial(nonce Key, serverKey *Key) *Dial {
	return &Dial{nonce: nonce, serverKey: serverKey, firstAt: mono.Never}
}

// Deadline returns when Transmit or Failure next has news.
func (d *Dial) Deadline() mono.Time {
	if d.confirmed {
		return min(d.sendAt, d.hintAt.Add(hintGrace))
	}
	return d.sendAt
}

// Transmit returns the datagram to send now, if any. A hello has no address:
// it goes to each one that the server's name has.
func (d *Dial) Transmit(now mono.Time) (datagram []byte, to netip.AddrPort) {
	if now < d.sendAt {
		return nil, to
	}
	d.sendAt, d.firstAt = now.Add(retryInterval), min(d.firstAt, now)
	if d.init != nil && d.tries < initTries {
		d.tries++
		return d.init, d.server
	}
	d.server, d.init = netip.AddrPort{}, nil
	hello := wire.Hello{Offer: offer(), Nonce: d.nonce}
	return hello.Append(nil), to
}

// Owns reports whether a reply or response that begins with echo is for this handshake.
func (d *Dial) Owns(echo []byte) bool { return string(d.nonce[:len(echo)]) == string(echo) }

// Replied takes in a reply, and reports whether to go on with it. The caller
// must then call Proceed.
func (d *Dial) Replied(at mono.Time, from netip.AddrPort, r *wire.Reply) bool {
	switch {
	case d.server.IsValid():
	case !offer().Includes(r.Version):
		d.doubt(at, fmt.Errorf("%w: the server speaks %d, and this build %d", ErrVersion, r.Version, wire.Version))
	case d.serverKey != nil && *d.serverKey != r.ServerKey:
		d.doubt(at, fmt.Errorf("%w: the one at %v begins %x", ErrServerKey, from, r.ServerKey[:8]))
	default:
		if d.rtt == 0 {
			d.rtt = min(max(at.Sub(d.firstAt), 1), maxRTTGuess)
		}
		d.server, d.sendAt, d.hint, d.confirmed = from, mono.Never, nil, false
		return true
	}
	return false
}

func (d *Dial) doubt(at mono.Time, hint error) {
	if d.hint != nil && d.hint.Error() == hint.Error() {
		d.confirmed = true
	} else if !d.confirmed {
		d.hint, d.hintAt = hint, at
	}
}

// Proceed supplies the init to send, or nil if the reply's key was unusable.
func (d *Dial) Proceed(now mono.Time, init []byte) {
	d.init, d.tries, d.sendAt = init, 0, now
	if init == nil {
		d.sendAt = now.Add(retryInterval)
	}
}

// RTT returns a guess at the round trip, or zero before the first reply.
func (d *Dial) RTT() time.Duration { return d.rtt }

// Failure returns the bad news that has outlasted its grace, or the time
// allowed for the whole handshake.
func (d *Dial) Failure(now mono.Time, outOfTime bool) error {
	if d.confirmed && (outOfTime || now >= d.hintAt.Add(hintGrace)) {
		return d.hint
	}
	return nil
}
