package room

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// HostConfig sets up a [Host].
type HostConfig struct {
	// Place puts a player in a room, by calling Add. It is required. It is
	// asked about each new player, and again if the player's room closes.
	// Calls come one at a time.
	//
	// An error closes the connection: with the code and reason of a
	// *reliable.CloseError, or else with code 0 and "no room".
	Place func(c *reliable.Conn) error

	// OnClosed hears once of each player's end: that of its connection, or of
	// its hold. It has the latest connection, and comes after the room's Leave, on
	// any of the host's goroutines, until Run returns. It may be nil.
	OnClosed func(c *reliable.Conn, reason error)

	// OnTick hears of each tick, on its room's goroutine: how long its work
	// took, and whether it was late, as [Status] defines that. It may be nil.
	OnTick func(took time.Duration, late bool)

	// NoticeChannel is a ReliableLatest channel that the game leaves to the
	// host, which sends each [Notice] on it. Zero means that none is sent.
	NoticeChannel int

	// Logger hears of panics, and of players that could not be placed.
	// Nil means slog.Default.
	Logger *slog.Logger
}

// A Host runs the rooms of one endpoint, and polls its default group.
// Its methods are safe from any goroutine.
type Host struct {
	e       *reliable.Endpoint
	cfg     HostConfig
	parking *reliable.Group // never polled, so that a parked player's events wait
	away    waitlist        // of those who are in no room
	wake    chan struct{}   // tells Run that away has gained a player

	onTick atomic.Pointer[func(took time.Duration, late bool)]

	// mu guards where players are, in every room. It is never held while the
	// game's code runs, and a tick in which nobody moves or is away does not take it.
	mu       sync.Mutex
	players  map[*reliable.Conn]*player
	seats    map[reliable.Seat]*player // of those who have been held
	rooms    []*Room                   // that have yet to finish, oldest first; never changed in place
	lastID   uint64
	arrivals uint64 // connections so far
	mode     mode
	running  sync.WaitGroup
}

// doorPeriod is how often the holds of players who are in no room are checked.
const doorPeriod = 100 * time.Millisecond

type mode uint8

const (
	unstarted mode = iota
	stepped
	threaded
	stopped
)

// NewHost returns a host with no rooms. Nothing happens until Run or Step.
func NewHost(e *reliable.Endpoint, cfg HostConfig) (*Host, error) {
	switch {
	case cfg.Place == nil:
		return nil, errors.New("room: HostConfig.Place is nil; it must add each newcomer to a room")
	case cfg.NoticeChannel != 0 && e.Mode(cfg.NoticeChannel) != reliable.ReliableLatest:
		return nil, fmt.Errorf("room: NoticeChannel %d is not a ReliableLatest channel of the endpoint", cfg.NoticeChannel)
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	h := &Host{
		e: e, cfg: cfg, parking: e.NewGroup(), wake: make(chan struct{}, 1),
		players: map[*reliable.Conn]*player{}, seats: map[reliable.Seat]*player{},
	}
	h.SetOnTick(cfg.OnTick)
	return h, nil
}

// SetOnTick replaces [HostConfig.OnTick], for all rooms. Use it for a function that needs
// the endpoint to exist first, such as a metrics collector's ObserveTick in a scene's server.
func (h *Host) SetOnTick(f func(took time.Duration, late bool)) { h.onTick.Store(&f) }

// Open opens a room. Players can be added at once.
// It fails with ErrClosed once Run's context has ended.
func (h *Host) Open(cfg Config) (*Room, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.open(cfg)
}

func (h *Host) open(cfg Config) (*Room, error) {
	if h.mode == stopped {
		return nil, fmt.Errorf("opening %q: the host has stopped: %w", cfg.Name, ErrClosed)
	}
	h.lastID++
	r := newRoom(h, h.lastID, cfg)
	h.rooms = append(slices.Clip(h.rooms), r)
	if h.mode == threaded {
		h.running.Go(r.run)
	}
	return r, nil
}

// Rooms returns the rooms that have yet to finish closing, oldest first.
func (h *Host) Rooms() []*Room {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.rooms)
}

// Run gives each room a goroutine, and places players, until ctx ends or the
// endpoint closes. It then closes the rooms, waits for them, and returns the
// endpoint's Err. Players are left connected, for the endpoint's Shutdown.
//
// A host runs once, and not after Step.
func (h *Host) Run(ctx context.Context) error {
	h.mu.Lock()
	if h.mode != unstarted {
		h.mu.Unlock()
		return errors.New("room: Run was called after Run or Step")
	}
	h.mode = threaded
	for _, r := range h.rooms {
		h.running.Go(r.run)
	}
	h.mu.Unlock()

	defer h.stop()
	for {
		h.pollDoor()
		var recheck <-chan time.Time
		if h.away.occupied.Load() {
			recheck = time.After(doorPeriod)
		}
		select {
		case <-h.e.Ready():
		case <-h.wake:
		case <-recheck:
		case <-h.e.Done():
			return h.e.Err()
		case <-ctx.Done():
			return nil
		}
	}
}

func (h *Host) stop() {
	h.mu.Lock()
	h.mode = stopped
	for _, r := range h.rooms {
		r.close(nil)
	}
	h.mu.Unlock()
	h.running.Wait()
	h.mu.Lock()
	for c := range h.parking.Conns() {
		if p := h.players[c]; p != nil {
			h.carry(p)
		}
	}
	for seat := range h.seats {
		for seat.Held() {
			seat.Conn().Release() // it fails if the player returns between the two calls
		}
	}
	h.mu.Unlock()
	h.pollDoor() // for the Closed events of an endpoint that has closed, and to end the holds
	h.pollDoor() // for the events of those who had just returned
}

// Step is Run for a virtual clock. On the caller's goroutine, it places players
// and runs each tick that is due, in a fixed order, so that a simulation
// repeats from its seed. Call it at least once a period, from one goroutine.
//
// It panics after Run.
func (h *Host) Step() {
	h.mu.Lock()
	if h.mode > stepped {
		h.mu.Unlock()
		panic("room: Step was called after Run")
	}
	h.mode = stepped
	rooms := h.rooms
	h.mu.Unlock()

	h.pollDoor()
	for _, r := range rooms {
		r.step()
	}
}
