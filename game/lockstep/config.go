package lockstep

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// ViaRelay takes the place of a player's number in [Config.Send] and
// [Session.Receive], when [Config.Relayed] is set.
const ViaRelay = -1

const (
	maxPlayers   = 64
	maxTurnBytes = 64 << 10
	maxLead      = 128 // of Delay, and of Rollback
)

// Errors may come wrapped with details, so test for them with [errors.Is].
var (
	// ErrTurnFull means that a command may be offered again in the next turn.
	ErrTurnFull = errors.New("lockstep: this turn has no room for the command")
	// ErrTooLarge means that a command would not fit even an empty turn.
	ErrTooLarge = errors.New("lockstep: the command is too large")
	// ErrMismatch means that a player's version or settings are not ours.
	ErrMismatch = errors.New("lockstep: settings differ")
	// ErrViolation means that a player sent what no session would.
	ErrViolation = errors.New("lockstep: protocol violation")
	// ErrDropped means that the other players have gone on without us, or that
	// we have lost so many at once that they may have.
	ErrDropped = errors.New("lockstep: dropped by the other players")
	// ErrLeft means that [Session.Leave] was called.
	ErrLeft = errors.New("lockstep: we have left the match")
)

// Config sets up a [Session]. Players and Send are required. All players must
// agree on Players, Seed, TurnLength, Delay, Rollback and MaxTurnBytes, and
// their sessions check that they do.
type Config struct {
	// Players is the number of players, from 1 to 64.
	Players int

	// Self is this player's number, from 0 to Players-1.
	Self int

	// Send queues a message for a player, or for [ViaRelay], on a reliable and
	// ordered channel. It must copy data, and must not call the session. An error
	// drops that player or, from the relay's link, ends the session.
	Send func(to int, data []byte) error

	// Relayed sends everything through a [Relay], and not peer to peer.
	Relayed bool

	// Seed seeds [Turn.Rand], on stream 0.
	Seed uint64

	// TurnLength is the time between turns, from 1 ms to a minute. Zero means 200 ms.
	TurnLength time.Duration

	// Delay is the number of turns, at most 128, from the one in which a command
	// is submitted to the one in which it runs. Commands have Delay-1 turns to
	// cross the network. Zero means 2.
	Delay int

	// Rollback is how many turns, at most 128, may run on a guess at commands
	// that have not arrived. The game must then be a [Restorer]. Zero means none.
	Rollback int

	// GuessRepeat guesses that a late player repeats their last turn's commands,
	// which suits buttons that are held. Otherwise the guess is no commands.
	GuessRepeat bool

	// MaxTurnBytes bounds one player's commands in one turn, counting 1 to 3 bytes
	// for the length of each. The most is 65,536. Zero means 4,096.
	MaxTurnBytes int

	// DropAfter is how long a stall may last before its late players are
	// dropped. Zero means a minute, and a negative value means never.
	DropAfter time.Duration

	// Logger hears of desyncs and of players who leave. Nil means slog.Default.
	Logger *slog.Logger
}

// complete fills in defaults, and checks the result.
func (c *Config) complete() error {
	c.TurnLength = cmp.Or(c.TurnLength, 200*time.Millisecond)
	c.Delay = cmp.Or(c.Delay, 2)
	c.MaxTurnBytes = cmp.Or(c.MaxTurnBytes, 4096)
	c.DropAfter = cmp.Or(c.DropAfter, time.Minute)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return cmp.Or(
		checkRange("Players", c.Players, 1, maxPlayers),
		checkRange("Self", c.Self, 0, c.Players-1),
		checkRange("TurnLength", c.TurnLength, time.Millisecond, time.Minute),
		checkRange("Delay", c.Delay, 1, maxLead),
		checkRange("Rollback", c.Rollback, 0, maxLead),
		checkRange("MaxTurnBytes", c.MaxTurnBytes, 1, maxTurnBytes),
		checkSend(c.Send),
	)
}

func checkRange[T int | time.Duration](name string, v, lo, hi T) error {
	if v < lo || v > hi {
		return fmt.Errorf("lockstep: %s is %v, and must be from %v to %v", name, v, lo, hi)
	}
	return nil
}

func checkSend(send func(int, []byte) error) error {
	if send == nil {
		return errors.New("lockstep: Send is nil")
	}
	return nil
}
