package server

import (
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/scene"
)

// Tune changes one figure of one class in every room, from its next tick, or says why it cannot.
func (s *Server) Tune(class int, name string, value int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := *s.tuning.Load()
	if err := rules.Tune(&changed, class, name, value); err != nil {
		return err
	}
	s.tuning.Store(&changed)
	return nil
}

// ResetTuning undoes all calls of Tune.
func (s *Server) ResetTuning() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tuning.Store(&rules.DefaultTuning)
}

// spawnTuning gives a scene the entity that its rules read, on the server and on each client.
func (s *Server) spawnTuning(in *scene.Scene) *proto.Tuning {
	return scene.Get[proto.Tuning](in, scene.Spawn(in, *s.tuning.Load()))
}

// refresh brings a scene's tuning up to date, and reports whether that has changed it.
func (s *Server) refresh(tuning *proto.Tuning) bool {
	old := *tuning
	*tuning = *s.tuning.Load()
	return *tuning != old
}
