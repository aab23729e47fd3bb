package handshake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	maxDoubts = 8 // a name may stand for several servers, which answer in turn

	maxRTTGuess = 500 * time.Millisecond
)

// A Dial decides what a client sends during a handshake, and when.
// It is not safe for concurrent use.
type Dial struct {
	nonce     Key
	serverKey *Key // nil accepts any

	server  wire.Path // who replied; zero while hellos are being sent
	init    []byte    // nil until the key arithmetic is done
	tries   int
	sendAt  mono.Time
	firstAt mono.Time // of the first hello
	rtt     time.Duration
	fit     initFit

	doubts  []claim   // bad news since the last good
	doubtAt mono.Time // when the first of it came
	hint    error     // bad news that has come twice
}

// A claim is what a reply says about its server.
type claim struct {
	version uint8
	key     Key
}

// NewDial starts a handshake with the given ephemeral public key.
func NewDial(nonce Key, serverKey *Key) *Dial {
	return &Dial{nonce: nonce, serverKey: serverKey, firstAt: mono.Never}
}

// Deadline returns when Transmit or Failure next has news.
func (d *Dial) Deadline() mono.Time {
	if d.hint != nil {
		return min(d.sendAt, d.doubtAt.Add(hintGrace))
	}
	return d.sendAt
}

// Transmit returns the datagram to send now, if any. A hello has no address:
// it goes to each one that the server's name has.
func (d *Dial) Transmit(now mono.Time) (datagram []byte, to wire.Path) {
	if now < d.sendAt {
		return nil, to
	}
	d.sendAt, d.firstAt = now.Add(retryInterval), min(d.firstAt, now)
	if d.init != nil && d.tries < initTries {
		d.tries++
		return d.init, d.server
	}
	if d.init != nil {
		d.fit.unanswered(len(d.init))
	}
	d.server, d.init = wire.Path{}, nil
	hello := wire.Hello{Offer: offer(), Nonce: d.nonce}
	datagram = hello.Append(nil)
	padding := max(0, d.fit.helloSize()-len(datagram))
	return append(datagram, make([]byte, padding)...), to
}

// Restart goes back to hellos at once. A response is still welcome.
func (d *Dial) Restart(now mono.Time) {
	d.server = wire.Path{}
	d.init = nil
	d.sendAt = now
	d.firstAt = mono.Never
}

// Owns reports whether a reply or response that begins with echo is for this handshake.
func (d *Dial) Owns(echo []byte) bool { return string(d.nonce[:len(echo)]) == string(echo) }

// Replied takes in a reply, and reports whether to go on with it. The caller
// must then call Proceed.
func (d *Dial) Replied(at mono.Time, from wire.Path, r *wire.Reply) bool {
	switch said := (claim{r.Version, r.ServerKey}); {
	case d.server.Valid():
	case !offer().Includes(r.Version):
		d.doubt(at, said, fmt.Errorf("%w: the server speaks %d, and this build %d", ErrVersion, r.Version, wire.Version))
	case d.serverKey != nil && *d.serverKey != r.ServerKey:
		d.doubt(at, said, fmt.Errorf("%w: the one at %v begins %x", ErrServerKey, from, [8]byte(r.ServerKey[:])))
	default:
		if d.rtt == 0 {
			d.rtt = min(max(at.Sub(d.firstAt), 1), maxRTTGuess)
		}
		d.fit.replied()
		d.server, d.sendAt, d.doubts, d.hint = from, mono.Never, nil, nil
		return true
	}
	return false
}

func (d *Dial) doubt(at mono.Time, said claim, hint error) {
	if len(d.doubts) == 0 {
		d.doubtAt = at
	}
	if slices.Contains(d.doubts, said) {
		d.hint = cmp.Or(d.hint, hint)
	} else if len(d.doubts) < maxDoubts {
		d.doubts = append(d.doubts, said)
	}
}

// Proceed supplies the init to send, or nil if the reply's key was unusable.
func (d *Dial) Proceed(now mono.Time, init []byte) {
	if !d.server.Valid() {
		return // it has restarted since the reply
	}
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
	if outOfTime {
		return cmp.Or(d.hint, d.fit.failure())
	}
	if now >= d.doubtAt.Add(hintGrace) {
		return d.hint
	}
	return nil
}
