package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// Cancel gives up seats that were reserved, through any allocator. Once it returns,
// they are free for others, and no token that was issued for them admits. It needs only
// each seat's User, Room and Expires. A seat that has expired, or whose room has left
// the directory, is no error.
//
// A player who is connected keeps the seat, and the error is ErrSeatTaken. The other
// seats are still cancelled. If NATS is away, Cancel waits as Reserve does.
func (a *Allocator) Cancel(ctx context.Context, seats ...Seat) error {
	for _, seat := range seats {
		if seat.User == "" || seat.Room == "" || seat.Expires.IsZero() {
			return errors.New("fleet: cannot cancel a Seat that lacks its User, Room or Expires")
		}
	}
	ctx, cancel := during(ctx, a.ctx)
	defer cancel()
	errs := make([]error, len(seats))
	var all sync.WaitGroup
	for i, seat := range seats {
		all.Go(func() {
			errs[i] = persist(ctx, func(ctx context.Context) error { return a.cancel(ctx, seat) })
		})
	}
	all.Wait()
	return errors.Join(errs...)
}

// cancel makes one attempt. Only the room's server can free a seat early, since
// only it can refuse the token.
func (a *Allocator) cancel(ctx context.Context, seat Seat) error {
	server := a.leaseOf(seat.Room)
	if server == nil {
		if err := a.catchUp(ctx); err != nil {
			return err
		}
		server = a.leaseOf(seat.Room)
	}
	if server == nil {
		return a.unlessReturning(nil)
	}
	if !server.Confirms {
		return fmt.Errorf("fleet: the server of room %s is too old to cancel a seat: %w", seat.Room, errors.ErrUnsupported)
	}
	refusal, err := a.notify(ctx, notice{Room: seat.Room, Users: []string{seat.User}, Expires: seat.Expires.Unix(), Cancel: true})
	if refusal != "" {
		return fmt.Errorf("%w: %q is connected to the room %s", ErrSeatTaken, seat.User, seat.Room)
	}
	return err
}
