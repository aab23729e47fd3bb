package referee_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/gamewire/gamewire/game/referee"
	"github.com/gamewire/gamewire/reliable"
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

// Evidence flags a user, a wave bans them, and a pardon lets them back.
func Example() {
	ctx, now := context.Background(), time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	store := new(referee.MemoryStore) // package natsstore has one that outlives the process
	ref := must(referee.New(ctx, referee.Config{Store: store, BanFor: 7 * 24 * time.Hour}))
	mallory := reliable.Request{Token: &reliable.Token{User: "mallory"}}

	check(ref.Report(now, "mallory", "shot through a wall", 40))
	check(ref.Report(now, "ada", "shot through a wall", 5))
	check(ref.Sync(ctx, now))

	list := ref.DryRun(now)
	fmt.Println(len(list), list[0].User, list[0].Evidence, ref.Admit(now, mallory))

	must(ref.Wave(ctx, now, list))
	fmt.Println(ref.Admit(now, mallory).(*reliable.CloseError).Reason) //nolint:errorlint // Admit does not wrap it

	check(ref.Pardon(ctx, now, "mallory"))
	fmt.Println(ref.Admit(now, mallory))
	// Output:
	// 1 mallory map[shot through a wall:40] <nil>
	// banned until 2030-01-08T12:00:00Z
	// <nil>
}

// A player walks a metre in a tick, and then a hundred.
func ExampleWatch_Move() {
	ctx, now := context.Background(), time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	ref := must(referee.New(ctx, referee.Config{}))
	watch := must(ref.Watch("mallory", referee.Limits{Period: 100 * time.Millisecond, MaxSpeed: 10}))

	for tick, x := range []float32{0, 1, 101} {
		fmt.Println(watch.Move(now, uint64(tick), [3]float32{x, 0, 0}))
	}
	check(ref.Sync(ctx, now))
	fmt.Println(ref.Lookup(now, "mallory").Evidence)
	// Output:
	// true
	// true
	// false
	// map[speed:1]
}
