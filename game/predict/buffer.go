package predict

import (
	"fmt"
	"slices"
	"time"
)

const (
	// waitSamples is how many inputs an Ack's Wait covers, so that acks may be
	// rarer than ticks.
	waitSamples = 8

	// minAgeTicks keeps MaxAge from dropping inputs that only wait their turn,
	// where ticks are long.
	minAgeTicks = 4
)

// A Buffer holds one client's inputs on the server until their ticks come.
// It gives out one input a tick however many arrive, so sending more gains a
// client nothing but delay. It drops inputs that are older than MaxAge, and
// holds at most Window inputs of MaxInput bytes.
//
// Keep it for as long as the client keeps its Sender, from room to room. A new
// Buffer takes up the numbering wherever that has got to, but the inputs that
// were on their way may then be applied twice, or not at all.
//
// A Buffer is for one goroutine at a time. It copies what it is given.
type Buffer struct {
	cfg      Config
	applied  uint64
	received uint64
	skipped  uint64 // numbers up to this went to another Buffer
	refused  uint64 // numbers up to this are no longer counted as excess
	queue    inputQueue
	arrivals []time.Duration // of the last Window inputs, by number
	clock    clock
	transit  transit
	ticks    tickMeter
	stats    Stats
	waits    [waitSamples]time.Duration
}

// Stats are a Buffer's totals.
type Stats struct {
	// Applied counts the inputs that Next has returned.
	Applied uint64

	// Dropped counts the inputs that were older than MaxAge when their turn
	// came. It tells of an outage, not of a cheat.
	Dropped uint64

	// Starved counts the ticks since the first input that had none. It tells
	// of a bad link, not of a cheat.
	Starved uint64

	// Excess counts the inputs that were refused for being more than Window
	// ahead, each once. A Sender never gets so far ahead of its Buffer,
	// whatever the link does.
	Excess uint64
}

// NewBuffer returns an empty Buffer.
func NewBuffer(cfg Config) (*Buffer, error) {
	cfg, err := cfg.resolve()
	if err != nil {
		return nil, err
	}
	return &Buffer{cfg: cfg, arrivals: make([]time.Duration, cfg.Window)}, nil
}

// Receive takes a message of [Sender.Append], which reached the socket at
// arrived. After an error the Buffer is as it was.
func (b *Buffer) Receive(message []byte, arrived time.Time) error {
	in := openBatch(message)
	if err := b.check(in); err != nil {
		return err
	}
	at := b.clock.read(arrived)
	delay := b.delay(in, at)
	// A gap means that another Buffer acknowledged what is missing.
	if in.number > b.received && b.applied == b.received {
		if b.received == 0 {
			// That Buffer's last acks may yet let the Sender a window further.
			b.refused = in.number + 2*uint64(b.cfg.Window)
		}
		b.applied = in.number
		b.received = in.number
		b.skipped = in.number
	}
	for in.next() {
		switch {
		case in.number > b.applied+uint64(b.cfg.Window):
			if in.number > b.refused {
				b.refused = in.number
				b.stats.Excess++
			}
		case in.number == b.received+1:
			b.received++
			*b.arrival(b.received) = at
			b.queue.push(in.input, delay+in.age)
		}
	}
	return nil
}

// delay returns how much longer than usual a message was on its way.
func (b *Buffer) delay(in batch, arrived time.Duration) time.Duration {
	if !in.timed {
		return 0
	}
	// A message that begins after an input left after that input had arrived.
	longest := maxTime * timeUnit
	if in.number > b.skipped && in.number <= b.received && b.received-in.number < uint64(b.cfg.Window) {
		longest = min(longest, arrived-*b.arrival(in.number))
	}
	return b.transit.delay(in.clock, arrived, longest)
}

func (b *Buffer) check(in batch) error {
	for count := 1; in.next(); count++ {
		if count > maxWindow {
			return fmt.Errorf("%w: it has more than %d inputs", ErrMalformed, maxWindow)
		}
		if err := b.cfg.checkInput(in.input); err != nil {
			return err
		}
	}
	return in.err
}

// Next returns the input for this tick, which is valid until Next is called
// again. Call it once a tick, with the time at which the tick began.
//
// If the input is late, ok is false, and it will be returned on a later tick.
// Leave the player as it is meanwhile, and the client's prediction stays right.
//
// Inputs older than MaxAge are passed over, and the client's Predictor takes
// them back. Time a cooldown in steps, therefore, and not by inputs' numbers.
func (b *Buffer) Next(now time.Time) (input []byte, ok bool) {
	at := b.clock.read(now)
	maxAge := max(b.cfg.MaxAge, minAgeTicks*b.ticks.period(at))
	b.queue.compact()
	for b.applied < b.received {
		b.applied++
		input, late := b.queue.pop()
		wait := at - *b.arrival(b.applied)
		if wait > maxAge-late {
			b.stats.Dropped++
			continue
		}
		b.waits[b.stats.Applied%waitSamples] = min(max(wait, 0), maxWait)
		b.stats.Applied++
		return input, true
	}
	if b.stats.Applied > 0 {
		b.stats.Starved++
	}
	return nil, false
}

// Ack returns what to tell the client, with the player's state after this
// tick. Its Applied is the number of the input that Next last returned or
// dropped.
func (b *Buffer) Ack() Ack {
	return Ack{Applied: b.applied, Queued: int(b.received - b.applied), Wait: slices.Min(b.waits[:])}
}

// Stats returns the Buffer's totals.
func (b *Buffer) Stats() Stats {
	return b.stats
}

func (b *Buffer) arrival(number uint64) *time.Duration {
	return &b.arrivals[number%uint64(len(b.arrivals))]
}
