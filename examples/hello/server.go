package main

import (
	"math"
	"math/rand/v2"

	"github.com/gamewire/gamewire/examples/hello/game"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/scene"
)

func newPlayer() game.Player {
	return game.Player{Pos: [2]float32{20*rand.Float32() - 10, 20*rand.Float32() - 10}, Health: 3}
}

// setup is the whole server.
func setup(s *scene.Scene) {
	scene.Describe(s, func(*game.Player) scene.Traits { return scene.Traits{Radius: 0.5} })
	s.OnJoin(func(seat *scene.Seat) { seat.Control(scene.Spawn(s, newPlayer())) })
	scene.OnInput(s, func(seat *scene.Seat, p *game.Player, in game.Input) {
		if !game.Step(p, in) {
			return
		}
		y, x := math.Sincos(float64(in.Aim))
		shot := rewind.Ray{Origin: p.WirePosition(), Direction: [3]float32{float32(x), float32(y)}}
		if hit, ok := seat.Rewound().Cast(shot); ok {
			victim := scene.Get[game.Player](s, hit.ID)
			victim.Health--
			s.Emit(hit.ID, &game.Hit{Fatal: victim.Health == 0})
			if victim.Health == 0 {
				*victim = newPlayer()
				s.Teleport(hit.ID)
			}
		}
	})
}
