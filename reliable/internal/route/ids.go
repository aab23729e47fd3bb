package route

import (
	"math/bits"
	"sync/atomic"
)

// minSlots is the size of the least idMap.
const minSlots = 16

// An idMap finds a connection by its id. Lookups write nothing, so they run side
// by side on any number of cores. Changes must come one at a time.
//
// It is a hash table with linear probing. The server draws ids at random, so an
// id is its own hash, and no peer can make them collide. A slot keeps its id for
// good, even after a removal; the table is copied when half of them are taken.
type idMap[C any] struct {
	slots atomic.Pointer[[]slot[C]] // a power of two of them
	taken int                       // slots that have an id
	len   int                       // those that also have a connection
}

type slot[C any] struct {
	key  atomic.Uint64 // the id plus one, or 0 if the slot is free
	conn atomic.Pointer[C]
}

// find returns the id's slot, or else the free one where it belongs.
func find[C any](slots []slot[C], id uint32) (s *slot[C], found bool) {
	mask := uint32(len(slots) - 1)
	for i := id; ; i++ {
		s = &slots[i&mask]
		if key := s.key.Load(); key == 0 || key == uint64(id)+1 {
			return s, key != 0
		}
	}
}

func (m *idMap[C]) table() []slot[C] {
	if slots := m.slots.Load(); slots != nil {
		return *slots
	}
	return nil
}

// get returns the connection that has the id, or nil.
func (m *idMap[C]) get(id uint32) *C {
	if slots := m.table(); slots != nil {
		if s, found := find(slots, id); found {
			return s.conn.Load()
		}
	}
	return nil
}

func (m *idMap[C]) put(id uint32, c *C) {
	if 2*m.taken >= len(m.table()) {
		m.rebuild()
	}
	s, found := find(m.table(), id)
	if s.conn.Swap(c) == nil {
		m.len++
	}
	if !found {
		s.key.Store(uint64(id) + 1)
		m.taken++
	}
}

// remove forgets the id, if c has it.
func (m *idMap[C]) remove(id uint32, c *C) {
	if m.get(id) != c {
		return
	}
	s, _ := find(m.table(), id)
	s.conn.Store(nil)
	m.len--
	if size := len(m.table()); size > minSlots && m.len < size/16 {
		m.rebuild()
	}
}

// rebuild moves the connections to a table that they fill a sixth to a third of.
// A lookup that began on the old one ends there.
func (m *idMap[C]) rebuild() {
	old := m.table()
	slots := make([]slot[C], max(minSlots, 1<<bits.Len(uint(3*m.len))))
	for i := range old {
		if c := old[i].conn.Load(); c != nil {
			key := old[i].key.Load()
			s, _ := find(slots, uint32(key-1))
			s.conn.Store(c)
			s.key.Store(key)
		}
	}
	m.taken = m.len
	m.slots.Store(&slots)
}
