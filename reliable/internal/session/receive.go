package session

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/congestion"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Verdict says what a session made of a datagram.
type Verdict uint8

// The verdicts. Only an accepted datagram changes anything.
const (
	Accepted Verdict = iota
	Replayed         // its number has been seen, or is too old to tell
	Forged           // it was not sealed with the connection's key
)

// An Arrival is a data packet as it came off the socket.
type Arrival struct {
	Data   []byte
	Header wire.Header // as parsed
	Path   wire.Path
	At     mono.Time
}

// Receive takes in a data packet.
func (s *Session) Receive(now mono.Time, sc *Scratch, in *Arrival) Verdict {
	h := in.Header
	if !s.listensTo(&h) {
		return Forged
	}
	h.Number = wire.ExpandNumber(s.acker.Largest(), h.Number, h.Wide)
	if !s.acker.Fresh(h.Number) {
		return Replayed
	}
	payload, ok := s.keys.open(sc, &h, in.Data)
	if !ok {
		return Forged
	}

	s.advance(now)
	s.throttle.share.SetLane(sc.Lane)
	s.alive.heard(s.now)
	s.resets.count = 0
	s.counters.received(now, len(in.Data))
	if s.server && in.Path != s.path {
		s.noteDetour(in, h.Number > s.acker.Largest())
	}
	if err := s.process(sc, in, &h, payload); err != nil {
		s.violated(now, err)
	}
	return Accepted
}

// Expected returns the number of the packet that is next in order.
func (s *Session) Expected() uint64 { return s.acker.Largest() + 1 }

// Early reports whether a packet is authentic and skips over a number, and
// returns its full number. It changes nothing.
func (s *Session) Early(sc *Scratch, in *Arrival) (number uint64, early bool) {
	h := in.Header
	h.Number = wire.ExpandNumber(s.acker.Largest(), h.Number, h.Wide)
	if h.Number <= s.Expected() || !s.listensTo(&h) {
		return h.Number, false
	}
	_, authentic := s.keys.open(sc, &h, in.Data)
	return h.Number, authentic
}

// listensTo reports whether the session has keys for a packet from that side.
func (s *Session) listensTo(h *wire.Header) bool {
	return s.state != connecting && s.state != gone && h.FromServer != s.server
}

func (s *Session) process(sc *Scratch, in *Arrival, h *wire.Header, payload []byte) (err error) {
	if h.HasAck {
		if payload, err = s.processAck(in.At, h, payload); err != nil {
			return err
		}
	}
	s.witness = s.witness || len(payload) == 0 && h.Ask == wire.AskNow
	var discarded, refused bool
	slowed := len(payload) > 0 && !s.mayReceive(&sc.frame, payload)
	singles := 0 // frames to take one by one, before another series is looked for
	for f := &sc.frame; len(payload) > 0; singles-- {
		if singles <= 0 && !slowed && s.state < lingering {
			if s.channels.ReceiveSeries(in.At, h.Number, &sc.series, payload) {
				s.alive.gotMessage(s.now)
				payload = payload[len(sc.series.Frames):]
				continue
			}
			singles = sc.series.Count
		}
		if payload, err = f.Parse(payload, s.channels.Format); err != nil {
			return err
		}
		switch {
		case f.Kind == wire.FrameClose:
			s.peerClosed(s.now, f.Farewell)
			s.acker.Arrived(in.At, h, discarded)
			return nil
		case f.Kind == wire.FramePadding:
		case f.Kind == wire.FrameChallenge:
			s.proof = new(f.Nonce)
		case f.Kind == wire.FrameProof:
			s.checkProof(in.Path, f.Nonce)
		case s.state >= lingering:
			return nil // unacknowledged, because the game will not see it
		case slowed && f.Kind != wire.FrameCredit:
			refused = true
		default:
			s.alive.messageAt = s.now
			dropped, send, err := s.channels.Receive(in.At, h.Number, f)
			if err != nil {
				return err
			}
			discarded, s.sending = discarded || dropped, s.sending || send
		}
	}
	switch {
	case refused:
		// To the peer the packet is lost. Its probes still get an answer, so that it waits and does not time out.
		s.probe = s.probe || h.Ask == wire.AskNow
	case s.state < lingering:
		s.acker.Arrived(in.At, h, discarded)
	}
	return nil
}

// processAck applies the ack at the front of payload, and returns the rest.
func (s *Session) processAck(at mono.Time, h *wire.Header, payload []byte) ([]byte, error) {
	var ack wire.Ack
	frames, err := ack.Parse(payload, h.WideAck)
	if err == nil && s.channels.Format.Timestamps {
		frames, err = ack.ParseTimestamp(frames)
	}
	if err != nil || h.Number < s.newestAck {
		return frames, err
	}
	s.newestAck = h.Number
	_, prompt := ack.Hold.Duration()
	s.staleAck = !prompt
	if ack.Stamped {
		s.throttle.control.Stamped(at, ack.SentAt)
	}
	return frames, s.ledger.Ack(at, &ack)
}

// An observer is a Session as its ledger sees it.
type observer Session

func congestionPacket(number uint64, p *recovery.Packet) congestion.Packet {
	return congestion.Packet{Number: number, SentAt: p.SentAt, Size: int(p.Size), InFlight: int(p.InFlight), Limited: p.Limited, Bulk: p.Bulk}
}

func (s *observer) Measured(now mono.Time, number uint64, p *recovery.Packet, rtt time.Duration) {
	s.alive.measuredAt = now
	packet := congestionPacket(number, p)
	if s.repairs != nil {
		rtt = s.repairs.filter(now, rtt)
	}
	if queue, known := s.throttle.control.Measured(now, packet, rtt); known && (*Session)(s).seesUplink() {
		s.throttle.share.Measured(now, packet, queue)
	}
}

func (s *observer) Settled(_ mono.Time, number uint64, p *recovery.Packet, fate recovery.Fate) {
	(*Session)(s).settleSize(number, p, fate)
	if p.Probe > 0 && fate.Arrived() {
		s.throttle.share.Probed(int(p.Probe))
	}
	if p.Size == 0 {
		return
	}
	if fate.Arrived() && s.state == finishing {
		s.ending.progressAt = s.now
	}
	t := &s.throttle
	packet := congestionPacket(number, p)
	switch fate {
	case recovery.Lost:
		t.control.Lost(packet)
		if (*Session)(s).seesUplink() {
			t.share.Settled(packet, true)
		}
	case recovery.Abandoned:
		t.control.Abandoned(packet)
	default:
		t.control.Acked(packet)
		if (*Session)(s).seesUplink() {
			t.share.Settled(packet, false)
		} else {
			t.share.Carried(packet)
		}
	}
}

func (s *observer) Carried(ref recovery.Ref, fate recovery.Fate) {
	switch {
	case ref.Kind == wire.FrameClose:
		if fate.Arrived() {
			(*Session)(s).closeArrived(s.now)
		}
	case s.state < lingering:
		if s.channels.Settle(s.now, ref, fate) {
			s.sending = true
		}
	}
}
