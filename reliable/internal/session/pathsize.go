package session

import (
	"fmt"

	"github.com/gamewire/gamewire/reliable/internal/mtu"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// heavyBytes in one rateWindow make a connection look for datagrams above the
// first size. That is 1.6 Mbit/s, at which they take about 1 ms longer to send.
const heavyBytes = 200_000

// A window of under coarseWindow datagrams is made coarser by larger ones, and a
// policer then drops more. It takes twice the heavyBytes to outweigh that.
const coarseWindow = 16

// heavy reports whether larger datagrams are worth looking for.
func (s *Session) heavy() bool {
	sent := max(s.counters.out.current, s.counters.out.previous)
	if s.throttle.control.Window() < coarseWindow*s.datagram {
		return sent > 2*heavyBytes
	}
	return sent > heavyBytes
}

// agreeSizes settles the sizes that the two sides allow, and returns the format of their frames.
func (s *Session) agreeSizes(peer *wire.Params) wire.Format {
	s.datagram = min(s.config.MaxDatagram, peer.MaxDatagram)
	format := wire.Format{
		MaxWhole:   wire.FragmentSize(s.datagram),
		Resizable:  s.config.Ceiling > 0 && peer.Ceiling > 0,
		Timestamps: s.config.Timestamps && peer.Timestamps,
	}
	start := mtu.Size(s.datagram)
	limits := mtu.Limits{Floor: start, Start: start, Ceiling: start}
	if format.Resizable {
		limits.Floor = wire.MinDatagram
		limits.Ceiling = mtu.Size(min(s.config.Ceiling, peer.Ceiling))
	}
	s.mtu.Init(limits)
	return format
}

// FragmentSize returns the size of the largest message that now fits one
// datagram, or zero before the session is established.
func (s *Session) FragmentSize() int { return s.channels.FragmentSize }

// limitDatagrams keeps datagrams within what a path's carrier takes. No limit takes them below
// wire.MinDatagram or, with a peer that announced no ceiling, below the size that was agreed.
func (s *Session) limitDatagrams(path wire.Path) {
	s.mtu.SetLimit(mtu.Size(min(path.Via().MaxDatagram, wire.MaxDatagram)), s.ledger.Next())
	s.followSize()
}

// followSize makes fragments and congestion control follow the path's size.
func (s *Session) followSize() {
	s.channels.FragmentSize = wire.FragmentSize(s.mtu.Size())
	s.throttle.control.SetPathSize(s.mtu.Size())
}

// watchSize notes a packet of data, and makes it ask for an ack if the path's size
// calls for one. While other acks are awaited, the packets that ask anyway are enough,
// unless the size is in doubt: those acks may then be for probes alone.
func (s *Session) watchSize(d *draft) {
	size := mtu.Size(d.record.Size)
	if size == 0 || !s.mtu.Concerns(s.now, size) || s.ledger.Lossless() {
		return
	}
	if d.header.Ask == wire.AskNone && s.ledger.Awaiting() && !s.mtu.InDoubt(s.now, size) {
		return
	}
	if s.mtu.Sent(s.now, mtu.Packet{Number: d.header.Number, SentAt: s.now, Size: size, Heavy: s.heavy()}, s.ledger.RecentAckWait()) {
		d.header.Ask = max(d.header.Ask, wire.AskSoon)
	}
}

// probePath returns the probe or the witness that is due. Neither carries
// messages or counts against the congestion window: they are few, and the loss
// of a probe is no sign of congestion (RFC 8899, section 3).
func (s *Session) probePath(sc *Scratch, buf []byte) []byte {
	unheard := s.acker.Largest() == 0 && !s.channels.Format.Resizable // pad would have no ack to write
	size := int(s.mtu.Probe(s.now, s.ledger.Silent() || unheard))
	witness := size == 0
	d := s.begin(sc, buf, witness) // an ack is not risked on a probe
	if !witness {
		s.pad(sc, d, size-wire.TagSize)
		d.record.Probe = uint16(size)
		if _, bulk := s.channels.Ready(); bulk { // a crowd's probes would fill the uplink
			s.chargeBulk(size)
		}
	}
	d.header.Ask = wire.AskNow
	return s.finish(sc, d)
}

// pad fills a probe. If that takes an ack, the witness repeats it.
func (s *Session) pad(sc *Scratch, d *draft, size int) {
	if s.channels.Format.Resizable {
		sc.packet.Pad(size)
		return
	}
	ack := s.writeAck(sc)
	d.header.HasAck = true
	d.header.WideAck = ack.Wide
	sc.packet.PadFixed(size, ack)
}

// ackGoesAlone reports whether the next ack answers a witness, and must not ride on data.
// A path that has narrowed both ways would drop it, and with it the peer's evidence.
func (s *Session) ackGoesAlone() bool {
	return s.witness && s.acker.AskedNow() && s.channels.Format.Resizable && s.mtu.Size() > wire.MinDatagram
}

// settleSize learns what the fate of a packet says of the path's size.
func (s *Session) settleSize(number uint64, p *recovery.Packet, fate recovery.Fate) {
	packet := mtu.Packet{Number: number, SentAt: p.SentAt, Size: mtu.Size(max(p.Size, p.Probe)), Probe: p.Probe > 0}
	if packet.Size == 0 || s.ledger.Lossless() {
		return
	}
	before := s.mtu.Size()
	if fate.Arrived() {
		s.mtu.Arrived(s.now, packet)
	} else {
		s.mtu.Lost(s.now, packet, s.ledger.NextArrived(number))
	}
	if s.mtu.Size() < before {
		s.throttle.control.Narrowed(s.now, s.ledger.Next())
	}
	s.followSize()
}

// endIfBlocked ends the session if the path drops packets that cannot be made smaller.
func (s *Session) endIfBlocked() {
	size := s.mtu.Blocked()
	if size == 0 || !s.exchanging() {
		return
	}
	farewell := wire.Farewell{Cause: wire.CausePathMTU}
	need := wire.MinDatagram
	if !s.channels.Format.Resizable { // such a peer may not know the cause
		farewell = wire.Farewell{Cause: wire.CauseTimeout, Reason: "the path's MTU is too small"}
		need = s.datagram
	}
	s.Evict(s.now, farewell, fmt.Errorf("%w: it drops datagrams of %d bytes, and must carry %d", mtu.ErrTooSmall, size, need))
}
