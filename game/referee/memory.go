package referee

import (
	"context"
	"sync"
)

// A MemoryStore is a [Store] whose bans end with the process, for tests and for
// games that want no more. The zero value is empty. Its methods are safe from any goroutine.
type MemoryStore struct {
	mu      sync.Mutex
	rows    map[string]memoryRow
	version uint64
}

type memoryRow struct {
	record  []byte
	version uint64
}

// Update changes a user's record, as [Store] says.
func (s *MemoryStore) Update(_ context.Context, user string, change func(old []byte) ([]byte, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	record, err := change(s.rows[user].record)
	if err != nil {
		return err
	}
	if len(record) == 0 {
		delete(s.rows, user)
		return nil
	}
	if s.rows == nil {
		s.rows = map[string]memoryRow{}
	}
	s.version++
	s.rows[user] = memoryRow{record, s.version}
	return nil
}

// Changes visits the records that were written after a version, as [Store] says.
func (s *MemoryStore) Changes(_ context.Context, since uint64, visit func(user string, record []byte)) (version uint64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for user, row := range s.rows {
		if row.version > since {
			visit(user, row.record)
		}
	}
	return s.version, nil
}
