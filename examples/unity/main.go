// Unity is the server for the Unity package's sample: players walk among three cubes
// that go round in a circle. docs/unity.md says how to join them.
package main

import (
	"context"
	"flag"
	"log"
	"math"

	"github.com/gamewire/gamewire/examples/unity/cubes"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/reliable/web"
)

func main() {
	address := flag.String("listen", "127.0.0.1:40000", "the UDP `address` to listen on")
	webAddress := flag.String("web", "127.0.0.1:8080", "the TCP `address` for WebGL builds, and for players whose UDP is blocked")
	flag.Parse()
	// Unity's Build And Run serves the page from a port of its own.
	site := web.Config{Address: *webAddress, Origins: []string{"http://localhost:*", "http://127.0.0.1:*"}}
	log.Fatal(scene.Serve(context.Background(), *address, cubes.Schema, scene.Config{Web: site}, setup))
}

func setup(s *scene.Scene) {
	var players uint16
	s.OnJoin(func(seat *scene.Seat) {
		seat.Control(scene.Spawn(s, cubes.Player{}))
		players++
		if err := seat.Send(&cubes.Welcome{Players: players}); err != nil {
			log.Print(err)
		}
	})
	s.OnLeave(func(*scene.Seat) { players-- })

	// CubesGame.cs predicts this.
	scene.OnInput(s, func(_ *scene.Seat, player *cubes.Player, controls cubes.Controls) {
		player.Position[0] += 0.25 * controls.Move[0]
		player.Position[2] += 0.25 * controls.Move[1]
	})

	for range 3 {
		scene.Spawn(s, cubes.Cube{})
	}
	s.OnTick(func(tick scene.Tick) {
		angle := 0.05 * float64(tick.Number)
		for _, cube := range scene.All[cubes.Cube](s) {
			cube.Position = [3]float32{float32(3 * math.Sin(angle)), 0, float32(3 * math.Cos(angle))}
			cube.Rotation = [4]float32{0, float32(math.Sin(angle / 2)), 0, float32(math.Cos(angle / 2))}
			angle += 2 * math.Pi / 3
		}
	})
}
