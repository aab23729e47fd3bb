package fleet

import "github.com/gamewire/gamewire/reliable"

// Arrive has the server act as if a seat's player had joined, without the cost of a connection.
func (s *Server) Arrive(seat Seat) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.rooms[seat.Room]
	r.players[seat.User] = reliable.Seat{}
	s.touch(r)
}

// Deafen stops the server from hearing notices.
func (s *Server) Deafen() error { return s.notices.Unsubscribe() }

// SyncsAlways reports whether the embedded server syncs each write to disk.
func (f *Fleet) SyncsAlways() bool { return f.embedded.server.JetStreamConfig().SyncAlways }
