package server

import (
	"slices"

	"github.com/gamewire/gamewire/examples/arena/proto"
)

// Truth is one tick of a battle, as only the server knows it.
type Truth struct {
	Tick     uint64
	Vehicles map[uint64]proto.Vehicle
	Shots    []proto.Shot
}

// Watch has show called after each tick of the battles that a user joins from
// now on, on their goroutines. No game would give this to its players: it is
// for the page, and for tests.
func (s *Server) Watch(user string, show func(Truth)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers[user] = show
}

func (s *Server) watcher(user string) func(Truth) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.watchers[user]
}

func (b *battle) showWatchers() {
	for _, watched := range b.fighters {
		if watched.show == nil {
			continue
		}
		t := Truth{Tick: b.Tick(), Vehicles: map[uint64]proto.Vehicle{}, Shots: slices.Clone(b.shots)}
		for _, f := range b.fighters {
			t.Vehicles[f.id] = *f.Vehicle
		}
		watched.show(t)
	}
}
