package scene

import (
	"cmp"
	"fmt"
	"log/slog"
	"time"

	"github.com/gamewire/gamewire/game/interest"
	"github.com/gamewire/gamewire/reliable"
)

// Config sets up a scene. The zero value works. Clients are told what they need of it.
type Config struct {
	// Name is for logs, and is what [Client.Room] returns. It has at most 255 bytes.
	Name string

	// Period is the time from one tick to the next. Zero means 50 ms.
	Period time.Duration

	// Interval is the number of ticks from one snapshot to the next, at most 64. Zero means 1.
	Interval int

	// Capacity bounds the seats, held ones and spectators' included. Zero means no bound.
	Capacity int

	// Hold is how long a seat waits for a player whose connection is lost.
	// Zero means 30 s, and a negative time means not at all.
	Hold time.Duration

	// CloseAfter closes the scene once it has been empty this long. Zero means never.
	CloseAfter time.Duration

	// Interest says what a seat sees from the entity that it controls, such as
	// interest.Distance(100, 10). It also sees what it owns, what has no position,
	// and the parents of all that it sees. The zero Rule shows everything.
	Interest interest.Rule

	// Index chooses how Interest finds entities. It affects only speed.
	Index interest.Config

	// MaxEntities is the most entities in one seat's view. Zero means 16,384.
	MaxEntities int

	// MaxRewind caps how far back a shot is judged. Zero means one second.
	MaxRewind time.Duration

	// Plain and Chain are as in replicate.Config.
	Plain, Chain bool

	// Demo records each match to a file, if its Dir is set.
	Demo DemoConfig

	// Logger hears of the game's mistakes, such as a field outside its range, and of
	// messages that were dropped. Nil means slog.Default.
	Logger *slog.Logger

	// Transport is for [Serve] alone, and is as in [ServerConfig]. A room of a larger server refuses it.
	Transport reliable.Config

	// Web is for [Serve] alone too, and is as in [ServerConfig].
	Web Web
}

const (
	maxInterval    = 64
	maxNameBytes   = 255
	maxRewindTicks = 4096
)

func (cfg Config) withDefaults() (Config, error) {
	cfg.Period = cmp.Or(cfg.Period, 50*time.Millisecond)
	cfg.Interval = cmp.Or(cfg.Interval, 1)
	cfg.Hold = max(cmp.Or(cfg.Hold, 30*time.Second), 0)
	cfg.MaxEntities = cmp.Or(cfg.MaxEntities, 16_384)
	cfg.MaxRewind = cmp.Or(cfg.MaxRewind, time.Second)
	cfg.Demo.MaxQueue = cmp.Or(cfg.Demo.MaxQueue, defaultDemoQueue)
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	switch {
	case len(cfg.Name) > maxNameBytes:
		return cfg, fmt.Errorf("scene: a Name of %d bytes exceeds %d", len(cfg.Name), maxNameBytes)
	case cfg.Period < time.Millisecond || cfg.Period > time.Minute:
		return cfg, fmt.Errorf("scene: Period %v is not from 1ms to a minute", cfg.Period)
	case cfg.Interval < 1 || cfg.Interval > maxInterval:
		return cfg, fmt.Errorf("scene: Interval %d is not from 1 to %d", cfg.Interval, maxInterval)
	case cfg.MaxRewind < 0 || cfg.rewindTicks() > maxRewindTicks:
		return cfg, fmt.Errorf("scene: MaxRewind %v is not from 0 to %d ticks", cfg.MaxRewind, maxRewindTicks-2)
	}
	return cfg, nil
}

// rewindTicks covers MaxRewind, and a tick on each side of it.
func (cfg Config) rewindTicks() int { return int(cfg.MaxRewind/cfg.Period) + 2 }
