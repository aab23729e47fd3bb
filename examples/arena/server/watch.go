package server

import (
	"slices"

	"github.com/gamewire/gamewire/examples/arena/proto"
)

type watcher struct {
	user string
	show func(*proto.Truth)
}

// Watch has show called after each tick of any battle that a user is in, on its goroutine,
// until stop is called. One more call may then be under way. No game would give this to its
// players: it is for the page on loopback, and for tests.
func (s *Server) Watch(user string, show func(*proto.Truth)) (stop func()) {
	w := &watcher{user, show}
	s.changeWatchers(func(all []*watcher) []*watcher { return append(all, w) })
	return func() {
		s.changeWatchers(func(all []*watcher) []*watcher {
			return slices.DeleteFunc(all, func(other *watcher) bool { return other == w })
		})
	}
}

// changeWatchers changes a copy of the list, so that ticks can read it with no lock.
func (s *Server) changeWatchers(change func([]*watcher) []*watcher) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := change(slices.Clone(*s.watchers.Load()))
	s.watchers.Store(&changed)
}

func (b *battle) showWatchers() {
	for _, w := range *b.watchers.Load() {
		if !slices.ContainsFunc(b.fighters, func(f *fighter) bool { return f.score.Name == w.user }) {
			continue
		}
		t := &proto.Truth{Tick: uint32(b.Tick()), Vehicles: map[uint32]proto.Vehicle{}, Shots: slices.Clone(b.shots)}
		for _, f := range b.fighters {
			t.Vehicles[uint32(f.id)] = *f.Vehicle
		}
		w.show(t)
	}
}
