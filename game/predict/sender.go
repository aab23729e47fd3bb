package predict

import (
	"fmt"
	"time"
)

// A Sender numbers a client's inputs, from 1, and repeats each until the server
// has it. It lasts as long as the connection, from room to room.
//
// A Sender is for one goroutine at a time. It copies what it is given.
type Sender struct {
	cfg      Config
	inputs   []heldInput // by number
	made     uint64
	sent     uint64
	received uint64
	applied  uint64
	pacer    pacer
	ready    bool
	epoch    time.Time     // of the first Due
	clock    time.Duration // from epoch to the latest Due
}

type heldInput struct {
	data []byte
	made time.Duration // by the Sender's clock
}

// NewSender returns a Sender for a server whose ticks are a period apart.
func NewSender(cfg Config, period time.Duration) (*Sender, error) {
	cfg, err := cfg.resolve()
	if err != nil {
		return nil, err
	}
	s := &Sender{cfg: cfg, inputs: make([]heldInput, cfg.Window), pacer: pacer{batch: 1}}
	if err := s.SetPeriod(period); err != nil {
		return nil, err
	}
	return s, nil
}

// SetPeriod says that the server's ticks are now a new period apart.
func (s *Sender) SetPeriod(period time.Duration) error {
	if period < time.Microsecond || period > time.Minute {
		return fmt.Errorf("predict: a tick period of %v is outside %v..%v", period, time.Microsecond, time.Minute)
	}
	s.pacer.period = period
	return nil
}

// Due returns how many inputs to Add now. Call it once a frame: it is also
// the clock by which the server is told each input's age.
//
// They come one a period, and up to 10% sooner or later to keep the server's
// Buffer just short of running dry. After a stall they come at an eighth of
// the rate until its queue is gone. None is due while the window is full.
func (s *Sender) Due(now time.Time) int {
	if s.pacer.period == 0 {
		panic("predict: a Sender must come from NewSender")
	}
	if !s.pacer.started {
		s.epoch = now
	}
	s.clock = max(s.clock, now.Sub(s.epoch))
	count, ticked := s.pacer.due(now, s.made, s.cfg.Window-s.Pending())
	s.ready = s.ready || ticked
	return count
}

// Fraction returns how far now is from the last input that was due to the
// next, from 0 to 1, for drawing between the last two predicted states.
func (s *Sender) Fraction(now time.Time) float64 {
	if !s.pacer.started || s.Pending() == s.cfg.Window {
		return 1
	}
	return min(max(1-float64(s.pacer.next.Sub(now))/float64(s.pacer.gap), 0), 1)
}

// Add takes the input for one tick, and returns its number. It fails with
// ErrTooLarge or, if the input was not Due, perhaps with ErrWindowFull.
func (s *Sender) Add(input []byte) (number uint64, err error) {
	if err := s.cfg.checkInput(input); err != nil {
		return 0, err
	}
	if s.Pending() == s.cfg.Window {
		return 0, ErrWindowFull
	}
	s.made, s.ready = s.made+1, true
	held := s.input(s.made)
	held.data = append(held.data[:0], input...)
	held.made = s.clock
	return s.made, nil
}

func (s *Sender) input(number uint64) *heldInput {
	return &s.inputs[number%uint64(len(s.inputs))]
}

// Ready reports whether to send a message: since the last Append, an input has
// been added, or Due has seen a tick go by with the window full.
func (s *Sender) Ready() bool {
	return s.ready
}

// Append appends to dst a message of every input that the server is not known
// to have, which is about a round trip's worth: small inputs matter. To send
// fewer packets, call it less often than the Sender is Ready.
func (s *Sender) Append(dst []byte) []byte {
	s.ready = false
	if s.made > s.sent {
		s.pacer.batch = int(s.made - s.sent)
		s.sent = s.made
	}
	return s.appendBatch(dst)
}

// Ack takes the server's word. Acks may be lost, repeated and reordered. One
// for an input that was never made is ErrMalformed, and changes nothing.
func (s *Sender) Ack(a Ack) error {
	if err := a.check(); err != nil {
		return err
	}
	received := a.Applied + uint64(a.Queued)
	if received > s.made {
		return fmt.Errorf("%w: it acknowledges input %d, and the last made is %d", ErrMalformed, received, s.made)
	}
	s.received = max(s.received, received)
	if a.Applied >= s.applied {
		s.applied = a.Applied
		s.pacer.hear(a)
	}
	return nil
}

// Pending returns how many inputs the server is not known to have applied
// or dropped.
func (s *Sender) Pending() int {
	return int(s.made - s.applied)
}
