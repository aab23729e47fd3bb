package bench_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/replay"
)

const replicationHz = 20

var replicationModes = []struct {
	name  string
	plain bool
}{{"plain", true}, {"learned", false}}

// vehicleTracks holds the codes of the built-in battle's 32 vehicles, by tick. One
// that is destroyed stays where it was, so that there are always 32.
type vehicleTracks struct {
	fields []replicate.Field
	ticks  [][32][]uint64
}

func newVehicleTracks(b *testing.B) *vehicleTracks {
	rec, err := replay.Battle(6000, replicationHz)
	require.NoError(b, err)
	scene, err := replay.NewScene(rec, replay.BattlePrecision())
	require.NoError(b, err)
	t := &vehicleTracks{fields: scene.Fields()}
	var vehicles [32][]uint64
	for tick := range scene.Ticks() {
		for id, codes := range scene.Entities(uint64(tick + 1)) {
			vehicles[id] = codes
		}
		t.ticks = append(t.ticks, vehicles)
	}
	return t
}

// commit moves n entities. Each 32 of them play the battle from another time.
func (t *vehicleTracks) commit(b *testing.B, w *replicate.World, n, offset int) {
	for id := range n {
		at := (int(w.Tick()) + offset + id/32*37) % len(t.ticks)
		if err := w.SetCodes(uint64(id), t.ticks[at][id%32]); err != nil {
			b.Fatal(err)
		}
	}
	w.Commit()
}

// A viewer stands for a client at the end of a link. Its acks take 1 to 6 ticks, or
// 50 to 300 ms, and a fifth of them one more. It loses up to 5% of its messages.
type viewer struct {
	sender *replicate.Sender
	delay  int
	loss   float64
	acks   [8][]uint64 // by the tick at which they arrive
}

func newViewer(w *replicate.World, random *rand.Rand) *viewer {
	v := &viewer{sender: w.NewSender(), delay: 1 + random.IntN(6), loss: 0.05 * random.Float64()}
	for i := range v.acks {
		v.acks[i] = make([]uint64, 0, 16)
	}
	return v
}

func (v *viewer) serve(b *testing.B, tick int, view replicate.View, random *rand.Rand) (bytes int) {
	arrived := &v.acks[tick%len(v.acks)]
	for _, tag := range *arrived {
		v.sender.Ack(tag)
	}
	*arrived = (*arrived)[:0]
	messages, err := v.sender.Encode(view, replicate.Unlimited)
	if err != nil {
		b.Fatal(err)
	}
	due := &v.acks[(tick+v.delay+random.IntN(5)/4)%len(v.acks)]
	for _, m := range messages {
		if bytes += len(m.Data); random.Float64() >= v.loss {
			*due = append(*due, m.Tag)
		}
	}
	return bytes
}

func mallocs() uint64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.Mallocs
}

// A vehicleRoom is 32 vehicles and their drivers, each of whom sees them all.
type vehicleRoom struct {
	world   *replicate.World
	viewers []*viewer
	random  *rand.Rand
	offset  int // in the tracks
}

// newVehicleRoom returns a room that is a minute old. To save time, it has had only
// a few players until its last seven seconds.
func newVehicleRoom(b *testing.B, tracks *vehicleTracks, plain bool, number int) *vehicleRoom {
	world, err := replicate.NewWorld(replicate.Config{Fields: tracks.fields, Plain: plain})
	require.NoError(b, err)
	r := &vehicleRoom{world: world, random: rand.New(rand.NewPCG(1, uint64(number))), offset: 40 * number}
	for _, stage := range []struct{ players, seconds int }{{4, 55}, {32, 7}} {
		for len(r.viewers) < stage.players {
			r.viewers = append(r.viewers, newViewer(world, r.random))
		}
		for range stage.seconds * replicationHz {
			r.step(b, tracks)
		}
	}
	return r
}

func (r *vehicleRoom) step(b *testing.B, tracks *vehicleTracks) (bytes int) {
	tracks.commit(b, r.world, 32, r.offset)
	for _, v := range r.viewers {
		bytes += v.serve(b, int(r.world.Tick()), replicate.View{All: true}, r.random)
	}
	return bytes
}

// BenchmarkReplicateRooms is 50 rooms of 32 moving vehicles, in which everyone sees
// everyone. An operation is one tick of all rooms: Set, Commit, Ack and Encode. The
// target is 0.5 "cores" plain and 1 learned. A room of this age studies once in 1,024
// ticks or more, so it takes -benchtime 1000x to include a study in each.
func BenchmarkReplicateRooms(b *testing.B) {
	tracks := newVehicleTracks(b)
	for _, mode := range replicationModes {
		b.Run(mode.name, func(b *testing.B) {
			rooms := make([]*vehicleRoom, 50)
			for i := range rooms {
				rooms[i] = newVehicleRoom(b, tracks, mode.plain, i)
			}
			b.ResetTimer() // which allocates the first time
			bytes, before := 0, mallocs()
			for b.Loop() {
				for _, r := range rooms {
					bytes += r.step(b, tracks)
				}
			}
			b.ReportMetric(float64(mallocs()-before)/float64(b.N), "allocs/tick")
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)*replicationHz, "cores")
			b.ReportMetric(float64(bytes)/float64(b.N*len(rooms)*len(rooms[0].viewers)), "B/client")
		})
	}
}

// A wideWorld has 64 clients that each see 100 of its entities, scattered through
// memory, and trade one for another every tick. All of its entities move.
type wideWorld struct {
	*replicate.World
	size    int
	viewers []*viewer
	views   [][]uint64
	random  *rand.Rand
	serving time.Duration
}

func newWideWorld(b *testing.B, cfg replicate.Config, size int) *wideWorld {
	world, err := replicate.NewWorld(cfg)
	require.NoError(b, err)
	w := &wideWorld{World: world, size: size, random: rand.New(rand.NewPCG(1, 2)), views: make([][]uint64, 64)}
	for range w.views {
		w.viewers = append(w.viewers, newViewer(world, w.random))
	}
	return w
}

func (w *wideWorld) step(b *testing.B, tracks *vehicleTracks) {
	tracks.commit(b, w.World, w.size, 0)
	for i, view := range w.views {
		if len(view) > 0 {
			at := w.random.IntN(len(view))
			view = slices.Delete(view, at, at+1)
		}
		for len(view) < 100 {
			id := uint64(w.random.IntN(w.size))
			if at, found := slices.BinarySearch(view, id); !found {
				view = slices.Insert(view, at, id)
			}
		}
		w.views[i] = view
	}
	start := time.Now()
	for i, v := range w.viewers {
		v.serve(b, int(w.Tick()), replicate.View{IDs: w.views[i]}, w.random)
	}
	w.serving += time.Since(start)
}

// BenchmarkReplicateWorldSize compares what a client costs, in Ack and Encode, in
// worlds of 10,000 and 100,000 entities. The two take turns at each tick. The target
// is a "ratio" of at most 1.5.
func BenchmarkReplicateWorldSize(b *testing.B) {
	tracks := newVehicleTracks(b)
	for _, mode := range replicationModes {
		b.Run(mode.name, func(b *testing.B) {
			cfg := replicate.Config{Fields: tracks.fields, Plain: mode.plain}
			small, large := newWideWorld(b, cfg, 10_000), newWideWorld(b, cfg, 100_000)
			for range 100 {
				small.step(b, tracks)
				large.step(b, tracks)
			}
			small.serving, large.serving = 0, 0
			for b.Loop() {
				small.step(b, tracks)
				large.step(b, tracks)
			}
			perClient := float64(b.N * len(small.viewers))
			b.ReportMetric(float64(small.serving)/perClient, "ns/client-of-10k")
			b.ReportMetric(float64(large.serving)/perClient, "ns/client-of-100k")
			b.ReportMetric(float64(large.serving)/float64(small.serving), "ratio")
		})
	}
}
