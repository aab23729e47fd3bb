package replicate

import (
	"fmt"
	"iter"
	"slices"
)

// A Replica is a client's copy of a World.
//
// A Replica is for one goroutine at a time. It keeps no message that it is
// given. The codes that it returns are its own: do not change them, or use them
// after the next Decode.
type Replica struct {
	decoder decoder
	held    []*state // those that may yet be a baseline, oldest first; never empty
	spare   []*state
}

// NewReplica returns an empty Replica at tick 0.
func NewReplica(cfg Config) (*Replica, error) {
	l, err := newLayout(cfg)
	if err != nil {
		return nil, err
	}
	empty := state{width: len(l.Fields)}
	return &Replica{decoder: decoder{layout: l, stayed: empty}, held: []*state{&empty}}, nil
}

// Decode applies a message from the server's Sender. After any error, such as
// [ErrStale], the Replica is as it was and can take further messages.
func (r *Replica) Decode(message []byte) error {
	d := &r.decoder
	d.r.Reset(message)
	defer d.r.Reset(nil)
	h, err := readHeader(&d.r, d.layout, r.Tick())
	if err != nil {
		return err
	}
	// The server's baseline only moves forward, and is never older than History.
	base, oldest := &state{}, h.tick-min(h.tick, uint64(d.layout.History))
	if h.age > 0 {
		i := slices.IndexFunc(r.held, func(s *state) bool { return s.tick == h.tick-h.age })
		if i < 0 || h.age >= h.tick || h.age > uint64(d.layout.History) {
			return fmt.Errorf("replicate: tick %d needs a baseline %d ticks older, which is not held; acknowledge only ticks that were decoded", h.tick, h.age)
		}
		base, oldest = r.held[i], r.held[i].tick
	}

	if len(r.spare) == 0 {
		r.spare = append(r.spare, &state{width: d.stayed.width})
	}
	next := r.spare[len(r.spare)-1]
	if err := d.readBody(base, next); err != nil {
		return err
	}
	next.tick = h.tick
	r.spare, r.held = r.spare[:len(r.spare)-1], append(r.held, next)
	r.forgetBefore(oldest)
	return nil
}

func (r *Replica) forgetBefore(tick uint64) {
	n := slices.IndexFunc(r.held, func(s *state) bool { return s.tick >= tick })
	r.spare = append(r.spare, r.held[:n]...)
	r.held = slices.Delete(r.held, 0, n)
}

func (r *Replica) newest() *state { return r.held[len(r.held)-1] }

// Tick returns the number that [World.Commit] gave the state that the Replica
// holds, or 0 before its first message.
func (r *Replica) Tick() uint64 { return r.newest().tick }

// Len returns the number of entities.
func (r *Replica) Len() int { return len(r.newest().ids) }

// Entity returns an entity's codes, and whether it exists.
func (r *Replica) Entity(id uint64) (codes []uint64, ok bool) {
	s := r.newest()
	if i, ok := s.find(id); ok {
		return s.row(i), true
	}
	return nil, false
}

// All yields the id and codes of each entity, in order of id.
func (r *Replica) All() iter.Seq2[uint64, []uint64] {
	return func(yield func(uint64, []uint64) bool) {
		s := r.newest()
		for i, id := range s.ids {
			if !yield(id, s.row(i)) {
				return
			}
		}
	}
}
