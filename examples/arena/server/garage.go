package server

import (
	"strings"
	"time"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
)

// setUpGarage makes a scene the place where players chat and pick a vehicle.
func (s *Server) setUpGarage(garage *scene.Scene) {
	greet := func(seat *scene.Seat) { send(seat, &proto.Garage{Rating: s.rating(seat.User())}) }
	garage.OnJoin(greet)
	garage.OnBack(greet)
	scene.Answer(garage, s.enlist)
}

// enlist ignores an answer's error, which means that the player has gone.
func (s *Server) enlist(seat *scene.Seat, m *proto.Enlist, reply message.Reply[proto.Enlisted]) {
	playerOf(seat).class = m.Class
	if _, err := s.battles.Add(seat.Conn()); err != nil {
		_ = reply.Fail(0, "no battle has a seat")
		return
	}
	_ = reply.Send(&proto.Enlisted{})
}

// passOnChat lets each of a scene's players say five lines at once, and then one a second.
func passOnChat(s *scene.Scene) {
	scene.Handle(s, func(seat *scene.Seat, m *proto.Say) {
		p, now := playerOf(seat), s.Room().Endpoint().Now()
		if p.chatter.Before(now) {
			p.chatter = now
		}
		switch {
		case strings.TrimSpace(m.Text) == "":
		case p.chatter.Sub(now) >= 5*time.Second:
			send(seat, &proto.Said{Text: "Too fast. Not sent."})
		default:
			p.chatter = p.chatter.Add(time.Second)
			s.Broadcast(&proto.Said{Name: seat.User(), Text: m.Text})
		}
	})
}
