package predict

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/bitstream"
)

const (
	maxNumber = 1<<48 - 1
	maxWait   = time.Minute
)

// An Ack is the server's word on a client's inputs. It belongs in the same
// message as the state that those inputs led to.
type Ack struct {
	// Applied is the number of the last input handed to the game or dropped
	// for its age, or 0.
	Applied uint64

	// Queued is how many more have been received, and wait their turn.
	Queued int

	// Wait is the shortest time that any of the last eight applied inputs
	// spent in the Buffer. It travels in whole microseconds.
	Wait time.Duration
}

// Write writes the Ack, typically in 5 to 7 bytes.
func (a Ack) Write(w *bitstream.Writer) {
	if err := a.check(); err != nil {
		w.Fail(err)
		return
	}
	w.WriteUvarint(a.Applied)
	w.WriteUvarint(uint64(a.Queued))
	w.WriteUvarint(uint64(a.Wait.Microseconds()))
}

// Read reads what Write wrote. After an error, which r keeps, the Ack is zero.
func (a *Ack) Read(r *bitstream.Reader) {
	// Anything out of range stays so, without overflowing.
	*a = Ack{
		Applied: r.ReadUvarint(),
		Queued:  int(min(r.ReadUvarint(), maxWindow+1)),
		Wait:    time.Duration(min(r.ReadUvarint(), uint64(maxWait/time.Microsecond)+1)) * time.Microsecond,
	}
	if err := a.check(); err != nil {
		r.Fail(err)
	}
	if r.Err() != nil {
		*a = Ack{}
	}
}

func (a Ack) check() error {
	if a.Applied > maxNumber || a.Queued < 0 || a.Queued > maxWindow || a.Wait < 0 || a.Wait > maxWait {
		return fmt.Errorf("%w: an ack holds a number below 2^48, 0 to %d queued inputs and a wait of 0s to %v", ErrMalformed, maxWindow, maxWait)
	}
	return nil
}
