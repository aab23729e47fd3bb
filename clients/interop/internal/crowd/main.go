// Command crowd prints what a scene of moving entities sends one player, for the TypeScript
// client's tests and benchmark. Each line is a message: its time in milliseconds, its channel
// and its bytes in hex. The round trip is 100 ms, and the player sends no inputs.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const address = "10.0.0.1:4000"

func main() {
	entities := flag.Int("entities", 32, "how many there are, with the player's own")
	length := flag.Duration("for", 30*time.Second, "how long the scene runs")
	flag.Parse()

	network := netsim.New(1)
	server := must(scene.NewServer(must(network.Listen(address)), depot.Schema, scene.ServerConfig{}))
	must(server.Open(scene.Config{Name: "crowd"}, func(s *scene.Scene) { setup(s, *entities-1) }))
	network.Every(5*time.Millisecond, server.Step)

	socket := must(network.Listen("10.0.0.2:5000"))
	link := netsim.Link{Delay: 50 * time.Millisecond}
	check(socket.SetLinks(link, link))
	client := must(reliable.NewClient(socket, must(scene.Transport(depot.Schema, reliable.Config{}))))
	conn := must(client.Connect(address, reliable.ConnectOptions{ServerKey: server.Endpoint.PublicKey()}))
	const controlChannel, readyForFirstEpoch = 2, 1
	out := bufio.NewWriter(os.Stdout)
	start := network.Now()
	welcomed := false
	network.Every(5*time.Millisecond, func() {
		for ev := range client.Poll() {
			check(ev.Err)
			if ev.Kind != reliable.Message {
				continue
			}
			must(fmt.Fprintf(out, "%d %d %x\n", ev.At.Sub(start).Milliseconds(), ev.Channel, ev.Data))
			if !welcomed {
				check(conn.Send(controlChannel, []byte{readyForFirstEpoch}))
				welcomed = true
			}
		}
		client.Flush()
	})
	network.Advance(*length)
	check(out.Flush())
}

// setup spawns players and trucks by turns. Each goes round a circle of its own, and turns as it does.
func setup(s *scene.Scene, others int) {
	s.OnJoin(func(seat *scene.Seat) { seat.Control(scene.Spawn(s, depot.Player{Name: "me"})) })
	ids := make([]scene.ID, others)
	for i := range ids {
		if i%2 == 0 {
			ids[i] = scene.Spawn(s, depot.Player{Name: fmt.Sprint("player ", i)})
		} else {
			ids[i] = scene.Spawn(s, depot.Truck{})
		}
	}
	s.OnTick(func(tick scene.Tick) {
		for i, id := range ids {
			angle := math.Mod(float64(i)+float64(tick.Number)/float64(20+i%17), 2*math.Pi)
			radius := float64(5 + i%40)
			at := [2]float32{float32(radius * math.Cos(angle)), float32(radius * math.Sin(angle))}
			if player := scene.Get[depot.Player](s, id); player != nil {
				player.Pos = at
				player.Facing = float32(angle)
			} else {
				turn := [4]float32{0, 0, float32(math.Sin(angle / 2)), float32(math.Cos(angle / 2))}
				scene.Get[depot.Truck](s, id).Pose = depot.Pose{Pos: at, Turn: turn}
			}
		}
		if tick.Number%10 == 0 {
			s.Emit(ids[0], &depot.Boom{Serial: uint32(tick.Number)})
		}
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
