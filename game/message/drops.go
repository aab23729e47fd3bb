package message

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// Stats count the messages that a router and its forks have dropped. Each map
// is keyed by the message's name, or by "" where that is not known.
type Stats struct {
	Unhandled      map[string]uint64 // ErrUnhandled
	Malformed      map[string]uint64 // ErrMalformed
	WrongDirection map[string]uint64 // ErrDirection
	NotInSchema    uint64            // ErrSchema
	Late           uint64            // answers to requests that had already ended
}

// Stats returns a copy of the counters.
func (r *Router) Stats() Stats {
	s := Stats{
		Unhandled: map[string]uint64{}, Malformed: map[string]uint64{}, WrongDirection: map[string]uint64{},
		Late: r.drops.late.Load(),
	}
	r.drops.mu.Lock()
	defer r.drops.mu.Unlock()
	for key, tally := range r.drops.tallies {
		switch key.cause {
		case causeUnhandled:
			s.Unhandled[key.name] = tally.count
		case causeMalformed:
			s.Malformed[key.name] = tally.count
		case causeDirection:
			s.WrongDirection[key.name] = tally.count
		case causeSchema:
			s.NotInSchema += tally.count
		}
	}
	return s
}

const logPause = 10 * time.Second

// A dropLog counts drops, and says which to log. Its keys come from our own
// schemas, so a peer can neither grow it nor put words in the log.
type dropLog struct {
	late atomic.Uint64

	mu      sync.Mutex
	tallies map[dropKey]tally
}

type dropKey struct {
	name  string
	cause cause
}

type tally struct {
	count  uint64
	logged time.Time
}

func (d *dropLog) add(key dropKey, now time.Time) (count uint64, log bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.tallies == nil {
		d.tallies = map[dropKey]tally{}
	}
	t := d.tallies[key]
	t.count++
	if log = t.count == 1 || now.Sub(t.logged) >= logPause; log {
		t.logged = now
	}
	d.tallies[key] = t
	return t.count, log
}

// drop accounts for a message that no handler gets. Its type and the detail may be nil.
func (r *Router) drop(ev reliable.Event, h header, t *Type, why cause, detail error) {
	if h.kind == kindRequest {
		// This saves the caller a wait. If it cannot be sent, the caller times out.
		_ = r.cfg.Send(ev.Conn, ev.Channel, append(failureHeader(h), byte(why)))
	}
	key := dropKey{cause: why}
	if t != nil {
		key.name = t.Name
	}
	count, log := r.drops.add(key, r.now())
	if !log && r.cfg.OnDrop == nil {
		return
	}
	err := why.err()
	if detail != nil {
		err = fmt.Errorf("%w: %w", err, detail)
	}
	name := key.name
	if why == causeSchema {
		name = fmt.Sprintf("id %d", h.id)
	} else if t == nil {
		name = "a message without a header"
	}
	if log {
		var peer any = "a recording"
		if ev.Conn != nil {
			peer = ev.Conn.RemoteAddr()
		}
		r.cfg.Logger.Warn("message: dropped", "name", name, "err", err, "peer", peer, "total", count)
	}
	if r.cfg.OnDrop != nil {
		r.cfg.OnDrop(ev.Conn, fmt.Errorf("received %s: %w", name, err))
	}
}
