package fallback

import (
	"io"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// probesToPass replies in a row show that UDP works. A probe follows a reply after
	// probeGap, and an unanswered probe after probeTimeout.
	probesToPass = 5
	probeGap     = 200 * time.Millisecond
	probeTimeout = 2 * time.Second

	// The wait for the first probe doubles with each return to UDP, until one lasts for stableTime.
	firstHoldDown   = 2 * time.Second
	longestHoldDown = 64 * time.Second
	stableTime      = 30 * time.Second
)

// A prober finds out whether UDP works both ways. It sends hellos, which the server
// answers without a thought for the connection, so play on the socket is not disturbed.
type prober struct {
	random  io.Reader
	nonce   handshake.Key
	waiting bool // for the reply with that nonce
	replies int  // in a row
	sendAt  mono.Time

	holdDown time.Duration
}

// start follows a move to the socket, before which UDP had worked for the given time.
func (p *prober) start(now mono.Time, lasted time.Duration) {
	if p.holdDown == 0 || lasted >= stableTime {
		p.holdDown = firstHoldDown
	}
	p.waiting = false
	p.replies = 0
	p.sendAt = now.Add(p.holdDown)
}

// next returns a probe. It is as large as a datagram that every path must carry.
func (p *prober) next(now mono.Time) []byte {
	if p.waiting {
		p.replies = 0
	}
	p.waiting = true
	p.nonce = handshake.Secret(p.random)
	p.sendAt = now.Add(probeTimeout)
	hello := wire.Hello{Offer: wire.Offer{Lowest: wire.Version, Highest: wire.Version}, Nonce: p.nonce}
	return hello.Append(make([]byte, 0, wire.MinDatagram))[:wire.MinDatagram]
}

func (p *prober) take(now mono.Time, reply *wire.Reply) bool {
	if !p.waiting || reply.Nonce != p.nonce {
		return false
	}
	p.waiting = false
	p.replies++
	p.sendAt = now.Add(probeGap)
	return true
}

func (p *prober) passed() bool { return p.replies >= probesToPass }

// returned notes the move to UDP that the probes have led to.
func (p *prober) returned() { p.holdDown = min(2*p.holdDown, longestHoldDown) }
