// Hello is a whole game: players move, see each other and shoot, with prediction, rewind and
// reconnection. Run "hello", and open http://localhost:8080. "hello bot" adds a player over UDP.
package main

import (
	"context"
	"flag"
	"log"
	"math"
	"time"

	"github.com/gamewire/gamewire/examples/hello/game"
	"github.com/gamewire/gamewire/examples/internal/bundle"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/reliable/web"
)

func main() {
	address := flag.String("udp", "127.0.0.1:40000", "the server's `address` for Go clients")
	site := flag.String("web", "127.0.0.1:8080", "the server's `address` for browsers")
	flag.Parse()
	switch flag.Arg(0) {
	case "", "serve":
		log.Fatal(serve(*address, *site))
	case "bot":
		log.Fatal(bot(*address))
	default:
		log.Fatal("usage: hello [-udp ADDRESS] [-web ADDRESS] [serve | bot]")
	}
}

func serve(address, site string) error {
	var cfg scene.Config
	if page, err := bundle.Page("examples/hello/page"); err != nil {
		log.Printf(`only "hello bot" can play, since there is no page: %v`, err)
	} else {
		cfg.Web = web.Config{Address: site, Files: page}
		log.Printf("play at http://%s", site)
	}
	return scene.Serve(context.Background(), address, game.Schema, cfg, setup)
}

func bot(address string) error {
	c, err := scene.Dial(context.Background(), address, game.Schema, scene.DialOptions{})
	if err != nil {
		return err
	}
	play(c)
	for frames := time.Tick(time.Second / 60); err == nil; <-frames {
		err = c.Update()
	}
	return err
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
