package room

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A Game is what runs in a room. Its methods are called from the room's
// goroutine. If it is also an io.Closer, Close is called last, unless it has panicked.
type Game interface {
	// Join comes before any of a player's events, and after the last room's
	// Leave has returned, so a player's state can change hands without a lock.
	Join(c *reliable.Conn)

	// Leave follows each Join. The reason is why the connection ended, or nil
	// if the player lives on elsewhere. After a [Holder]'s Back, it has the newer connection.
	Leave(c *reliable.Conn, reason error)

	// Handle gets each of a player's events but Joined, just before a tick.
	Handle(ev reliable.Event)

	// Tick advances the game by one step. What it sends is flushed when it returns.
	Tick(t Tick)
}

// A Tick is one step of a room.
type Tick struct {
	Number uint64        // from 1, with none skipped
	Due    time.Time     // when it was to begin, on the endpoint's clock
	Period time.Duration // from Due to the next tick; above Config.Period while time is dilated
}

// Config sets up a room.
type Config struct {
	// Name is for logs and for [Status]. It need not be unique.
	Name string

	// New makes the room's game. It is required. It runs on the room's own
	// goroutine, so it may load a level while players' events wait.
	New func(r *Room) Game

	// Period is the time from one tick to the next, from 1 ms to a minute.
	// Zero means 50 ms.
	Period time.Duration

	// MaxDilation is how many times Period a tick may be stretched to, from 1
	// to 100. Beyond that, ticks run back to back. Zero means 10.
	MaxDilation float64

	// Capacity bounds the players, counting those on their way in. Zero means no bound.
	Capacity int

	// Allow makes a room private: Add refuses anyone for whom it returns false.
	// It runs on the goroutine that calls Add. Nil allows everyone.
	Allow func(c *reliable.Conn) bool

	// Hold is how long a player whose connection is lost keeps its seat, if the
	// game is a [Holder]. The seat counts against Capacity, and keeps the room
	// open. Zero means that the player leaves at once.
	Hold time.Duration

	// CloseAfter closes the room once it has been empty this long, as suits a
	// private instance. Zero means never.
	CloseAfter time.Duration
}

func (cfg Config) withDefaults() (Config, error) {
	cfg.Period = cmp.Or(cfg.Period, 50*time.Millisecond)
	cfg.MaxDilation = cmp.Or(cfg.MaxDilation, 10)
	switch {
	case cfg.New == nil:
		return cfg, errors.New("room: Config.New is nil; it must make the room's game")
	case cfg.Period < time.Millisecond || cfg.Period > time.Minute:
		return cfg, fmt.Errorf("room: Period %v is not from 1ms to a minute", cfg.Period)
	case !(cfg.MaxDilation >= 1 && cfg.MaxDilation <= 100):
		return cfg, fmt.Errorf("room: MaxDilation %v is not from 1 to 100", cfg.MaxDilation)
	case cfg.Capacity < 0 || cfg.CloseAfter < 0 || cfg.Hold < 0:
		return cfg, fmt.Errorf("room: Capacity %d, Hold %v and CloseAfter %v may not be negative", cfg.Capacity, cfg.Hold, cfg.CloseAfter)
	}
	return cfg, nil
}
