package replicate_test

import (
	"fmt"
	"log"

	"github.com/gamewire/gamewire/game/replicate"
)

func Example() {
	cfg := replicate.Config{Fields: []replicate.Field{
		{Name: "x", Bits: 16},
		{Name: "health", Bits: 7, Default: 100},
	}}
	world, err := replicate.NewWorld(cfg)
	if err != nil {
		log.Fatal(err)
	}
	replica, err := replicate.NewReplica(cfg) // on the client
	if err != nil {
		log.Fatal(err)
	}
	sender := world.NewSender() // one for each client

	var message []byte
	for step := range uint64(4) {
		if err := world.Set(7, []uint64{20000 + 3*step, 100 - step/2}); err != nil {
			log.Fatal(err)
		}
		tick := world.Commit()
		message, _ = sender.Encode(message)
		if tick == 3 {
			continue // lost on the way
		}
		if err := replica.Decode(message); err != nil {
			log.Fatal(err)
		}
		sender.Ack(replica.Tick())

		for id, codes := range replica.All() {
			fmt.Printf("tick %d, %d bytes: entity %d is %v\n", replica.Tick(), len(message), id, codes)
		}
	}
	// Output:
	// tick 1, 10 bytes: entity 7 is [20000 100]
	// tick 2, 4 bytes: entity 7 is [20003 100]
	// tick 4, 5 bytes: entity 7 is [20009 99]
}
