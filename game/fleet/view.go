package fleet

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A view is an allocator's copy of the directory. It may be behind, so it only
// suggests rooms: compare-and-swap decides. Allocator.mu guards it.
type view struct {
	servers  map[string]*serverView
	shelves  map[string][][]*roomView // listed rooms of live servers, by kind and then by free seats
	roomsOf  map[string][]*roomView   // by user, the rooms whose record has a seat of theirs
	promised map[string]int           // by room, the seats that this allocator is about to reserve
	revision uint64                   // the newest that the watch has brought
}

type serverView struct {
	record *serverRecord // nil until it is heard of, and once it has withdrawn
	heard  time.Time     // when its record last changed
	live   bool          // as its rooms are shelved
	silent bool          // it has seemed dead since its record last changed
	rooms  map[string]*roomView
}

type roomView struct {
	id       string
	server   *serverView
	record   *roomRecord // never changed, only replaced; nil once the room has closed
	revision uint64
	heard    time.Time
	recheck  time.Time // when a seat next expires, or zero

	kind       string // where it is shelved, if free is not zero
	free, slot int
}

func newView(promised map[string]int) *view {
	return &view{
		servers:  map[string]*serverView{},
		shelves:  map[string][][]*roomView{},
		roomsOf:  map[string][]*roomView{},
		promised: promised,
	}
}

func serverOf(room string) string {
	id, _, _ := strings.Cut(room, ".")
	return id
}

func (s *serverView) leased(now time.Time) bool {
	return s != nil && s.record != nil && now.Sub(s.heard) < s.record.Lease
}

// usable reports whether there is such a room, open, on a live server that the request allows.
func (r *roomView) usable(now time.Time, req *Request) bool {
	return r != nil && r.record != nil && r.server.leased(now) && serverOf(r.id) != req.Avoid
}

// listed reports whether a request for the room's kind can find it.
func (r *roomView) listed() bool {
	return r.record != nil && r.record.Kind != "" && !r.record.Unlisted && !r.record.Draining
}

func (v *view) server(id string) *serverView {
	if v.servers[id] == nil {
		v.servers[id] = &serverView{rooms: map[string]*roomView{}}
	}
	return v.servers[id]
}

func (v *view) room(id string) *roomView {
	if s := v.servers[serverOf(id)]; s != nil {
		return s.rooms[id]
	}
	return nil
}

// apply takes in an entry of the watch, which was written at the given time.
func (v *view) apply(now, written time.Time, e jetstream.KeyValueEntry) {
	v.revision = max(v.revision, e.Revision())
	if id, ok := strings.CutPrefix(e.Key(), serverPrefix); ok {
		s := v.server(id)
		s.record, s.heard = parseServer(e.Value()), written
		s.silent = false
		v.review(now, s)
	} else if id, ok := strings.CutPrefix(e.Key(), roomPrefix); ok && len(id) <= maxRoomID {
		if r := v.room(id); r == nil || r.revision < e.Revision() { // spares parsing what we wrote ourselves
			v.setRoom(now, id, parseRoom(e.Value()), e.Revision())
		}
	}
}

// setRoom takes in a room's record, unless the view has a newer one.
func (v *view) setRoom(now time.Time, id string, record *roomRecord, revision uint64) {
	s := v.server(serverOf(id))
	r := s.rooms[id]
	if r == nil {
		r = &roomView{id: id, server: s}
		s.rooms[id] = r
	}
	if revision > r.revision {
		v.setRecord(r, record)
		r.revision = revision
		r.heard = now
		v.shelve(now, r)
	}
}

// review shelves a server's rooms again if its lease has begun or ended.
func (v *view) review(now time.Time, s *serverView) {
	if live := s.leased(now); live != s.live {
		s.live = live
		for _, r := range s.rooms {
			v.shelve(now, r)
		}
	}
}

// sweep acts on what time alone changes: leases and seats run out, and records are forgotten.
func (v *view) sweep(now time.Time) {
	for id, s := range v.servers {
		v.review(now, s)
		for _, r := range s.rooms {
			if now.Sub(r.heard) > recordLife {
				v.unshelve(r)
				v.setRecord(r, nil)
				delete(s.rooms, r.id)
			} else if !r.recheck.IsZero() && !now.Before(r.recheck) {
				v.shelve(now, r)
			}
		}
		if len(s.rooms) == 0 && !s.live {
			delete(v.servers, id)
		}
	}
}

// shelve files a room by its free seats.
func (v *view) shelve(now time.Time, r *roomView) {
	v.unshelve(r)
	r.recheck = time.Time{}
	record := r.record
	if !r.listed() || !r.server.live {
		return
	}
	free, lease := record.Capacity-v.promised[r.id], r.server.record.Lease
	for _, seat := range record.Seats {
		if !seat.held(now, lease) {
			continue
		}
		free--
		if end := time.Unix(seat.Expires, 0).Add(lease); !seat.Taken && (r.recheck.IsZero() || end.Before(r.recheck)) {
			r.recheck = end
		}
	}
	if free <= 0 {
		return
	}
	shelves := v.shelves[record.Kind]
	for len(shelves) <= free {
		shelves = append(shelves, nil)
	}
	r.kind, r.free, r.slot = record.Kind, free, len(shelves[free])
	shelves[free] = append(shelves[free], r)
	v.shelves[record.Kind] = shelves
}

func (v *view) unshelve(r *roomView) {
	if r.free == 0 {
		return
	}
	shelves := v.shelves[r.kind]
	shelf := shelves[r.free]
	last := len(shelf) - 1
	shelf[r.slot], shelf[last].slot = shelf[last], r.slot
	shelf[last] = nil
	shelves[r.free], r.free = shelf[:last], 0
	for len(shelves) > 0 && len(shelves[len(shelves)-1]) == 0 {
		shelves = shelves[:len(shelves)-1]
	}
	if v.shelves[r.kind] = shelves; len(shelves) == 0 {
		delete(v.shelves, r.kind)
	}
}

// pick returns the fullest allowed room that fits a party, so that matches start soon,
// or "" if there is none. Equals are picked at random, which spreads matches
// over the servers in proportion to their empty rooms.
func (v *view) pick(now time.Time, req *Request, allowed func(*roomView) bool) string {
	shelves := v.shelves[req.Kind]
	for _, shelf := range shelves[min(len(req.Users), len(shelves)):] {
		start := rand.Int()
		for i := range shelf {
			if r := shelf[(start%len(shelf)+i)%len(shelf)]; allowed(r) {
				return r.id
			}
		}
	}
	// Promises overcount: a repeat needs no seat, and the watch may bring a write
	// before its reply does. So nobody is turned away on their account.
	for id := range v.promised {
		r := v.room(id)
		if allowed(r) && r.listed() && r.record.Kind == req.Kind &&
			r.record.Capacity-len(r.record.current(now, r.server.record.Lease).Seats) >= len(req.Users) {
			return id
		}
	}
	return ""
}

// promise counts n more of a room's seats as spoken for, or fewer if n is negative.
func (v *view) promise(now time.Time, id string, n int) {
	if v.promised[id] += n; v.promised[id] == 0 {
		delete(v.promised, id)
	}
	if r := v.room(id); r != nil {
		v.shelve(now, r)
	}
}
