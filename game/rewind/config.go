package rewind

import (
	"cmp"
	"fmt"
	"time"
)

// Config bounds a History, and how far back a client may reach into it.
// The zero value works.
type Config struct {
	// MaxRewind caps the age of what a shot is judged against, whatever the
	// shooter's latency. It is how long a player who has reached cover can
	// still be hit. Zero means one second.
	MaxRewind time.Duration

	// Slack is how much older than two of the shooter's round trips the moment
	// that it was showing may be. The second trip is for a shot that had to be
	// sent again. Slack must cover the client's interpolation delay, and the
	// shot's wait for a tick. Zero means 400 ms.
	Slack time.Duration

	// Ticks is how many ticks are kept, at most 4,096. They should cover
	// MaxRewind. Zero means 128.
	Ticks int

	// MaxEntities is the most entities in one tick. Zero means 4,096.
	MaxEntities int
}

const maxTicks = 4096

func (c Config) resolve() (Config, error) {
	switch {
	case c.MaxRewind < 0 || c.Slack < 0 || c.MaxEntities < 0:
		return c, fmt.Errorf("rewind: none of MaxRewind (%v), Slack (%v) and MaxEntities (%d) may be negative", c.MaxRewind, c.Slack, c.MaxEntities)
	case c.Ticks < 0 || c.Ticks > maxTicks:
		return c, fmt.Errorf("rewind: a Ticks of %d is outside 0..%d", c.Ticks, maxTicks)
	}
	return Config{
		MaxRewind:   cmp.Or(c.MaxRewind, time.Second),
		Slack:       cmp.Or(c.Slack, 400*time.Millisecond),
		Ticks:       cmp.Or(c.Ticks, 128),
		MaxEntities: cmp.Or(c.MaxEntities, 4096),
	}, nil
}

// reach returns the greatest age allowed to a client with this round trip.
func (c Config) reach(rtt time.Duration) time.Duration {
	if rtt = max(rtt, 0); rtt < (c.MaxRewind-c.Slack)/2 {
		return 2*rtt + c.Slack
	}
	return c.MaxRewind
}
