package session

import (
	"encoding/binary"
	"io"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// amplification bounds what an unproven address is sent, as a multiple of
	// what came from it (RFC 9000, section 8).
	amplification = 3

	// challengeSize is the most that a packet with only a challenge takes.
	challengeSize = 5 + 9 + wire.TagSize

	minChallengeGap = 10 * time.Millisecond
)

// A detour is an address that the client seems to have moved to. Until it
// answers a challenge there, nothing but challenges go to it: the source of a
// packet can be forged, by the client too.
type detour struct {
	path   wire.Path
	nonce  uint64
	budget int
	nextAt mono.Time // when a challenge may be repeated
	due    bool
}

// noteDetour takes note of an authentic packet from somewhere else. Only the
// newest packet can start a challenge, so a late one cannot undo a move.
// Challenges are repeated in answer to packets, so they need no timer.
func (s *Session) noteDetour(in *Arrival, newest bool) {
	if s.detour == nil || s.detour.path != in.Path {
		var nonce [8]byte
		if !newest {
			return
		}
		if _, err := io.ReadFull(s.config.Rand, nonce[:]); err != nil {
			return
		}
		s.detour = &detour{path: in.Path, nonce: binary.LittleEndian.Uint64(nonce[:])}
	}
	d := s.detour
	d.budget = min(d.budget+amplification*len(in.Data), 1<<20)
	d.due = s.now >= d.nextAt && d.budget >= challengeSize
}

func (s *Session) challenge(sc *Scratch, buf []byte) []byte {
	d := s.begin(sc, buf, false)
	sc.packet.Nonce(wire.FrameChallenge, s.detour.nonce)
	d.record.Detour = true
	datagram := s.finish(sc, d)
	s.detour.budget -= len(datagram)
	s.detour.due, s.detour.nextAt = false, s.now.Add(max(s.ledger.RTT.Smoothed/2, minChallengeGap))
	return datagram
}

// checkProof moves to the detour, if this is its answer.
func (s *Session) checkProof(from wire.Path, nonce uint64) {
	d := s.detour
	if d == nil || d.path != from || d.nonce != nonce {
		return
	}
	// A new port alone is most likely a NAT, on the same route (RFC 9000, section 9.4).
	if from.Remote.Addr() != s.path.Remote.Addr() || from.Link != s.path.Link {
		s.Move(s.now, from)
	}
	s.path, s.detour, s.probe = from, nil, true
}

// Move sends by another route from now on, and asks for an ack there at once.
func (s *Session) Move(now mono.Time, to wire.Path) {
	s.advance(now)
	s.changeSocket(to)
	s.limitDatagrams(to)
	s.NewRoute()
	s.path = to
	s.probe = true
}

// NewRoute forgets what was learnt about the old one.
func (s *Session) NewRoute() {
	if s.exchanging() {
		s.ledger.NewRoute()
		s.mtu.Restart(s.ledger.Next())
		s.followSize()
		s.restartCongestion()
	}
}

func (s *Session) restartCongestion() {
	s.repairs = nil
	if s.ledger.Lossless() {
		s.repairs = new(repairFilter)
	}
	s.throttle.control.Init(s.datagram, s.ledger.RTT.Smoothed, s.ledger.Next())
}
