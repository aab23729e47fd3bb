package channel

import "github.com/gamewire/gamewire/reliable/internal/wire"

// A tally counts messages against a receive window. Both sides keep running
// totals, so a credit frame can be lost, repeated or late without harm.
type tally struct{ messages, bytes uint64 }

func (t *tally) add(cost int) {
	t.messages++
	t.bytes += uint64(cost)
}

// fits reports whether a window holds one more message of the given cost
// beside all those that t counts and released does not.
func (t tally) fits(cost int, released tally, window *wire.Limits) bool {
	return t.messages-released.messages < uint64(window.WindowMessages) &&
		t.bytes-released.bytes+uint64(cost) <= uint64(window.Window)
}

// room returns what a window has free. t must not exceed it.
func (t tally) room(released tally, window *wire.Limits) tally {
	return tally{
		messages: uint64(window.WindowMessages) - (t.messages - released.messages),
		bytes:    uint64(window.Window) - (t.bytes - released.bytes),
	}
}

// cost returns what a message counts against the window.
//
// A ReliableLatest receiver never sees the messages that are skipped, yet must
// return their credit. Only unfragmented ones are skipped unseen, so on such a
// channel those all cost the same.
func (p *port) cost(size int, window *wire.Limits) int {
	if p.mode == wire.ReliableLatest {
		return max(size, min(p.Format.MaxWhole, window.MaxMessage))
	}
	return size
}

// CreditDue reports whether the game has taken enough to be worth telling the
// sender. It is always so before a largest message would have to wait for it.
func (r *ReliableReceiver) CreditDue() bool {
	w := &r.config.Receive
	return r.creditLost ||
		r.released.messages-r.announced.messages > uint64(w.WindowMessages)/4 ||
		r.released.bytes-r.announced.bytes > min(uint64(w.Window)/4, uint64(w.Window-w.MaxMessage))
}

// WriteCredit adds a credit frame, if it fits.
func (r *ReliableReceiver) WriteCredit(p *Packet) {
	if p.Credit(int(r.index), r.released.messages, r.released.bytes) {
		r.announced, r.creditLost = r.released, false
		p.refer(r.index, wire.FrameCredit, 0, span{})
	}
}

// CreditLost learns that a credit frame may not have arrived.
func (r *ReliableReceiver) CreditLost() { r.creditLost = true }

// Credit takes in a credit frame.
func (s *ReliableSender) Credit(f *wire.Frame) error {
	if f.Messages > s.started.messages || f.Bytes > s.started.bytes {
		return ErrViolation
	}
	s.credited = tally{max(s.credited.messages, f.Messages), max(s.credited.bytes, f.Bytes)}
	return nil
}
