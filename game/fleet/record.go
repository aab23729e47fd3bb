package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/gamewire/gamewire/reliable"
)

// The bucket's keys. A room's id is its server's, a dot and a number.
// Allocators watch all of "dir", and ask about a party only when they seat it.
const (
	directoryKeys = "dir.>"
	serverPrefix  = "dir.server."
	roomPrefix    = "dir.room."
	partyPrefix   = "party."
)

// formatVersion is in each server's and room's record. A record of any other is
// left alone, so that releases which differ can share a bucket.
//
// A server's record may gain fields within a version. A room's may not, since an
// allocator that rewrites it drops those that it does not know.
const formatVersion = 1

// A serverRecord is a lease. Only its server writes it.
type serverRecord struct {
	Version    int                `json:"v"`
	Name       string             `json:"name,omitempty"`
	Address    string             `json:"address"`
	WebAddress string             `json:"web_address,omitempty"`
	Key        reliable.PublicKey `json:"key"`
	Lease      time.Duration      `json:"lease_ns"`
	Draining   bool               `json:"draining,omitempty"`
	Confirms   bool               `json:"confirms,omitempty"` // it answers notices, which the first release's servers do not
}

// A roomRecord is changed by compare-and-swap: by allocators, which add seats,
// and by its server, which says all the rest.
type roomRecord struct {
	Version  int          `json:"v"`
	Name     string       `json:"name,omitempty"`
	Kind     string       `json:"kind,omitempty"`
	Capacity int          `json:"capacity"`
	Unlisted bool         `json:"unlisted,omitempty"`
	Draining bool         `json:"draining,omitempty"`
	Seats    []seatRecord `json:"seats,omitempty"`
}

type seatRecord struct {
	User    string `json:"user"`
	Expires int64  `json:"expires,omitempty"` // of the newest token, in Unix seconds
	Taken   bool   `json:"taken,omitempty"`   // the player is connected
	Left    bool   `json:"left,omitempty"`    // the player has been, and gone
}

// parseServer returns nil if there is no record that this release can use.
func parseServer(data []byte) *serverRecord {
	var s serverRecord
	if json.Unmarshal(data, &s) != nil || s.Version != formatVersion || s.Lease < minLease || s.Lease > maxLease || s.Key == (reliable.PublicKey{}) {
		return nil
	}
	return &s
}

// parseRoom returns nil if there is no record that this release can use.
func parseRoom(data []byte) *roomRecord {
	var r roomRecord
	if json.Unmarshal(data, &r) != nil || r.Version != formatVersion || r.Capacity < 1 || r.Capacity > maxCapacity {
		return nil
	}
	return &r
}

func marshal[T *serverRecord | *roomRecord | Seat | notice](v T) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // these types hold nothing that JSON cannot
	}
	return data
}

// held reports whether a seat is still its user's. It outlasts its token by a
// lease: by then the server has either said that the seat was taken, or left the directory.
func (s seatRecord) held(now time.Time, lease time.Duration) bool {
	return s.Taken || now.Before(time.Unix(s.Expires, 0).Add(lease))
}

// current returns a copy of the record without the seats that have expired.
func (r *roomRecord) current(now time.Time, lease time.Duration) *roomRecord {
	c := *r
	c.Seats = slices.DeleteFunc(slices.Clone(r.Seats), func(s seatRecord) bool { return !s.held(now, lease) })
	return &c
}

// seats returns the seats of a record that may be nil.
func (r *roomRecord) seats() []seatRecord {
	if r == nil {
		return nil
	}
	return r.Seats
}

func (r *roomRecord) find(user string) int {
	return slices.IndexFunc(r.Seats, func(s seatRecord) bool { return s.User == user })
}

// reserve gives all of a party a seat, and returns when their tokens are to
// expire; or says why not, and changes nothing. A user who has a seat keeps it.
func (r *roomRecord) reserve(req *Request, now, expires time.Time) (time.Time, error) {
	newcomers, playing, waiting, promised := 0, 0, 0, expires.Unix()
	for _, user := range req.Users {
		switch i := r.find(user); {
		case i < 0:
			newcomers++
		case r.Seats[i].Taken:
			playing++
		case !r.Seats[i].Left && r.Seats[i].Expires > now.Unix()+1:
			waiting, promised = waiting+1, min(promised, r.Seats[i].Expires)
		}
	}
	unlisted, free := req.Room == "" && (r.Unlisted || r.Draining), max(r.Capacity-len(r.Seats), 0)
	switch {
	case (unlisted || r.Draining) && waiting == len(req.Users):
		return time.Unix(promised, 0), nil // a repeat gets what the first request got, and no longer
	case unlisted:
		return time.Time{}, fmt.Errorf("%w: the room is no longer listed", ErrNoRoom)
	case r.Draining && playing < len(req.Users):
		return time.Time{}, fmt.Errorf("%w: the room's server is draining", ErrNoRoom)
	case newcomers > free:
		return time.Time{}, fmt.Errorf("%w: the room has %d free, and the party needs %d", ErrNoRoom, free, newcomers)
	}
	for _, user := range req.Users {
		if i := r.find(user); i >= 0 {
			r.Seats[i].Expires, r.Seats[i].Left = max(r.Seats[i].Expires, expires.Unix()), false
		} else {
			r.Seats = append(r.Seats, seatRecord{User: user, Expires: expires.Unix()})
		}
	}
	return expires, nil
}

// occupy makes the record agree with who is connected.
func (r *roomRecord) occupy(players map[string]reliable.Seat) {
	missing := maps.Clone(players)
	for i, s := range r.Seats {
		_, here := players[s.User]
		r.Seats[i].Taken, r.Seats[i].Left = here, !here && (s.Taken || s.Left)
		delete(missing, s.User)
	}
	for user := range missing {
		r.Seats = append(r.Seats, seatRecord{User: user, Taken: true})
	}
}

// partyKey is the same for a request and its repeats, in whatever order they name the users.
func partyKey(req *Request) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%x %x", req.Kind, slices.Sorted(slices.Values(req.Users))))
	return partyPrefix + hex.EncodeToString(sum[:16])
}

// checkText refuses what a record or a token could not carry unchanged.
func checkText(what, text string) error {
	if len(text) > 64 || !utf8.ValidString(text) {
		return errors.New(what + " is not UTF-8 of at most 64 bytes")
	}
	return nil
}
