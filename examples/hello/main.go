// Hello is a whole game: players move, see each other and shoot, with prediction,
// rewind and reconnection. Run "hello serve", and then "hello" twice.
package main

import (
	"context"
	"log"
	"math"
	"os"
	"time"

	"github.com/gamewire/gamewire/examples/hello/game"
	"github.com/gamewire/gamewire/game/scene"
)

const address = "127.0.0.1:40000"

func main() {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		log.Fatal(scene.Serve(context.Background(), address, game.Schema, scene.Config{}, setup))
	}
	c, err := scene.Dial(context.Background(), address, game.Schema, scene.DialOptions{})
	if err != nil {
		log.Fatal(err)
	}
	play(c)
	for range time.Tick(time.Second / 60) {
		if err := c.Update(); err != nil {
			log.Fatal(err)
		}
	}
}

// play makes a client circle around another player, and shoot at where it sees that one.
func play(c *scene.Client) {
	controls := func() (in game.Input) {
		me := scene.Get[game.Player](c, c.Controlled())
		for _, other := range scene.Shown[game.Player](c) {
			if me != nil && other != me {
				aim := math.Atan2(float64(other.Pos[1]-me.Pos[1]), float64(other.Pos[0]-me.Pos[0]))
				y, x := math.Sincos(aim + 1.5)
				in = game.Input{Move: [2]float32{float32(x), float32(y)}, Aim: float32(aim), Fire: true}
			}
		}
		return in
	}
	scene.Predict(c, controls, func(p *game.Player, in game.Input) { game.Step(p, in) })
	scene.On(c, func(ev scene.Event, hit *game.Hit) { log.Printf("player %d is hit; fatal: %v", ev.ID, hit.Fatal) })
	c.OnAway(func(cause error) { log.Print("dialling again: ", cause) })
}
