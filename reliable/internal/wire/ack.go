package wire

import "time"

// Limits of an ack.
const (
	MaxRuns      = 48
	MaxRunLength = 63
)

// An Ack tells a sender what became of its packets, newest first.
type Ack struct {
	Largest uint64 // once parsed, only the low bytes: see Expand
	Wide    bool   // as the packet numbered Largest was
	Hold    Hold
	Runs    []byte // each is a Run; the last, and no other, is of kind RunFinal

	Stamped bool      // a timestamp frame follows
	SentAt  Timestamp // when the ack left
}

// A Run describes up to MaxRunLength consecutive packets that shared a fate.
type Run byte

// The kinds of run.
const (
	RunFinal     Run = 0 << 6 // arrived; the ack ends here
	RunArrived   Run = 1 << 6
	RunMissing   Run = 2 << 6
	RunDiscarded Run = 3 << 6 // arrived, but a message in each was thrown away
)

// Kind returns the fate of the run's packets.
func (r Run) Kind() Run { return r &^ MaxRunLength }

// Len returns the number of packets in the run.
func (r Run) Len() uint64 { return uint64(r & MaxRunLength) }

// A Hold is how long the newest packet waited for its ack, in one byte.
type Hold uint8

const (
	fineHold    = 250 * time.Microsecond // the unit of the first 128 values
	coarseHold  = time.Millisecond       // the unit of the rest
	fineHolds   = 128
	unknownHold = 255
)

// NewHold rounds d down, so that a round trip never seems shorter than it was.
func NewHold(d time.Duration) Hold {
	if d < fineHolds*fineHold {
		return Hold(max(d, 0) / fineHold)
	}
	return Hold(min(fineHolds+(d-fineHolds*fineHold)/coarseHold, unknownHold))
}

// Duration returns the hold, or false if it was too long to express.
func (h Hold) Duration() (time.Duration, bool) {
	if h < fineHolds {
		return time.Duration(h) * fineHold, true
	}
	return fineHolds*fineHold + time.Duration(h-fineHolds)*coarseHold, h != unknownHold
}

// Append appends the ack to b.
func (a *Ack) Append(b []byte) []byte {
	b = appendNumber(b, a.Largest, a.Wide)
	b = append(append(b, byte(a.Hold)), a.Runs...)
	if a.Stamped {
		b = appendFixed(append(b, frameTimestamp), uint64(a.SentAt), timestampSize)
	}
	return b
}

// resize gives the ack n runs, by adding empty ones or by leaving out the oldest.
// It overwrites the runs, and must not shorten them to one.
func (a *Ack) resize(n int) {
	last := len(a.Runs) - 1
	if n == len(a.Runs) {
		return
	}
	a.Runs[last] |= byte(RunArrived)
	for len(a.Runs) < n {
		a.Runs = append(a.Runs, byte(RunArrived))
	}
	a.Runs = append(a.Runs[:n-1], byte(RunFinal))
}

// Parse reads the ack at the front of payload and returns the frames after it.
func (a *Ack) Parse(payload []byte, wide bool) (frames []byte, err error) {
	size := numberSize(wide)
	if len(payload) <= size {
		return nil, ErrMalformed
	}
	a.Wide = wide
	a.Largest = readNumber(payload, wide)
	a.Hold = Hold(payload[size])
	rest := payload[size+1:]
	for i, b := range rest[:min(len(rest), MaxRuns)] {
		run := Run(b)
		if i == 0 && (run.Len() == 0 || run.Kind() == RunMissing) {
			break // the largest packet arrived, by definition
		}
		if run.Kind() == RunFinal {
			a.Runs = rest[: i+1 : i+1]
			return rest[i+1:], nil
		}
	}
	return nil, ErrMalformed
}

// Expand returns the full number of a parsed ack's largest packet, given that
// of the ack before it. A later ack never names an earlier packet, and a
// narrow packet is never far past the last ack, so this cannot be mistaken.
func (a *Ack) Expand(previous uint64) uint64 {
	return previous + (a.Largest-previous)&(1<<(8*numberSize(a.Wide))-1)
}
