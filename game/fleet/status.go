package fleet

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// ServerStatus is a server as the directory has it.
type ServerStatus struct {
	ID         string
	Name       string
	Address    string
	WebAddress string
	Draining   bool
	Rooms      []RoomStatus // oldest first
}

// RoomStatus is a room as the directory has it.
type RoomStatus struct {
	ID       string
	Name     string
	Kind     string
	Listed   bool // a request for its Kind can find it
	Capacity int
	Players  int // connected
	Reserved int // seats that are held for players who are not
}

// Servers returns the servers whose lease is running, ordered by ID, for a
// status page or an autoscaler. The result is the caller's.
//
// So that an outage does not look like an empty fleet, it waits for NATS as Reserve
// does, and then for up to three seconds for the servers that it knew before.
func (a *Allocator) Servers(ctx context.Context) ([]ServerStatus, error) {
	ctx, cancel := during(ctx, a.ctx)
	defer cancel()
	err := persist(ctx, func(ctx context.Context) error {
		if err := a.catchUp(ctx); err != nil {
			return err
		}
		return a.unlessReturning(nil)
	})
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	var servers []ServerStatus
	for id, s := range a.view.servers {
		if s.leased(now) {
			servers = append(servers, s.status(now, id))
		}
	}
	slices.SortFunc(servers, func(a, b ServerStatus) int { return cmp.Compare(a.ID, b.ID) })
	return servers, nil
}

func (s *serverView) status(now time.Time, id string) ServerStatus {
	status := ServerStatus{ID: id, Name: s.record.Name, Address: s.record.Address, WebAddress: s.record.WebAddress, Draining: s.record.Draining}
	for _, r := range s.rooms {
		record := r.record
		if record == nil {
			continue
		}
		room := RoomStatus{ID: r.id, Name: record.Name, Kind: record.Kind, Listed: r.listed(), Capacity: record.Capacity}
		for _, seat := range record.Seats {
			if seat.Taken {
				room.Players++
			} else if seat.held(now, s.record.Lease) {
				room.Reserved++
			}
		}
		status.Draining = status.Draining || record.Draining // rooms hear before the next renewal
		status.Rooms = append(status.Rooms, room)
	}
	slices.SortFunc(status.Rooms, func(a, b RoomStatus) int {
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	return status
}
