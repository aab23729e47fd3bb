package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// reserveRoom makes one attempt at a request that names its room.
func (a *Allocator) reserveRoom(ctx context.Context, req *Request) (grant, error) {
	if !a.usable(req, req.Room) {
		if err := a.catchUp(ctx); err != nil {
			return grant{}, err
		}
		if !a.usable(req, req.Room) {
			return grant{}, a.unlessReturning(fmt.Errorf("%w: the room %q is not in the directory, or is on the server to avoid", ErrNoRoom, req.Room))
		}
	}
	a.promise(req.Room, len(req.Users))
	return a.claim(ctx, req.Room, req)
}

// reserveKind makes one attempt at a request for any room of a kind.
//
// Before it books a room, it writes that room's id under the party's key, by
// compare-and-swap. A repeat of the request, here or in another process, finds
// the id and books the same room, where the party's seats already are. The key
// moves on only when that room has refused, or its server is silent.
func (a *Allocator) reserveKind(ctx context.Context, req *Request) (grant, error) {
	key, size := partyKey(req), len(req.Users)
	var revision uint64 // of the key; most parties have none yet
	var earlier string  // the room in the key, unless it has refused
	var err error
	for informed := false; ; {
		room := a.pick(req, earlier)
		if room == "" {
			if informed {
				return grant{}, a.unlessReturning(fmt.Errorf("%w: none of kind %q has %d free", ErrNoRoom, req.Kind, size))
			}
			// The view may be behind, or the last seats may be this party's own.
			if err := a.catchUp(ctx); err != nil {
				return grant{}, err
			}
			informed = true
			if earlier, revision, err = a.earlierChoice(ctx, key); err != nil {
				return grant{}, err
			}
			continue
		}

		if revision, err = a.fleet.bucket.Update(ctx, key, []byte(room), revision); err != nil {
			a.promise(room, -size)
			if !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
				return grant{}, err
			}
			if earlier, revision, err = a.earlierChoice(ctx, key); err != nil {
				return grant{}, err
			}
			continue
		}
		if g, err := a.claim(ctx, room, req); !errors.Is(err, ErrNoRoom) {
			return g, err
		}
		earlier = ""
	}
}

// earlierChoice returns the room in a party's key, and the key's revision.
func (a *Allocator) earlierChoice(ctx context.Context, key string) (room string, revision uint64, err error) {
	value, revision, err := a.fleet.bucket.Latest(ctx, key)
	if room = string(value); err == nil && room != "" && !a.usable(&Request{}, room) {
		err = a.catchUp(ctx) // another allocator may have heard of the room before we did
	}
	return room, revision, err
}

// usable reports whether a room is open on a live server that the request allows.
func (a *Allocator) usable(req *Request, id string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.view.room(id).usable(time.Now(), req)
}

// leaseOf returns the record of a room's server, or nil if that is not live.
func (a *Allocator) leaseOf(room string) *serverRecord {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.view.servers[serverOf(room)]; s.leased(time.Now()) {
		return s.record
	}
	return nil
}

// pick chooses a room and promises its seats, so that requests which come
// together spill into the next room without first being refused by this one.
//
// It prefers the party's earlier room. A silent server comes last, but is still
// asked, since it may only have been reconnecting.
func (a *Allocator) pick(req *Request, earlier string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	usable := func(r *roomView) bool { return r.usable(now, req) }
	answering := func(r *roomView) bool { return usable(r) && !r.server.silent }
	for _, allowed := range []func(*roomView) bool{answering, usable} {
		room := earlier
		if !allowed(a.view.room(earlier)) {
			room = a.view.pick(now, req, allowed)
		}
		if room != "" {
			a.view.promise(now, room, len(req.Users))
			return room
		}
	}
	return ""
}

func (a *Allocator) promise(room string, seats int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.view.promise(time.Now(), room, seats)
}
