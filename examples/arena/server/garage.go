package server

import (
	"slices"
	"sync"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/reliable"
)

// setUpGarage makes a scene the place where players chat and pick a vehicle.
func (s *Server) setUpGarage(garage *scene.Scene) {
	tuning := s.spawnTuning(garage)
	garage.OnTick(func(scene.Tick) { s.refresh(tuning) })
	greet := func(seat *scene.Seat) { send(seat, playerOf(seat).account.standing()) }
	garage.OnJoin(greet)
	garage.OnBack(greet)
	scene.Handle(garage, s.enlist)
	scene.Handle(garage, func(*scene.Seat, *proto.Retreat) {}) // a second click
}

func (s *Server) enlist(seat *scene.Seat, m *proto.Enlist) {
	p := playerOf(seat)
	p.class = m.Class
	if err := s.battles.add(seat.Conn()); err != nil {
		send(seat, &proto.Said{Text: "No battle has a seat just now."})
		send(seat, p.account.standing())
	}
}

// A matchmaker fills battles as a room.Zone would, but leaves out those that are nearly over.
type matchmaker struct {
	host *room.Host
	cfg  room.Config

	mu   sync.Mutex
	open []*room.Room // oldest first
}

func (m *matchmaker) add(c *reliable.Conn) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open = slices.DeleteFunc(m.open, hasClosed)
	for _, r := range m.open {
		if r.Add(c) == nil {
			return nil
		}
	}
	r, err := m.host.Open(m.cfg)
	if err != nil {
		return err
	}
	m.open = append(m.open, r)
	return r.Add(c)
}

// withdraw sends no more players to a battle.
func (m *matchmaker) withdraw(battle *room.Room) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open = slices.DeleteFunc(m.open, func(r *room.Room) bool { return r == battle })
}

func hasClosed(r *room.Room) bool {
	select {
	case <-r.Done():
		return true
	default:
		return false
	}
}
