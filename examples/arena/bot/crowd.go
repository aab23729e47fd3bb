package bot

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/gamewire/gamewire/examples/arena/client"
	"github.com/gamewire/gamewire/game/fleet"
)

// Crowd runs n bots until ctx ends, or one of them loses its seat. Each gets
// a seat from the allocator, has a UDP socket of its own on loopback, and plays
// once a frame.
func Crowd(ctx context.Context, alloc *fleet.Allocator, n int, frame time.Duration) error {
	var bots []*Bot
	for i := range n {
		b, err := seat(ctx, alloc, i+1)
		if err == nil {
			defer b.Endpoint().Close() // the bot's own Close would wait for an answer
			bots = append(bots, b)
		} else if ctx.Err() == nil {
			return fmt.Errorf("seating bot %d of %d: %w", i+1, n, err)
		} else {
			return nil
		}
	}
	return play(ctx, bots, frame)
}

// play gives the bots their turns from one goroutine, spread over each frame.
// If it falls a whole frame behind, it skips.
func play(ctx context.Context, bots []*Bot, frame time.Duration) error {
	const turns = 10
	began, tick := time.Now(), time.Tick(frame/turns)
	for turn := 0; ctx.Err() == nil; <-tick {
		due := int(time.Since(began) / (frame / turns))
		for turn = max(turn, due-turns+1); turn <= due; turn++ {
			for i := turn % turns; i < len(bots); i += turns {
				if err := bots[i].Play(time.Now()); err != nil {
					return fmt.Errorf("bot %d: %w", i+1, err)
				}
			}
		}
	}
	return nil
}

func seat(ctx context.Context, alloc *fleet.Allocator, number int) (*Bot, error) {
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("%w; each bot needs a socket, so use fewer or raise the limit on open files", err)
	}
	c, err := client.Join(ctx, alloc, fmt.Sprint("bot ", number), socket)
	if err != nil {
		return nil, err
	}
	return New(c, uint64(number)), nil
}
