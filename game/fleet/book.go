package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A grant is a party's place in a room.
type grant struct {
	room     string
	server   *serverRecord
	expires  time.Time
	replaced []Seat // the party's earlier reservations, which are yet to be cancelled
}

// A booking is a party that waits for a room's record to be written.
type booking struct {
	ctx  context.Context
	req  *Request
	done chan struct{} // closed once the rest is set

	grant grant
	err   error
}

// claim reserves seats that were promised, and ends the promise.
func (a *Allocator) claim(ctx context.Context, room string, req *Request) (grant, error) {
	replaced, err := a.makeWay(ctx, room, req.Users)
	if err != nil {
		a.promise(room, -len(req.Users))
		return grant{}, err
	}
	g, err := a.book(ctx, room, req)
	g.replaced = replaced
	return g, err
}

// book writes promised seats in the room's record, and ends the promise.
//
// Parties that want one room would only fail each other's compare-and-swap, so
// they queue, and one write serves all who came while the last was on its way.
func (a *Allocator) book(ctx context.Context, room string, req *Request) (grant, error) {
	b := &booking{ctx: ctx, req: req, done: make(chan struct{})}
	a.mu.Lock()
	queue, running := a.queues[room]
	a.queues[room] = append(queue, b)
	a.mu.Unlock()
	if !running {
		go a.serveQueue(room)
	}
	select {
	case <-b.done:
		return b.grant, b.err
	case <-ctx.Done():
		return grant{}, ctx.Err()
	}
}

func (a *Allocator) serveQueue(room string) {
	for {
		a.mu.Lock()
		batch := a.queues[room]
		if len(batch) == 0 {
			delete(a.queues, room)
			a.mu.Unlock()
			return
		}
		a.queues[room] = nil
		a.mu.Unlock()

		record, revision, err := a.write(room, batch)

		a.mu.Lock()
		now, seats := time.Now(), 0
		for _, b := range batch {
			seats += len(b.req.Users)
		}
		if err == nil {
			a.view.setRoom(now, room, record, revision)
			if r := a.view.room(room); record == nil && revision == 0 {
				a.view.setRecord(r, nil) // NATS has lost it, and no watch will say so
			}
		}
		a.view.promise(now, room, -seats)
		a.mu.Unlock()
		for _, b := range batch {
			if err != nil {
				b.err = err
			}
			close(b.done)
		}
	}
}

// write seats a batch by compare-and-swap, and returns the room's newest record.
//
// It begins from the view, which is usually right. A refusal needs proof: a
// write that succeeds, or the leader's own record. If a write's reply is lost,
// the record that is read next shows the seats, and booking them again changes nothing.
func (a *Allocator) write(room string, batch []*booking) (record *roomRecord, revision uint64, err error) {
	var server *serverRecord
	a.mu.Lock()
	if r := a.view.room(room); r != nil {
		record, revision, server = r.record, r.revision, r.server.record
	}
	a.mu.Unlock()

	ctx, cancel := context.WithTimeout(a.ctx, attemptTimeout)
	defer cancel()
	key, proven := roomPrefix+room, false
	try := func(ctx context.Context) error {
		next := a.seatBatch(room, server, record, batch)
		if next == nil {
			return nil
		}
		written, err := a.fleet.bucket.Update(ctx, key, marshal(next), revision)
		if err == nil {
			record, revision, proven = next, written, true
		}
		return err
	}
	if try(ctx) == nil && proven {
		return record, revision, nil
	}
	err = persist(ctx, func(ctx context.Context) error {
		data, latest, err := a.fleet.bucket.Latest(ctx, key)
		if err != nil {
			return err
		}
		record, revision = parseRoom(data), latest
		return try(ctx)
	})
	if err != nil {
		err = ctx.Err() // each party's own attempts go on
	}
	return record, revision, err
}

// seatBatch gives each booking its outcome, and returns the record that would
// make those true, or nil if there is nothing to write.
func (a *Allocator) seatBatch(room string, server *serverRecord, record *roomRecord, batch []*booking) *roomRecord {
	if server == nil || record == nil {
		for _, b := range batch {
			b.err = fmt.Errorf("%w: the room has closed", ErrNoRoom)
		}
		return nil
	}
	now := time.Now()
	next := record.current(now, server.Lease)
	expires := now.Add(a.config.Hold + time.Second - 1).Truncate(time.Second) // tokens count whole seconds
	for _, b := range batch {
		if b.err = b.ctx.Err(); b.err == nil {
			b.grant = grant{room: room, server: server}
			b.grant.expires, b.err = next.reserve(b.req, now, expires)
		}
	}
	if !slices.ContainsFunc(batch, func(b *booking) bool { return b.err == nil }) {
		return nil
	}
	return next
}
