package site

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/game/fleet"
)

// maxGuests bounds the names that one run gives out, since each has an account.
const maxGuests = 10_000

// A desk stands in for a game's login. It names each new tab, and knows it again by a secret pass.
type desk struct {
	allocator *fleet.Allocator
	name      string

	mu     sync.Mutex
	guests map[string]*guest // by pass
}

type guest struct {
	name, pass string

	mu   sync.Mutex
	room string // the fleet's, of its last seat
}

func (d *desk) serveSeat(w http.ResponseWriter, r *http.Request) {
	var request struct{ Pass string }
	if !readJSON(w, r, &request) {
		return
	}
	g := d.find(request.Pass)
	if g == nil {
		http.Error(w, fmt.Sprintf("the arena has had its %d players; start it again for more", maxGuests), http.StatusServiceUnavailable)
		return
	}
	seat, err := g.reserve(r.Context(), d.allocator)
	if err != nil {
		http.Error(w, fmt.Sprint("the arena has no seat just now: ", err), http.StatusServiceUnavailable)
		return
	}
	writeJSON(w, object{"name": g.name, "pass": g.pass, "key": seat.Key, "token": seat.Token})
}

// find returns the guest who has a pass, or else a new one, or nil if there are too many.
func (d *desk) find(pass string) *guest {
	d.mu.Lock()
	defer d.mu.Unlock()
	if g := d.guests[pass]; g != nil || len(d.guests) == maxGuests {
		return g
	}
	g := &guest{name: d.name, pass: rand.Text()}
	if len(d.guests) > 0 {
		g.name = fmt.Sprint(d.name, " ", len(d.guests)+1)
	}
	d.guests[g.pass] = g
	return g
}

// reserve asks for the room that the guest had, because a token for another would not return it to its seat.
func (g *guest) reserve(ctx context.Context, allocator *fleet.Allocator) (fleet.Seat, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	g.mu.Lock()
	defer g.mu.Unlock()
	var seats []fleet.Seat
	err := fleet.ErrNoRoom
	if g.room != "" {
		seats, err = allocator.Reserve(ctx, fleet.Request{Room: g.room, Users: []string{g.name}})
	}
	if errors.Is(err, fleet.ErrNoRoom) { // it is new, or its seat has gone to another
		seats, err = allocator.Reserve(ctx, fleet.Request{Kind: proto.Kind(), Users: []string{g.name}})
	}
	if err != nil {
		return fleet.Seat{}, err
	}
	g.room = seats[0].Room
	return seats[0], nil
}
