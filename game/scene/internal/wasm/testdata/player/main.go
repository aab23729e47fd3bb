// Command player walks ten metres in the scene at the page's "server", and sets the page's "outcome".
package main

import (
	"context"
	"errors"
	"syscall/js"
	"time"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

func main() {
	outcome := "walked"
	if err := play(js.Global().Get("server").String()); errors.Is(err, reliable.ErrOrigin) {
		outcome = "refused"
	} else if err != nil {
		outcome = err.Error()
	}
	js.Global().Set("outcome", outcome)
}

func play(address string) error {
	c, err := scene.Dial(context.Background(), "", yard.Schema, scene.DialOptions{Web: web.Client{Address: address}})
	if err != nil {
		return err
	}
	scene.Predict(c, func() yard.Input {
		var in yard.Input
		in.Move[0] = 1
		return in
	}, func(*yard.Player, yard.Input) {}) // so only the server's word moves the player
	for {
		if err := c.Update(); err != nil {
			return err
		}
		if me := scene.Get[yard.Player](c, c.Controlled()); me != nil && me.Pos[0] >= 10 {
			return c.Close()
		}
		time.Sleep(time.Second / 60)
	}
}
