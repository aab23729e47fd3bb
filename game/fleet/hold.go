package fleet

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// A hold is what a server has been told of a user's tokens for a room.
type hold struct {
	expires   int64 // of the newest, in Unix seconds
	cancelled bool
}

// good reports whether one of the tokens still admits.
func (h hold) good(now time.Time) bool { return !h.cancelled && now.Unix() < h.expires }

// voids reports whether tokens that expire at the given time were cancelled.
func (h hold) voids(expires int64) bool { return h.cancelled && expires <= h.expires }

// answer replies to an allocator's notice. If a reply is lost, the allocator asks again.
func (s *Server) answer(msg *nats.Msg) {
	var n notice
	refusal := "the notice is malformed"
	if json.Unmarshal(msg.Data, &n) == nil {
		refusal = s.hear(time.Now(), n)
	}
	if !n.Cancel || refusal != "" {
		_ = msg.Respond([]byte(refusal))
		return
	}
	go func() { // a seat is free for others once the directory says so
		ctx, cancel := context.WithTimeout(s.ctx, attemptTimeout)
		defer cancel()
		if s.Flush(ctx) == nil {
			_ = msg.Respond(nil)
		}
	}()
}

func (s *Server) hear(now time.Time, n notice) (refusal string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.rooms[n.Room]
	if r == nil {
		s.removeAgain(n.Room)
		if n.Cancel {
			return ""
		}
		return roomClosed
	}
	if n.Cancel {
		return r.cancel(n.Users, n.Expires)
	}
	return r.hold(now, n.Users, n.Expires)
}

// removeAgain deletes the record of a closed room, in case NATS has lost its
// deletion. The lock is held.
func (s *Server) removeAgain(id string) {
	number, ours := strings.CutPrefix(id, s.id+".")
	if n, err := strconv.ParseUint(number, 10, 64); ours && err == nil && n <= s.offered {
		s.touch(&Room{server: s, id: id, closed: true})
	}
}

// hold keeps seats for all of a party, or for none that had no seat. The lock is held.
func (r *Room) hold(now time.Time, users []string, expires int64) (refusal string) {
	newcomers := slices.DeleteFunc(slices.Clone(users), func(user string) bool {
		return r.has(user) || r.holds[user].good(now)
	})
	if len(newcomers) > r.free(now) {
		r.cancel(newcomers, expires)
		return roomFull
	}
	for _, user := range users {
		old := r.holds[user]
		if old.cancelled {
			r.server.touch(r) // we may just have taken the new seat out of the record
		}
		r.holds[user] = hold{expires: max(old.expires, expires)}
	}
	return ""
}

// free counts the seats that nobody has, or has a token for. The lock is held.
func (r *Room) free(now time.Time) int {
	free := r.config.Capacity - len(r.players)
	for user, h := range r.holds {
		if h.good(now) && !r.has(user) {
			free--
		}
	}
	return max(free, 0)
}

// cancel voids the tokens of those users who are not connected. The lock is held.
func (r *Room) cancel(users []string, expires int64) (refusal string) {
	for _, user := range users {
		if r.has(user) {
			refusal = "the player is connected"
			continue
		}
		r.holds[user] = hold{expires: max(r.holds[user].expires, expires), cancelled: true}
	}
	r.server.touch(r)
	return refusal
}

// applyHolds takes cancelled seats out of a record, and puts back those that NATS
// has lost. It forgets the holds whose tokens Join would refuse anyway. The lock is held.
func (r *Room) applyHolds(now time.Time, record *roomRecord) {
	maps.DeleteFunc(r.holds, func(_ string, h hold) bool {
		return now.Sub(time.Unix(h.expires, 0)) >= r.server.config.Lease
	})
	record.Seats = slices.DeleteFunc(record.Seats, func(s seatRecord) bool { return r.holds[s.User].voids(s.Expires) })
	missing := maps.Clone(r.holds)
	for i, s := range record.Seats {
		if h := r.holds[s.User]; h.good(now) {
			record.Seats[i].Expires = max(s.Expires, h.expires)
		}
		delete(missing, s.User)
	}
	for user, h := range missing {
		if h.good(now) {
			record.Seats = append(record.Seats, seatRecord{User: user, Expires: h.expires})
		}
	}
}
