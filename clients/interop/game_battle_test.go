package interop

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/recording"
	"github.com/gamewire/gamewire/internal/replay"
	"github.com/gamewire/gamewire/quantize"
	"github.com/gamewire/gamewire/reliable"
)

// A battlefield is the built-in battle of gamewire replay, as codes. The columns
// that replay rounds by steps are rounded here too, and the rest travel as floats.
type battlefield struct {
	*recording.Recording
	fields []replicate.Field
	codes  [][]uint64 // by row
}

func newBattlefield() *battlefield {
	b := &battlefield{Recording: must(replay.Battle(300, 10))}
	b.codes = make([][]uint64, b.ID.Len())
	steps, rounded := replay.BattlePrecision().Steps, quantize.MustFloat(-1000, 1000, 0.01)
	for _, c := range b.State() {
		field := replicate.Field{Name: c.Name, Bits: 32, Float: true}
		encode := func(v float64) uint64 { return uint64(math.Float32bits(float32(v))) }
		if slices.ContainsFunc(steps, func(s replay.Step) bool { return s.Column == c.Name }) {
			field, encode = replicate.Field{Name: c.Name, Bits: rounded.Bits(), Default: rounded.Encode(0)}, rounded.Encode
		}
		b.fields = append(b.fields, field)
		for row := range b.codes {
			b.codes[row] = append(b.codes[row], encode(c.Float(row)))
		}
	}
	return b
}

// describe begins a file for the client with the layout.
func (b *battlefield) describe() *strings.Builder {
	var text strings.Builder
	text.WriteString("kind\n")
	for _, f := range b.fields {
		fmt.Fprintln(&text, "field", f.Name, f.Bits, digit(f.Float), f.Default, 0)
	}
	return &text
}

// truth begins a file for the client with the layout and every true state.
func (b *battlefield) truth() *strings.Builder {
	text := b.describe()
	for row, codes := range b.codes {
		fmt.Fprintln(text, "row", b.Tick.Bits(row), b.ID.Bits(row), words(codes))
	}
	return text
}

// advance commits a world's next tick. At its end the battle starts again.
func (b *battlefield) advance(r *rig, world *replicate.World) {
	frame := b.Frames[int(world.Tick())%len(b.Frames)]
	world.Clear()
	for row := frame.Start; row < frame.End; row++ {
		require.NoError(r, world.SetCodes(b.ID.Bits(row), b.codes[row]))
	}
	world.Commit()
}

// battle sends learned snapshots on channel 0, and plain ones on channel 1. The
// client has the true states in a file.
func battle(r *rig) {
	b := newBattlefield()
	truth := b.truth()

	var worlds [2]*replicate.World
	var senders [2]*replicate.Sender
	for channel := range worlds {
		worlds[channel] = must(replicate.NewWorld(replicate.Config{Fields: b.fields, Plain: channel == 1}))
		senders[channel] = worlds[channel].NewSender()
	}
	srv := r.listen(reliable.Config{Channels: []reliable.Channel{{Mode: reliable.UnreliableSequenced}, {Mode: reliable.UnreliableSequenced}}})
	g := r.dial("battle", r.relay(srv), srv, r.file(truth.String())).accept(srv, func(ev reliable.Event) {
		if ev.Kind == reliable.Delivered {
			senders[ev.Channel].Ack(ev.Tag)
		}
	})
	var sizes [2]int
	r.Log(g.tick(16*time.Millisecond, func(time.Time) {
		for channel, world := range worlds {
			b.advance(r, world)
			sizes[channel] += g.snapshot(channel, senders[channel], replicate.View{All: true})
		}
	}))
	require.Less(r, sizes[0], sizes[1], "a model was taught and used")
}

// recordedBattle is battle for a client with no UDP socket. It writes down the
// messages of a link that loses one in ten, and whose acks take six ticks.
func recordedBattle(r *rig) {
	b := newBattlefield()
	text := b.truth()
	random := rand.New(rand.NewPCG(5, 6))
	var sizes [2]int
	for channel := range sizes {
		world := must(replicate.NewWorld(replicate.Config{Fields: b.fields, Plain: channel == 1}))
		sender := world.NewSender()
		acksAt := map[int][]uint64{}
		for tick := range 3 * len(b.Frames) {
			b.advance(r, world)
			for _, tag := range acksAt[tick] {
				sender.Ack(tag)
			}
			for _, m := range must(sender.Encode(replicate.View{All: true}, replicate.Unlimited)) {
				sizes[channel] += len(m.Data)
				if random.IntN(10) > 0 {
					fmt.Fprintf(text, "message %d %x\n", channel, m.Data)
					acksAt[tick+6] = append(acksAt[tick+6], m.Tag)
				}
			}
		}
	}
	r.Log(r.start("recorded-battle", r.file(text.String())).wait())
	require.Less(r, sizes[0], sizes[1], "a model was taught and used")
}

// newModels records the battle for a client whose acks take six messages. Unlike
// a live run it is the same each time, so the client can count every byte that
// it allocates, across despawns and changes of model.
func newModels(r *rig) {
	b := newBattlefield()
	stream, world := b.describe(), must(replicate.NewWorld(replicate.Config{Fields: b.fields}))
	sender := world.NewSender()
	var tags []uint64
	for range 1000 {
		b.advance(r, world)
		for _, m := range must(sender.Encode(replicate.View{All: true}, replicate.Unlimited)) {
			fmt.Fprintf(stream, "message %x\n", m.Data)
			if tags = append(tags, m.Tag); len(tags) > 6 {
				sender.Ack(tags[len(tags)-7])
			}
		}
	}
	r.Log(r.start("models", r.file(stream.String())).wait())
}

// tick calls step once a period until the client finishes, and returns what that
// printed. After a stall it gives up the time.
func (g *game) tick(period time.Duration, step func(now time.Time)) string {
	next := time.Now()
	g.play(func() bool {
		if now := time.Now(); g.end == nil && !now.Before(next) {
			if now.Sub(next) > 4*period {
				next = now
			}
			step(now)
			next = next.Add(period)
		}
		return g.end != nil
	})
	return g.finish()
}

// snapshot sends a view, and returns its size.
func (g *game) snapshot(channel int, sender *replicate.Sender, view replicate.View) (size int) {
	for _, m := range must(sender.Encode(view, replicate.Unlimited)) {
		g.sent(g.conn.SendTracked(channel, m.Data, m.Tag))
		size += len(m.Data)
	}
	return size
}

// sent forgives a send that comes after the client has finished.
func (g *game) sent(err error) {
	if err != nil {
		require.ErrorIs(g, err, reliable.ErrClosed)
	}
}
