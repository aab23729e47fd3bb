package channel

import (
	"errors"
	"fmt"
	"strconv"
)

// The reasons that a message is refused.
var (
	ErrQueueFull = errors.New("reliable: the channel's send queue is full")
	ErrTooLarge  = errors.New("reliable: message too large")
	ErrChannel   = errors.New("reliable: unusable channel")
)

// check says why a message of the given size could never be delivered.
func (s *Set) check(index, size int) error {
	switch {
	case index < 0 || index >= len(s.halves):
		return fmt.Errorf("%w: there is no channel %d; Config.Channels has 0 to %d", ErrChannel, index, len(s.halves)-1)
	case s.common > 0 && index >= int(s.common):
		return fmt.Errorf("%w: the peer has no channel %d, only 0 to %d", ErrChannel, index, s.common-1)
	case size <= int(s.halves[index].maxSend):
		return nil
	case size > s.plan.Channels[index].MaxSend:
		return fmt.Errorf("%w: message of %s bytes exceeds channel %d's MaxMessage of %s",
			ErrTooLarge, grouped(size), index, grouped(s.plan.Channels[index].MaxSend))
	}
	return fmt.Errorf("%w: message of %s bytes exceeds the %s that the peer accepts on channel %d",
		ErrTooLarge, grouped(size), grouped(int(s.halves[index].maxSend)), index)
}

func errNotReliable(index int) error {
	return fmt.Errorf("%w: channel %d is unreliable, and a shared buffer needs a reliable one", ErrChannel, index)
}

// grouped formats n with commas between thousands.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}
