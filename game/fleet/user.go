package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// A user's seats are counted in the allocator's view, which costs no write. It shows
// this allocator's bookings at once, and another's a moment later. So requests that
// race through several allocators can each get a seat, until the user next asks.

// replaceTimeout is how long a party that has its seats waits for its old ones to be
// cancelled. Their server may be hung, and be why it asked again.
const replaceTimeout = 500 * time.Millisecond

// A userSeat is a seat that a user has, as the view shows it.
type userSeat struct {
	Seat  // its User, Room and Expires
	kind  string
	taken bool
}

// takeTurn waits until no other request here names one of the users. Otherwise a
// burst of requests would each count the seats before any had booked one.
func (a *Allocator) takeTurn(ctx context.Context, users []string) (end func(), err error) {
	a.mu.Lock()
	for {
		i := slices.IndexFunc(users, func(user string) bool { return a.turns[user] != nil })
		if i < 0 {
			break
		}
		other := a.turns[users[i]]
		a.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return nil, unavailable(ctx, nil)
		}
		a.mu.Lock()
	}
	defer a.mu.Unlock()
	turn := make(chan struct{})
	for _, user := range users {
		a.turns[user] = turn
	}
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, user := range users {
			delete(a.turns, user)
		}
		close(turn)
	}, nil
}

// makeWay lets each user have one more seat, in the given room. It returns the seats
// which that one is to replace: those of the same kind that the user is not connected to.
//
// They are listed before the booking, so two requests never cancel each other's seats,
// and cancelled after it, so a request that finds no room leaves them alone.
func (a *Allocator) makeWay(ctx context.Context, room string, users []string) (replaced []Seat, err error) {
	for _, user := range users {
		kind, seats := a.seatsBeside(room, user)
		if seats, err = a.trim(ctx, seats); err != nil {
			return nil, err
		}
		for _, s := range seats {
			if !s.taken && kind != "" && s.kind == kind {
				replaced = append(replaced, s.Seat)
			}
		}
	}
	return replaced, nil
}

// trim cancels a user's oldest reservations until one more seat is allowed, and returns the rest.
func (a *Allocator) trim(ctx context.Context, seats []userSeat) (kept []userSeat, _ error) {
	excess := len(seats) + 1 - a.config.MaxUserSeats
	var retry error
	for _, s := range seats {
		if excess > 0 && !s.taken {
			err := a.cancel(ctx, s.Seat)
			if err == nil {
				excess--
				continue
			}
			if !final(err) {
				retry = err
			}
		}
		kept = append(kept, s)
	}
	if excess > 0 {
		return nil, cmp.Or(retry, fmt.Errorf("%w: %q has %d, and MaxUserSeats is %d", ErrTooManySeats, seats[0].User, len(kept), a.config.MaxUserSeats))
	}
	return kept, nil
}

// replace cancels a party's old seats. One that it fails to cancel expires as usual.
func (a *Allocator) replace(ctx context.Context, seats []Seat) {
	if len(seats) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, replaceTimeout)
	defer cancel()
	var all sync.WaitGroup
	for _, seat := range seats {
		all.Go(func() { _ = a.cancel(ctx, seat) })
	}
	all.Wait()
}

// seatsBeside returns a room's kind, and a user's seats in other rooms of live servers,
// oldest first. One who is connected to that room gains no seat by it, and gets none listed.
func (a *Allocator) seatsBeside(room, user string) (kind string, seats []userSeat) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if r := a.view.room(room); r != nil && r.record != nil {
		kind = r.record.Kind
	}
	for _, r := range a.view.roomsOf[user] {
		s := r.record.Seats[r.record.find(user)]
		if r.id == room && s.Taken {
			return kind, nil
		}
		if r.id != room && r.server.leased(now) && s.held(now, r.server.record.Lease) {
			seat := Seat{User: user, Room: r.id, Expires: time.Unix(s.Expires, 0)}
			seats = append(seats, userSeat{Seat: seat, kind: r.record.Kind, taken: s.Taken})
		}
	}
	slices.SortStableFunc(seats, func(a, b userSeat) int { return a.Expires.Compare(b.Expires) })
	return kind, seats
}

// setRecord gives a room another record, or none, and keeps roomsOf true.
func (v *view) setRecord(r *roomView, record *roomRecord) {
	gone, come := r.record.seats(), record.seats()
	for len(gone) > 0 && len(come) > 0 && gone[0].User == come[0].User {
		gone, come = gone[1:], come[1:] // most changes only add a seat at the end
	}
	for _, s := range gone {
		rooms := v.roomsOf[s.User]
		if len(rooms) == 1 {
			delete(v.roomsOf, s.User)
			continue
		}
		i := slices.Index(rooms, r)
		v.roomsOf[s.User] = slices.Delete(rooms, i, i+1)
	}
	for _, s := range come {
		v.roomsOf[s.User] = append(v.roomsOf[s.User], r)
	}
	r.record = record
}
