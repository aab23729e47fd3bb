package fleet

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/reliable"
)

// maxCapacity keeps a room's record within NATS's default limit of 1 MiB.
const maxCapacity = 2048

// Why a player is turned away.
const (
	seatTaken  = "a newer connection took the seat"
	roomClosed = "the room has closed"
	roomFull   = "the room is full"
)

// RoomConfig describes a room to the fleet.
type RoomConfig struct {
	// Kind is what players ask for, such as "battle/v3", in at most 64 bytes.
	// A room without one is private: only a request with its ID finds it.
	Kind string

	// Capacity is the number of seats, from 1 to 2,048.
	Capacity int

	// Name is for [RoomStatus], in at most 64 bytes. It need not be unique.
	Name string

	// UserData is a value of the game's, such as its *room.Room. It stays in this process.
	// If it is a *room.Room, the offer ends when that room does, as after a panic.
	UserData any
}

// A Room is some seats that a [Server] offers. Its methods are safe from any
// goroutine, and never wait for NATS.
type Room struct {
	server *Server
	id     string
	config RoomConfig
	stop   context.CancelFunc // ends closeWith
	stored bool               // its record may be in the directory; only publish uses this

	// Guarded by server.mu.
	players   map[string]reliable.Seat // by user
	holds     map[string]hold          // by user
	unlisted  bool
	closed    bool
	changed   uint64    // the number of its latest change
	lastToken time.Time // when the last token that its record has shown expires
}

// Offer adds a room to the directory, in the background. The game need not run
// the room until its first player joins. It fails with ErrDraining or ErrClosed.
func (s *Server) Offer(cfg RoomConfig) (*Room, error) {
	err := cmp.Or(checkText("its Kind", cfg.Kind), checkText("its Name", cfg.Name))
	if cfg.Capacity < 1 || cfg.Capacity > maxCapacity {
		err = fmt.Errorf("its Capacity is %d, not from 1 to %d", cfg.Capacity, maxCapacity)
	}
	if err != nil {
		return nil, fmt.Errorf("fleet: bad RoomConfig: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ctx.Err() != nil:
		return nil, ErrClosed
	case s.draining:
		return nil, ErrDraining
	}
	s.offered++
	r := &Room{
		server:  s,
		id:      s.id + "." + strconv.FormatUint(s.offered, 10),
		config:  cfg,
		players: map[string]reliable.Seat{},
		holds:   map[string]hold{},
	}
	s.rooms[r.id] = r
	s.touch(r)
	var ctx context.Context
	ctx, r.stop = context.WithCancel(s.ctx)
	if running, _ := cfg.UserData.(*room.Room); running != nil {
		go r.closeWith(ctx, running)
	}
	return r, nil
}

// closeWith closes the offer of a room that has ended. It would otherwise draw
// players, as the fullest of its kind, and turn each away.
func (r *Room) closeWith(ctx context.Context, running *room.Room) {
	select {
	case <-running.Done():
		r.Close()
	case <-ctx.Done():
	}
}

// has reports whether a user is connected, or away with its seat held. The lock is held.
func (r *Room) has(user string) bool {
	_, ok := r.players[user]
	return ok
}

// ID returns what Request.Room knows the room by. No other room ever has it.
func (r *Room) ID() string { return r.id }

// UserData returns RoomConfig.UserData.
func (r *Room) UserData() any { return r.config.UserData }

// SetListed says whether requests for the room's Kind may find it, as they may
// at first. Unlist a match once it is under way. Seats stay good, and a request
// with the room's ID still finds it.
func (r *Room) SetListed(listed bool) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if r.unlisted == listed {
		r.unlisted = !listed
		r.server.touch(r)
	}
}

// Close takes the room out of the directory, and voids its tokens. Its players
// are left connected, without a seat.
func (r *Room) Close() {
	r.stop()
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seat := range r.players {
		delete(s.seated, seat)
	}
	r.closed, r.players = true, nil
	delete(s.rooms, r.id)
	s.touch(r)
}

// Join seats a new connection in the room that its token names, and returns that
// room. Call it on Connected, or from a room.HostConfig's Place, and call Leave
// on Closed. An older connection of the same user to that room is aborted.
//
// While the transport holds the connection's seat, the player keeps this one, and
// either call takes any of its connections. A token for another room does not return to it.
//
// An error is a *reliable.CloseError with code 0, to close the connection with.
func (s *Server) Join(c *reliable.Conn) (*Room, error) {
	r, older, refusal := s.seat(c)
	if r == nil {
		return nil, &reliable.CloseError{Reason: refusal}
	}
	c.Seat().SetScope(packTokenData(r.id, nil))
	if older != nil {
		older.Abort(0, seatTaken)
	}
	return r, nil
}

func (s *Server) seat(c *reliable.Conn) (_ *Room, older *reliable.Conn, refusal string) {
	token := c.Token()
	id, _ := unpackTokenData(token)
	if id == "" {
		return nil, nil, "no seat was reserved"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.rooms[id]
	if r == nil {
		return nil, nil, roomClosed
	}
	seat := c.Seat()
	previous, present := r.players[token.User]
	switch {
	case previous == seat:
		return r, nil, ""
	case s.replaced[seat]:
		return nil, nil, seatTaken
	case time.Since(token.Expires) >= s.config.Lease:
		return nil, nil, "the seat has expired"
	case r.holds[token.User].voids(token.Expires.Unix()):
		return nil, nil, "the reservation was cancelled"
	case !present && len(r.players) >= r.config.Capacity:
		return nil, nil, roomFull // a clock is wrong
	}
	if present {
		delete(s.seated, previous)
		s.replaced[previous] = true
	}
	r.players[token.User] = seat
	s.seated[seat] = r
	s.touch(r)
	return r, previous.Conn(), ""
}

// Leave gives up a connection's seat, if it has one. The seat is free for others
// once its token has expired as well.
func (s *Server) Leave(c *reliable.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seat := c.Seat()
	delete(s.replaced, seat)
	if r := s.seated[seat]; r != nil {
		delete(s.seated, seat)
		delete(r.players, c.Token().User)
		s.touch(r)
	}
}
