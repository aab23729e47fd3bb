package referee

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"
)

// Config sets up a Referee. The zero value flags users, and needs a Store to ban
// them. Referees that share a store should have the same Threshold, HalfLife,
// WaveEvery and BanFor.
type Config struct {
	// Store keeps evidence and bans, and shares them between servers.
	// Nil keeps evidence in memory, and makes Wave and WaveEvery errors.
	Store Store

	// Threshold is the evidence at which a user is flagged. A built-in signal
	// weighs 1, at most once a second. Zero means 30.
	Threshold float64

	// HalfLife is how long evidence takes to lose half of its weight. That of a
	// flagged user loses none. Zero means a day.
	HalfLife time.Duration

	// WaveEvery has [Referee.Sync] land a wave at each multiple of this time, the
	// same on every server: at midnight UTC, if it is 24 hours.
	// Zero means that only Wave bans anyone.
	WaveEvery time.Duration

	// BanFor is how long a ban lasts. Zero means until a pardon.
	BanFor time.Duration

	// Code is the code with which [Referee.Admit] refuses a banned user.
	Code uint32

	// OnBan hears of each ban that lands after New, here or on another server, so
	// that the game can close that user's connections. Sync, Wave and Pardon call
	// it just before they return. It may be nil.
	OnBan func(Case)

	// Logger hears of records that are lost or cannot be read. Nil means slog.Default.
	Logger *slog.Logger
}

var errNoStore = errors.New("with no Store, bans would end with the process; set Config.Store to a natsstore, or to a MemoryStore if that is what you want")

func (c Config) resolve() (Config, error) {
	switch {
	case !isWeight(c.Threshold):
		return c, fmt.Errorf("its Threshold is %v, not from 0 to %g", c.Threshold, maxWeight)
	case c.HalfLife < 0:
		return c, fmt.Errorf("its HalfLife is negative: %v", c.HalfLife)
	case c.WaveEvery < 0:
		return c, fmt.Errorf("its WaveEvery is negative: %v", c.WaveEvery)
	case c.BanFor < 0:
		return c, fmt.Errorf("its BanFor is negative: %v", c.BanFor)
	case c.WaveEvery > 0 && c.Store == nil:
		return c, fmt.Errorf("it has WaveEvery, but %w", errNoStore)
	}
	c.Threshold = cmp.Or(c.Threshold, 30)
	c.HalfLife = cmp.Or(c.HalfLife, 24*time.Hour)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return c, nil
}

// maxWeight keeps any sum of weights finite.
const maxWeight = 1e12

func isWeight(w float64) bool { return !math.IsNaN(w) && w >= 0 && w <= maxWeight }
