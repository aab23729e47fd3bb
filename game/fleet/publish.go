package fleet

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// gatherTime lets a crowd's arrivals share one write.
	gatherTime = 20 * time.Millisecond
	// maxPublishing bounds the rooms that one server writes at a time.
	maxPublishing = 8
)

// touch notes that a room's record is behind. The lock is held.
func (s *Server) touch(r *Room) {
	s.changes++
	r.changed = s.changes
	if s.dirty[r] == 0 {
		s.dirty[r] = s.changes
	}
	s.signal()
}

// touchAll has every room written again. The lock is held.
func (s *Server) touchAll() {
	for _, r := range s.rooms {
		s.touch(r)
	}
}

func (s *Server) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// published reports whether the directory has every change up to target. The lock is held.
func (s *Server) published(target uint64) bool {
	for _, first := range s.dirty {
		if first <= target {
			return false
		}
	}
	return true
}

// publishRooms writes each room's record when it is behind, and before NATS would forget it.
func (s *Server) publishRooms() {
	refresh := time.NewTicker(recordLife / 3)
	defer refresh.Stop()
	for sleep(s.ctx, gatherTime) {
		select {
		case <-s.ctx.Done():
		case <-refresh.C:
			s.mu.Lock()
			s.touchAll()
			s.mu.Unlock()
		case <-s.wake:
			s.publishDirty()
		}
	}
}

func (s *Server) publishDirty() {
	s.mu.Lock()
	rooms := slices.Collect(maps.Keys(s.dirty))
	s.mu.Unlock()
	var writers sync.WaitGroup
	turns := make(chan struct{}, maxPublishing)
	for _, r := range rooms {
		turns <- struct{}{}
		writers.Go(func() {
			_ = persist(s.ctx, r.publish) // fails only at Close; the lease reports outages
			<-turns
		})
	}
	writers.Wait()
}

// publish writes what the server knows over the room's record, and keeps the
// reservations that allocators have put there.
func (r *Room) publish(ctx context.Context) (err error) {
	s, key := r.server, roomPrefix+r.id
	var data []byte
	var revision uint64
	if r.stored {
		if data, revision, err = s.fleet.bucket.Latest(ctx, key); err != nil {
			return err
		}
	}
	r.stored = true
	record := &roomRecord{Version: formatVersion, Name: r.config.Name, Kind: r.config.Kind, Capacity: r.config.Capacity}
	if old := parseRoom(data); old != nil {
		record.Seats = old.Seats
	}

	s.mu.Lock()
	record.Unlisted, record.Draining = r.unlisted, s.draining
	r.applyHolds(time.Now(), record)
	record.occupy(r.players)
	for _, seat := range record.Seats {
		if expires := time.Unix(seat.Expires, 0); expires.After(r.lastToken) {
			r.lastToken = expires
		}
	}
	closed, change := r.closed, r.changed
	s.mu.Unlock()

	if closed {
		err = s.fleet.bucket.Delete(ctx, key)
	} else {
		_, err = s.fleet.bucket.Update(ctx, key, marshal(record.current(time.Now(), s.config.Lease)), revision)
	}
	if err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if r.changed == change {
		delete(s.dirty, r)
	} else {
		s.dirty[r] = change + 1
	}
	return nil
}
