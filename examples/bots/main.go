// Bots loads a game's server with players that follow the game's own logic.
// The game is a race for coins, and the server runs in this process on loopback.
//
//	go run ./examples/bots -bots 200 -duration 5s
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

func main() {
	bots := flag.Int("bots", 50, "how many bots play")
	duration := flag.Duration("duration", 3*time.Second, "how long they play for")
	flag.Parse()
	if *bots < 1 || *duration <= 0 {
		log.Fatal("-bots and -duration must be positive")
	}

	server, err := reliable.Listen("127.0.0.1:0", config)
	if err != nil {
		log.Fatal(err)
	}
	loopback := func() (net.PacketConn, error) { return net.ListenPacket("udp", "127.0.0.1:0") }
	coins, err := race(server, loopback, *bots, *duration)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d bots took %d coins in %v.\n", *bots, coins, *duration)
}

// race runs the server and its bots, and returns the coins that the bots were awarded.
func race(server *reliable.Endpoint, socket func() (net.PacketConn, error), bots int, duration time.Duration) (coins int, err error) {
	var serving, playing sync.WaitGroup
	serving.Go(func() { serve(server) })
	defer serving.Wait()
	defer server.Close()

	ctx, cancel := context.WithTimeout(context.Background(), duration)
	defer cancel()
	scores, errs := make([]int, bots), make([]error, bots)
	for i := range bots {
		playing.Go(func() {
			// A server tells its clients apart by address, so each has a socket.
			pc, err := socket()
			if err == nil {
				scores[i], err = play(ctx, pc, server.LocalAddr().String(), server.PublicKey())
			}
			errs[i] = err
		})
	}
	playing.Wait()
	for _, score := range scores {
		coins += score
	}
	return coins, cmp.Or(errs...)
}
