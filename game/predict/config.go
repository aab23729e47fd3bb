package predict

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Errors that callers can test for with errors.Is.
var (
	// ErrMalformed means that a message breaks the format, or acknowledges an
	// input that was never made.
	ErrMalformed = errors.New("predict: malformed message")
	// ErrTooLarge means that an input exceeds MaxInput.
	ErrTooLarge = errors.New("predict: the input is too large")
	// ErrWindowFull means that Window inputs wait for the server to apply
	// them. The input was not taken, and must not be predicted.
	ErrWindowFull = errors.New("predict: too many inputs are unacknowledged")
)

const (
	maxWindow = 1024
	maxInput  = 4096
)

// Config bounds a client's inputs. The zero value works. Both sides must give
// the same.
type Config struct {
	// Window is how many inputs a client may be ahead of the server's word on
	// them, at most 1,024. It must cover a round trip, and is how far a player
	// gets into a stall before stopping. Zero means 64.
	Window int

	// MaxInput is the size of the largest input, at most 4,096 bytes.
	// Zero means 256.
	MaxInput int

	// MaxAge is how late an input may be, on top of the link's usual delay,
	// before the server drops it. It is never less than four ticks. Only the
	// server uses it. Zero means half a second.
	MaxAge time.Duration
}

func (c Config) resolve() (Config, error) {
	switch {
	case c.Window < 0 || c.Window > maxWindow:
		return c, fmt.Errorf("predict: a Window of %d is outside 0..%d", c.Window, maxWindow)
	case c.MaxInput < 0 || c.MaxInput > maxInput:
		return c, fmt.Errorf("predict: a MaxInput of %d is outside 0..%d", c.MaxInput, maxInput)
	case c.MaxAge < 0:
		return c, fmt.Errorf("predict: a MaxAge of %v is negative", c.MaxAge)
	}
	return Config{
		Window:   cmp.Or(c.Window, 64),
		MaxInput: cmp.Or(c.MaxInput, 256),
		MaxAge:   cmp.Or(c.MaxAge, 500*time.Millisecond),
	}, nil
}

func (c Config) checkInput(input []byte) error {
	if len(input) > c.MaxInput {
		return fmt.Errorf("%w: %d bytes exceed the MaxInput of %d", ErrTooLarge, len(input), c.MaxInput)
	}
	return nil
}
