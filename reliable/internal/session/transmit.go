package session

import (
	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// Transmit writes the next datagram into buf, which must be empty with room
// for wire.MaxDatagram bytes. It returns nil when nothing may leave now.
// The path is valid until the next call to the session.
func (s *Session) Transmit(now mono.Time, sc *Scratch, buf []byte) (datagram []byte, to *wire.Path) {
	s.advance(now)
	if s.state == finishing && s.channels.Empty() {
		s.part(now)
	}
	if s.mtu.Blocked() > 0 {
		s.endIfBlocked()
	}
	switch {
	case s.state == connecting || s.state == gone:
		return nil, nil
	case s.detour != nil && s.detour.due:
		return s.challenge(sc, buf), &s.detour.path
	case s.exchanging() && s.now >= s.mtu.Deadline():
		return s.probePath(sc, buf), &s.path
	case s.exchanging():
		return s.exchange(sc, buf), &s.path
	}
	return s.sayFarewell(sc, buf), &s.path
}

// A draft is a packet between begin and finish.
type draft struct {
	header wire.Header
	record recovery.Packet
	frames int // where they start
}

// begin starts a packet in sc, with an ack if asked for and there is one.
func (s *Session) begin(sc *Scratch, buf []byte, withAck bool) *draft {
	number := s.ledger.Next()
	d := &sc.draft
	*d = draft{}
	d.header.FromServer = s.server
	d.header.ConnID = s.connID
	d.header.Number = number
	d.header.Wide = wire.NeedsWide(number, s.ledger.LargestAcked())
	buf = buf[:d.header.Size()]
	if withAck && s.acker.Largest() > 0 {
		ack := s.writeAck(sc)
		buf = ack.Append(buf)
		d.header.HasAck, d.header.WideAck = true, ack.Wide
	}
	p := &sc.packet
	p.Reset(buf, s.mtu.Size()-wire.TagSize)
	p.Now, p.Number, p.Refs = s.now, number, p.Refs[:0]
	d.frames = len(buf)
	return d
}

// finish seals the packet and records it.
func (s *Session) finish(sc *Scratch, d *draft) []byte {
	packet := sc.packet.Bytes()
	d.header.Append(packet[:0])
	d.record.SentAt, d.record.Ask = s.now, d.header.Ask
	datagram := s.keys.seal(sc, d.header.Number, packet, d.header.Size())
	s.ledger.Sent(&d.record, sc.packet.Refs)
	s.counters.sent(s.now, len(datagram))
	return datagram
}

// exchange returns the next packet of an open connection.
func (s *Session) exchange(sc *Scratch, buf []byte) []byte {
	for {
		owed := s.probe || s.proof != nil || s.channels.CreditDue() || s.acker.Due() <= s.now
		if !owed && s.hasNothingToSend() {
			return nil
		}
		if s.proof != nil { // with no data, for which the new path may be too narrow
			return s.compose(sc, buf, false, false)
		}
		live, bulk := s.permit(owed)
		if !owed && !live && !bulk {
			return nil
		}
		if (live || bulk) && s.ackGoesAlone() {
			return s.finish(sc, s.begin(sc, buf, true))
		}
		if datagram := s.compose(sc, buf, live, bulk); datagram != nil {
			return datagram
		}
		// All that was waiting had expired, or had arrived after all.
	}
}

// compose builds a packet from whatever is owed and the data that is permitted.
func (s *Session) compose(sc *Scratch, buf []byte, live, bulk bool) []byte {
	p, probe := &sc.packet, s.probe
	d := s.begin(sc, buf, s.acker.HasNews() || probe)
	if s.proof != nil {
		p.Nonce(wire.FrameProof, *s.proof)
		s.proof = nil
	}
	s.channels.FillCredit(p)
	control := p.Len()
	p.Held = s.throttle.limited
	if live {
		p.Loss = channel.Loss{}
		if !s.ledger.Lossless() {
			p.Loss = channel.Loss{Rate: s.ledger.LossRate(), AfterLoss: s.ledger.LossAfterLoss()}
		}
		s.channels.FillLive(p)
	}
	afterLive := p.Len()
	if bulk {
		s.channels.FillBulk(p)
	}

	size, bare := p.Len(), p.Len() == d.frames
	if bare && !d.header.HasAck && !probe {
		return nil
	}
	s.probe = false
	if size > control {
		d.record.Size = uint16(size + wire.TagSize)
		d.record.Bulk = afterLive == control
		if d.record.Bulk {
			s.chargeBulk(int(d.record.Size))
		} else if size > afterLive {
			s.chargeBulk(size - afterLive)
		}
		d.header.Ask, d.record.Limited = s.charge(int(d.record.Size), d.record.Bulk)
	}
	switch {
	case probe:
		d.header.Ask = wire.AskNow
	case d.header.Ask > wire.AskNone:
	case len(p.Refs) > 0, s.wantsNews(bare), s.watchesForStall(bare):
		d.header.Ask = wire.AskSoon
	}
	s.watchSize(d)
	if probe && d.record.Size > 0 && s.ledger.Unanswered(s.now) {
		s.mtu.AddWitness() // the path may drop this packet for its size, and the peer must not time out for that
	}
	if d.header.Ask != wire.AskNone {
		s.alive.asked(s.now, d.header.Number)
	}
	return s.finish(sc, d)
}
