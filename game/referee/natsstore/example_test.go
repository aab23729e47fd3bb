package natsstore_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/referee"
	"github.com/gamewire/gamewire/game/referee/natsstore"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// Two servers each see too little to flag a user, and together enough.
func Example() {
	ctx, now := context.Background(), time.Now()
	dir := must(os.MkdirTemp("", "bans")) // a game keeps its Dir
	defer os.RemoveAll(dir)
	f := must(fleet.Open(ctx, fleet.Config{Dir: dir}))
	defer f.Close()
	store := must(natsstore.Open(ctx, f.JetStream(), natsstore.Config{}))

	for range 2 {
		ref := must(referee.New(ctx, referee.Config{Store: store, Threshold: 30}))
		check(ref.Report(now, "mallory", "aim snap", 20))
		check(ref.Sync(ctx, now))
		fmt.Println(ref.Lookup(now, "mallory").Score, len(ref.DryRun(now)))
	}
	// Output:
	// 20 0
	// 40 1
}
