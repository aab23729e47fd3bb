package replicate

import "slices"

// A state is the public or the private part of an entity. It does not change
// while anything holds it, so all clients share it as a baseline. A World keeps
// no history: an old state lasts as long as some Sender needs it.
type state struct {
	row   []uint64
	refs  int
	lists *contents // never nil, and the way to the state's pool
}

// newState puts a row of up to 27 columns right behind its state, in whole cache
// lines, so that one miss finds both.
func newState(columns int) *state {
	switch {
	case columns <= 3:
		return stateWith(func(row *[3]uint64) []uint64 { return row[:] })
	case columns <= 11:
		return stateWith(func(row *[11]uint64) []uint64 { return row[:] })
	case columns <= 19:
		return stateWith(func(row *[19]uint64) []uint64 { return row[:] })
	case columns <= 27:
		return stateWith(func(row *[27]uint64) []uint64 { return row[:] })
	}
	return &state{row: make([]uint64, columns)}
}

func stateWith[Row any](slice func(*Row) []uint64) *state {
	both := new(struct {
		state
		array Row
	})
	both.row = slice(&both.array)
	return &both.state
}

// A pool recycles the states of one shape. Those that a dropped Sender holds
// never return, and are left to the garbage collector.
type pool struct {
	free    []*state
	noLists contents // of every state, if the shape has none
	shelf   shelf

	// Since the last restock.
	taken int
	dry   bool
}

// Every restockTicks, a World that has grown sets aside the states that reserveTicks
// take, up to maxReserve. A longer run of losses than before then finds them ready.
const restockTicks, reserveTicks, maxReserve = 64, 8, 4096

// state returns a copy of row that is held once.
func (p *pool) state(row []uint64) *state {
	if p.taken++; len(p.free) == 0 {
		p.free, p.dry = append(p.free, newState(len(row))), true
	}
	s := take(&p.free)
	*s = state{append(s.row[:0], row...), 1, &p.noLists}
	return s
}

func (p *pool) restock(s *shape, joined bool) {
	if n := min(p.taken*reserveTicks/restockTicks, maxReserve); joined || p.dry {
		for p.free = slices.Grow(p.free, max(2*n-len(p.free), 0)); len(p.free) < n; {
			p.free = append(p.free, newState(len(s.columns)))
		}
	}
	p.taken, p.dry = 0, false
}

// peek reads a state, so that it is in the processor's cache. See warm.go.
func (s *state) peek() uint64 {
	if s == nil || len(s.row) == 0 {
		return 0
	}
	return s.row[len(s.row)>>1] + s.row[len(s.row)-1] // its start is in the line that has its length
}

func (s *state) hold() *state {
	if s != nil {
		s.refs++
	}
	return s
}

func (s *state) release() {
	if s != nil {
		if s.refs--; s.refs == 0 {
			s.recycle()
		}
	}
}

func (s *state) recycle() {
	p := s.lists.pool
	p.free = append(p.free, s)
	if s.lists != &p.noLists {
		p.shelf.release(s.lists)
	}
}

// A sight is what one client may know of an entity. The zero value is nothing.
type sight struct {
	public  *state
	private *state // nil unless the client owns the entity
}

func (s sight) hold() sight { return sight{s.public.hold(), s.private.hold()} }

func (s sight) release() {
	s.public.release()
	s.private.release()
}
