package wire

import "time"

const (
	// frameTimestamp may stand only straight after an ack, and is handled with it.
	frameTimestamp = 0x07

	timestampSize = 2
	timestampUnit = 250 * time.Microsecond
)

// A Timestamp is a reading of its sender's clock. It starts anywhere, and wraps
// every 16 seconds.
type Timestamp uint16

// NewTimestamp returns the reading of a clock that has run for d.
func NewTimestamp(d time.Duration) Timestamp { return Timestamp(d / timestampUnit) }

// Sub returns how long after u t is, if they are within 8 seconds of each other.
func (t Timestamp) Sub(u Timestamp) time.Duration { return time.Duration(int16(t-u)) * timestampUnit }

// ParseTimestamp reads the timestamp, if there is one, at the front of the
// frames that Parse returned. It returns the frames after it.
func (a *Ack) ParseTimestamp(frames []byte) (rest []byte, err error) {
	a.Stamped = len(frames) > 0 && frames[0] == frameTimestamp
	if !a.Stamped {
		return frames, nil
	}
	c := cursor{rest: frames[1:]}
	a.SentAt = Timestamp(c.fixed(timestampSize))
	if c.bad {
		return nil, ErrMalformed
	}
	return c.rest, nil
}
