package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

const (
	maxHold = 5 * time.Minute

	// defaultUserSeats allows for a lobby, a match, the next match, and a
	// connection that its server has yet to find dead.
	defaultUserSeats = 4
)

// AllocatorConfig sets up an Allocator.
type AllocatorConfig struct {
	// Signer issues the seats' tokens. It is required, and is never stored in NATS.
	Signer reliable.TokenSigner

	// Hold is how long a player has to connect, from a second to five minutes.
	// A seat that is not taken is free again one lease after that.
	// Zero means 15 seconds.
	Hold time.Duration

	// MaxUserSeats is how many seats one user may have in the whole fleet, connected
	// or reserved. For one more, the oldest reservation is cancelled; if there is none,
	// Reserve fails with ErrTooManySeats. Zero means four.
	MaxUserSeats int
}

// An Allocator finds seats for players. A fleet may have any number, in any
// processes, and none has anything to lose. Its methods are safe from any goroutine.
type Allocator struct {
	fleet  *Fleet
	config AllocatorConfig

	ctx     context.Context // ends at Close, with ErrClosed as its cause
	stop    context.CancelCauseFunc
	watcher sync.WaitGroup
	poll    chan poll // holds one, except while NATS is being asked

	mu       sync.Mutex
	view     *view
	outage   outage                   // the latest
	progress chan struct{}            // closed when the view moves on; nil if nobody waits
	queues   map[string][]*booking    // by room; a key is present while that room's writer runs
	turns    map[string]chan struct{} // by user; closed when the request that names the user ends
}

// NewAllocator returns an allocator, once it has read the directory. The context
// bounds only the wait for that.
func (f *Fleet) NewAllocator(ctx context.Context, cfg AllocatorConfig) (*Allocator, error) {
	cfg.Hold = cmp.Or(cfg.Hold, 15*time.Second)
	cfg.MaxUserSeats = cmp.Or(cfg.MaxUserSeats, defaultUserSeats)
	switch {
	case cfg.Signer == reliable.TokenSigner{}:
		return nil, errors.New("fleet: bad AllocatorConfig: it has no Signer; use reliable.GenerateTokenSigner")
	case cfg.Hold < time.Second || cfg.Hold > maxHold:
		return nil, fmt.Errorf("fleet: bad AllocatorConfig: its Hold is %v, not from 1s to %v", cfg.Hold, maxHold)
	case cfg.MaxUserSeats < 0:
		return nil, fmt.Errorf("fleet: bad AllocatorConfig: its MaxUserSeats is negative: %d", cfg.MaxUserSeats)
	}
	a := &Allocator{
		fleet:  f,
		config: cfg,
		poll:   make(chan poll, 1),
		view:   newView(map[string]int{}),
		queues: map[string][]*booking{},
		turns:  map[string]chan struct{}{},
	}
	a.poll <- poll{}
	a.ctx, a.stop = context.WithCancelCause(f.ctx)
	a.watcher.Go(a.watch)
	ctx, cancel := during(ctx, a.ctx)
	defer cancel()
	if err := persist(ctx, a.catchUp); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Close stops the allocator. Its seats stay good.
func (a *Allocator) Close() {
	a.stop(ErrClosed)
	a.watcher.Wait()
}

// A Request asks for seats in one room. It has a Kind or a Room, and not both.
type Request struct {
	// Users is the party, who get seats together or not at all. Each is the
	// User of a token: UTF-8, from 1 to 64 bytes.
	Users []string

	// Kind asks for the fullest listed room of that kind which has the seats.
	Kind string

	// Room asks for the room with that ID, listed or not.
	Room string

	// Avoid is the ID of a server that will not do, such as one that the
	// player could not reach.
	Avoid string

	// Data goes in each token, for the server to read with [TokenData]: at most
	// 320 bytes, which the player can read and cannot change.
	Data []byte
}

func (r *Request) check() error {
	switch {
	case (r.Kind == "") == (r.Room == ""):
		return errors.New("it needs a Kind or a Room, and not both")
	case len(r.Users) == 0 || len(r.Users) > maxCapacity:
		return fmt.Errorf("it has %d Users, not from 1 to %d", len(r.Users), maxCapacity)
	case len(r.Data) > maxData:
		return fmt.Errorf("its Data is %d bytes, more than %d", len(r.Data), maxData)
	}
	for i, user := range r.Users {
		if err := checkText("one of its Users", user); err != nil {
			return err
		}
		if user == "" || slices.Contains(r.Users[:i], user) {
			return fmt.Errorf("the user %q is empty, or named twice", user)
		}
	}
	return checkText("its Kind", r.Kind)
}

// Reserve returns a seat for each of the request's users, in their order. It
// fails with ErrNoRoom or ErrTooManySeats at once. If NATS or the room's server is away
// it keeps trying, and fails with ErrUnavailable when ctx ends, so give that a deadline.
//
// A party that asks for the same Kind again gets the same seats while it has
// yet to take them, and after that for as long as the room is listed.
//
// A user waits for one room of a kind at a time: a seat in another cancels the earlier.
func (a *Allocator) Reserve(ctx context.Context, req Request) ([]Seat, error) {
	if err := req.check(); err != nil {
		return nil, fmt.Errorf("fleet: bad Request: %w", err)
	}
	req.Users = slices.Clone(req.Users) // a write may outlast the call
	ctx, cancel := during(ctx, a.ctx)
	defer cancel()
	endTurn, err := a.takeTurn(ctx, req.Users)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	var g grant
	err = persist(ctx, func(attempt context.Context) (err error) {
		if req.Room != "" {
			g, err = a.reserveRoom(attempt, &req)
		} else {
			g, err = a.reserveKind(attempt, &req)
		}
		if err != nil {
			return err
		}
		return a.confirm(ctx, g, req.Users)
	})
	if err != nil {
		return nil, err
	}
	a.replace(ctx, g.replaced)

	seats := make([]Seat, len(req.Users))
	token := reliable.Token{Expires: g.expires, Server: g.server.Key, Data: packTokenData(g.room, req.Data)}
	for i, user := range req.Users {
		token.User = user
		seats[i] = Seat{User: user, Server: serverOf(g.room), Room: g.room, Address: g.server.Address, Key: g.server.Key, Expires: g.expires.UTC()}
		seats[i].WebAddress = g.server.WebAddress
		if seats[i].Token, err = a.config.Signer.Issue(token); err != nil {
			return nil, err
		}
	}
	return seats, nil
}

// HandOff moves connected players to another room, as a party: it reserves
// their seats, and sends each its [Seat] as JSON on a reliable channel. The
// request's Users are taken from the connections' tokens.
//
// The connections stay open. A client connects to its seat and then closes the
// old one, so a player whose new server does not answer has lost nothing.
// If some cannot be sent to, the rest still are, and the error names each.
func (a *Allocator) HandOff(ctx context.Context, req Request, channel int, conns ...*reliable.Conn) error {
	if len(req.Users) > 0 {
		return errors.New("fleet: bad Request: HandOff takes its Users from the connections")
	}
	req.Users = nil
	for _, c := range conns {
		if c.Token() == nil {
			return errors.New("fleet: cannot hand off a connection that has no token")
		}
		req.Users = append(req.Users, c.Token().User)
	}
	seats, err := a.Reserve(ctx, req)
	for i, seat := range seats {
		if failure := conns[i].Send(channel, marshal(seat)); failure != nil {
			err = errors.Join(err, fmt.Errorf("fleet: sending %q a seat: %w", seat.User, failure))
		}
		conns[i].Flush()
	}
	return err
}
