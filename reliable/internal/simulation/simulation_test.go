package simulation

import (
	"flag"
	"fmt"
	"runtime/debug"
	"testing"
)

var (
	seeds   = flag.Uint64("seeds", 200, "how many seeds to run")
	first   = flag.Uint64("first", 1, "the first seed")
	crowds  = flag.Bool("crowds", false, "make every seed a crowd")
	narrate = flag.Bool("narrate", false, "print each config, fault, call and event")
)

const (
	// repeatEvery is the stride of the seeds that are run twice and compared.
	repeatEvery = 10

	// crowdEvery is the stride of the seeds that are crowds, which cost five times
	// as much. It shares no factor with repeatEvery, so that some are repeated.
	crowdEvery = 33
)

func TestContractsHoldOnRandomNetworks(t *testing.T) {
	var total tally
	for i := range *seeds {
		seed := *first + i
		// A subtest's name gives the seed even if the run hangs.
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			digest := simulate(t, seed, &total)
			if seed%repeatEvery == 0 && simulate(t, seed, new(tally)) != digest {
				fatal(t, seed, "a second run had other datagrams or events")
			}
		})
	}
	t.Logf("%+v", total)
}

// simulate runs one seed, and returns a digest of every datagram and event.
func simulate(t *testing.T, seed uint64, total *tally) uint32 {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case breach:
			fatal(t, seed, string(cause))
		default:
			fatal(t, seed, fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	run := newTrial(seed, total)
	if seed%crowdEvery == 0 || *crowds {
		newCrowd(run).run()
	} else {
		newWorld(run).run()
	}
	return run.digest
}

func fatal(t *testing.T, seed uint64, what string) {
	t.Fatalf("seed %d: %s\nreplay: go test ./reliable/internal/simulation -run Contracts -first %d -seeds 1 -crowds=%v -narrate",
		seed, what, seed, *crowds)
}

// A breach is a broken contract. It is a panic, to get out of the network's callbacks.
type breach string

// A tally counts what runs have covered.
type tally struct {
	Conns, Datagrams, Messages, Delivered, Lost, QueueFull int
	Cancels, Moves, Rebinds, Timeouts, Resets, Undelivered int
	Crowds, MTUChanges                                     int
	Full, AddressLimit, UserLimit, Memory, PathMTU         int // ends with these errors
}
