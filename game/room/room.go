package room

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// Errors from Add, Open and Do. They come wrapped, so test for them with errors.Is.
var (
	ErrFull    = errors.New("room: there are too few seats")
	ErrPrivate = errors.New("room: it is private, and the player is not allowed in")
	ErrClosed  = errors.New("room: it has closed")
	ErrBusy    = errors.New("room: 1,024 functions already wait for its next tick")
)

const maxTasks = 1024

// A Room is some players, a [Game] and the loop that ticks it.
// Its methods are safe from any goroutine.
type Room struct {
	host    *Host
	id      uint64
	label   string
	cfg     Config
	group   *reliable.Group
	tasks   chan func()
	closing chan struct{}
	done    chan struct{}

	away      waitlist
	departing atomic.Bool // whether a player has been given a seat elsewhere

	// Guarded by the host's lock.
	holders []*player // of seats: those who are here or on their way
	closed  bool
	err     error

	statusMu sync.Mutex
	status   Status

	// The room's goroutine's own.
	game       Game
	holder     Holder // the game, if it holds seats
	broken     bool
	members    []*player // between Join and Leave, in the order that they came
	clock      clock
	emptySince time.Time
	notice     []byte
}

func newRoom(h *Host, id uint64, cfg Config) *Room {
	return &Room{
		host: h, id: id, label: fmt.Sprintf("room %d (%s)", id, cfg.Name), cfg: cfg, group: h.e.NewGroup(),
		tasks: make(chan func(), maxTasks), closing: make(chan struct{}), done: make(chan struct{}),
		status: Status{Name: cfg.Name, Capacity: cfg.Capacity, Period: cfg.Period},
	}
}

// ID returns a number that no other room of the host has had. The first is 1.
func (r *Room) ID() uint64 { return r.id }

// Endpoint returns the host's endpoint.
func (r *Room) Endpoint() *reliable.Endpoint { return r.host.e }

// Group returns the room's connections, for a broadcast. It includes those
// whose Join is about to come. Do not poll it, or move connections in or out.
func (r *Room) Group() *reliable.Group { return r.group }

// Do has the room's goroutine call f before its next tick, which is the way
// for other goroutines to reach its game. Unless the game panics first, f is
// called if and only if Do returns nil. It fails with ErrClosed or ErrBusy.
func (r *Room) Do(f func()) error {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	if r.closed {
		return fmt.Errorf("%s: %w", r.label, ErrClosed)
	}
	select {
	case r.tasks <- f:
		return nil
	default:
		return fmt.Errorf("%s: %w", r.label, ErrBusy)
	}
}

// Close closes the room, and returns at once. Players who have a seat elsewhere
// go there, and HostConfig.Place is asked about the rest.
func (r *Room) Close() {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	r.close(nil)
}

// close needs the host's lock.
func (r *Room) close(err error) {
	if r.err == nil {
		r.err = err
	}
	if !r.closed {
		r.closed = true
		close(r.closing)
	}
}

// Done returns a channel that is closed once the room has closed, its players
// have left and its game will be called no more.
func (r *Room) Done() <-chan struct{} { return r.done }

// Err returns a [*PanicError] if the game has panicked, and otherwise nil.
func (r *Room) Err() error {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	return r.err
}

// Status is how a room is doing.
type Status struct {
	Name     string
	Players  int // here, on their way or away
	Away     int // those of Players whose seats are held for them
	Capacity int

	Ticks uint64
	// Late counts the ticks that ended more than Config.Period after they were
	// due, and those that ran while time was dilated.
	Late   uint64
	Period time.Duration // of the latest tick
	Load   float64       // the share of Config.Period that recent ticks needed, waits for a core included
}

// Status returns the room's figures.
func (r *Room) Status() Status {
	r.statusMu.Lock()
	s := r.status
	r.statusMu.Unlock()
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	s.Players = len(r.holders)
	for _, p := range r.holders {
		if p.away != nil {
			s.Away++
		}
	}
	return s
}
