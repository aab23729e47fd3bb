//go:build !race

// Under the race detector, a sync.Pool drops items on purpose.

package scene_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/reliable"
)

// A metered game counts what another allocates.
type metered struct {
	room.Game
	counting bool
	mallocs  uint64
}

func (m *metered) count(f func()) {
	if !m.counting {
		f()
		return
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	m.mallocs += after.Mallocs - before.Mallocs
}

func (m *metered) Tick(t room.Tick)         { m.count(func() { m.Game.Tick(t) }) }
func (m *metered) Handle(ev reliable.Event) { m.count(func() { m.Game.Handle(ev) }) }

// The count is the whole process's, and now and then the runtime allocates for itself, as when
// it starts a thread. The game repeats from its seed, so what it allocates is in every run.
func TestATickAllocatesNothing(t *testing.T) {
	mallocs := mallocsInTicks(t)
	for retries := 2; mallocs > 0 && retries > 0; retries-- {
		mallocs = mallocsInTicks(t)
	}
	assert.Zero(t, mallocs)
}

func mallocsInTicks(t *testing.T) uint64 {
	spark := &yard.Spark{}
	cfg, err := scene.Room(yard.Schema, near, func(s *scene.Scene) {
		scene.Describe(s, func(*yard.Player) scene.Traits { return scene.Traits{Radius: 0.4} })
		truck := scene.Spawn(s, yard.Truck{})
		scene.Spawn(s, yard.Score{})
		s.OnJoin(func(seat *scene.Seat) {
			seat.Control(scene.Spawn(s, yard.Player{Name: "ada", Bag: map[uint8]uint16{1: 1}, Ride: scene.RefTo[yard.Truck](s, truck)}))
		})
		scene.OnInput(s, func(seat *scene.Seat, p *yard.Player, in yard.Input) {
			step(s, p, in)
			p.Bag[1]++
			seat.Rewound().Cast(rewind.Ray{Direction: [3]float32{1}})
			s.Emit(seat.Controlled(), spark)
		})
		s.OnTick(func(tick scene.Tick) {
			for _, truck := range scene.All[yard.Truck](s) {
				truck.Pos[1] = float32(tick.Number % 100)
			}
		})
	})
	assert.NoError(t, err)
	game, open := new(metered), cfg.New
	cfg.New = func(r *room.Room) room.Game {
		game.Game = open(r)
		return game
	}
	var only *room.Room
	r := newRig(t, scene.ServerConfig{Host: room.HostConfig{Place: func(c *reliable.Conn) error { return only.Add(c) }}})
	only, err = r.server.Host.Open(cfg)
	assert.NoError(t, err)
	for range 3 {
		p := r.dial(lossy, scene.DialOptions{})
		scene.On(p.Client, func(scene.Event, *yard.Spark) {})
		p.read = func() { p.input.Move[0] = float32(p.Stats().Inputs/20%2)*2 - 1 }
	}
	r.Advance(3 * time.Minute)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // or what the runtime allocates meanwhile would count
	game.counting = true
	r.Advance(200 * period)
	return game.mallocs
}
