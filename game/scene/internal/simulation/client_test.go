package simulation_test

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/simulation/first"
	"github.com/gamewire/gamewire/game/scene/internal/simulation/second"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A sighting is an entity as a client draws it.
type sighting struct {
	pos     [2]float32
	parent  scene.ID
	changed uint16
	secret  []uint16
}

// A user plays with one version of the schema, and checks each frame against the server's history.
type user struct {
	*world
	name   string
	newer  bool
	random *rand.Rand

	seat  *scene.Seat // the latest
	place *place

	client *scene.Client
	socket *netsim.Socket
	link   netsim.Link
	stop   func()
	shown  iter.Seq2[scene.ID, sighting]
	move   [2]float32

	heard     map[uint32]bool
	lastSure  uint32
	early     []uint32               // events of this frame that came before their moment
	steeredAt map[scene.ID]time.Time // when each was last controlled
	present   map[scene.ID]bool      // by OnSpawn and OnLeave
	uprooted  bool                   // whether it has moved or gone away in this frame
}

// launch starts the app.
func (u *user) launch() {
	var err error
	u.socket, err = u.network.Listen("10.0.1.1:0")
	require.NoError(u.t, err)
	require.NoError(u.t, u.socket.SetLinks(u.link, u.link))
	opts := scene.DialOptions{ServerKey: u.server.Endpoint.PublicKey(), Transport: reliable.Config{Timeout: timeout, Logger: u.logger}}
	opts.Token, err = u.signer.Issue(reliable.Token{User: u.name, Expires: u.network.Now().Add(2 * timeout), Server: opts.ServerKey})
	require.NoError(u.t, err)
	schema, play := first.Schema, u.playFirst
	if u.newer {
		schema, play = second.Schema, u.playSecond
	}
	u.client, err = scene.Connect(u.socket, address, schema, opts)
	require.NoError(u.t, err)
	client := u.client
	u.t.Cleanup(func() { client.Endpoint().Close() })
	u.steeredAt, u.present = map[scene.ID]time.Time{}, map[scene.ID]bool{}
	client.OnRoom(func(string) { u.uprooted = true })
	client.OnAway(func(error) { u.uprooted = true })
	client.OnBack(func() { u.uprooted = true })
	play(client)
	u.stop = u.network.Every(time.Second/time.Duration(24+u.random.IntN(40)), u.frame)
}

func (u *user) room() *place {
	index, _ := strconv.Atoi(u.client.Room())
	return u.places[index]
}

func (u *user) controls() (move [2]float32, launch bool, room uint8) {
	if u.random.IntN(20) == 0 {
		u.move = [2]float32{2*u.random.Float32() - 1, 2*u.random.Float32() - 1}
	}
	if u.calm {
		return move, false, uint8(u.room().index)
	}
	return u.move, u.random.IntN(15) == 0, uint8(u.room().index)
}

func watch[T any](u *user) {
	scene.OnSpawn(u.client, func(id scene.ID, _ *T) {
		require.False(u.t, u.present[id], "%d spawned twice", id)
		u.present[id] = true
	})
	scene.OnLeave(u.client, func(id scene.ID, _ *T) {
		require.True(u.t, u.present[id], "%d left twice", id)
		delete(u.present, id)
	})
}

func (u *user) playFirst(c *scene.Client) {
	read := func() (in first.Input) {
		in.Move, in.Launch, in.Room = u.controls()
		return in
	}
	scene.Predict(c, read, func(b *first.Body, in first.Input) {
		if walk(&b.Pos, in.Move); in.Launch {
			u.steeredAt[scene.Spawn(c, first.Shot{Pos: b.Pos})] = u.network.Now().Add(time.Hour)
		}
	})
	scene.PredictMotion(c, func(s *first.Shot) { fly(&s.Pos) })
	scene.On(c, func(ev scene.Event, m *first.Sure) { u.hear(ev, m.Serial) })
	scene.On(c, func(ev scene.Event, m *first.Maybe) { u.hear(ev, m.Serial) })
	watch[first.Body](u)
	watch[first.Shot](u)
	u.shown = func(yield func(scene.ID, sighting) bool) {
		for id, b := range scene.Shown[first.Body](c) {
			yield(id, sighting{b.Pos, b.Ride.ID, b.Changed, b.Secret})
		}
		for id, s := range scene.Shown[first.Shot](c) {
			yield(id, sighting{pos: s.Pos, changed: s.Changed})
		}
	}
}

func (u *user) playSecond(c *scene.Client) {
	read := func() second.Input {
		in := second.Input{Newer: true}
		in.Move, in.Launch, in.Room = u.controls()
		return in
	}
	scene.Predict(c, read, func(b *second.Body, in second.Input) {
		if walk(&b.Pos, in.Move); in.Launch {
			u.steeredAt[scene.Spawn(c, second.Shot{Pos: b.Pos})] = u.network.Now().Add(time.Hour)
		}
	})
	scene.PredictMotion(c, func(s *second.Shot) { fly(&s.Pos) })
	scene.On(c, func(ev scene.Event, m *second.Sure) { u.hear(ev, m.Serial) })
	scene.On(c, func(ev scene.Event, m *second.Maybe) { u.hear(ev, m.Serial) })
	scene.On(c, func(scene.Event, *second.News) {})
	watch[second.Body](u)
	watch[second.Shot](u)
	u.shown = func(yield func(scene.ID, sighting) bool) {
		for id, b := range scene.Shown[second.Body](c) {
			if b.Extra != b.Changed {
				u.fail("the newer field of %d is wrong in %+v", id, b)
			}
			yield(id, sighting{b.Pos, b.Ride.ID, b.Changed, b.Secret})
		}
		for id, s := range scene.Shown[second.Shot](c) {
			yield(id, sighting{pos: s.Pos, changed: s.Changed})
		}
	}
}

func (u *user) fail(format string, args ...any) {
	u.t.Helper()
	u.t.Fatalf("%s, drawing %.2f of room %s: %s", u.name, u.client.Moment(), u.client.Room(), fmt.Sprintf(format, args...))
}

func (u *user) hear(ev scene.Event, serial uint32) {
	sent := u.emitted[serial]
	switch {
	case u.heard[serial]:
		u.fail("event %d came twice", serial)
	case sent.room != u.room() || sent.id != ev.ID || sent.tick != ev.Tick:
		u.fail("event %+v was of %d at tick %d of room %d", ev, sent.id, sent.tick, sent.room.index)
	case !sent.room.allowsNear(u.name, sent.id, sent.tick):
		u.fail("event %+v is of a hidden entity", ev)
	case serial%2 == 0 && serial < u.lastSure:
		u.fail("event %d came after %d", serial, u.lastSure)
	case ev.Gone == u.present[ev.ID]:
		u.fail("event %+v is wrong about whether its entity is shown", ev)
	case u.client.Moment() < float64(ev.Tick):
		u.early = append(u.early, serial)
	}
	if u.heard[serial] = true; serial%2 == 0 {
		u.lastSure = serial
	}
}

func (u *user) frame() {
	u.early, u.uprooted = u.early[:0], false
	if err := u.client.Update(); err != nil {
		// Only a first connect, which nothing repeats, may fail.
		require.Empty(u.t, u.client.Room(), "%s: %v", u.name, err)
		u.stop()
		u.launch()
		return
	}
	if len(u.early) > 0 && !u.uprooted {
		u.fail("events %v came before their ticks", u.early)
	}
	now, count := u.network.Now(), 0
	for id, s := range u.shown {
		if count++; u.client.Controls(id) {
			u.steeredAt[id] = now
		}
		if !u.present[id] {
			u.fail("%d is shown, and has not spawned", id)
		}
		// What is predicted, or has just been, is the client's own guess.
		if now.Sub(u.steeredAt[id]) > 200*time.Millisecond {
			u.check(id, s)
		}
	}
	if count != len(u.present) {
		u.fail("%d entities are shown, of %d that have spawned", count, len(u.present))
	}
}

// check fails unless a sighting is a state that the user may see, or on the way from that to a later one.
func (u *user) check(id scene.ID, s sighting) {
	p, since := u.room(), uint64(s.changed)
	was, existed := p.history[since].facts[id]
	if !existed || was.changed != s.changed || s.parent != 0 && s.parent != was.parent {
		u.fail("%d is %+v, and was %+v", id, s, was)
	}
	allowed, owned, onTheWay := false, false, s.pos == was.pos
	for tick := since; tick < uint64(len(p.history)); tick++ {
		f, exists := p.history[tick].facts[id]
		if !exists {
			break
		}
		if f.changed == s.changed {
			allowed = allowed || p.allows(u.name, id, tick) || f.removed && p.allowsNear(u.name, id, tick)
			owned = owned || f.owner == u.name
			continue
		}
		if onTheWay || f.jumped {
			break
		}
		onTheWay = math.Abs(distance(was.pos, s.pos)+distance(s.pos, f.pos)-distance(was.pos, f.pos)) < 0.001
	}
	switch {
	case !allowed:
		u.fail("%d is hidden, and is shown as %+v", id, s)
	case len(s.secret) > 0 && (!owned || !slices.Equal(s.secret, was.secret)):
		u.fail("%d has the secret %v, and was %+v", id, s.secret, was)
	case !onTheWay:
		u.fail("%d is at %v, which is on no way from %+v", id, s.pos, was)
	}
}

// checkConverged compares the client with a room that is at rest.
func (u *user) checkConverged() {
	require.Equal(u.t, scene.Playing, u.client.State(), u.name)
	require.Same(u.t, u.place, u.room())
	require.Equal(u.t, u.seat.Controlled(), u.client.Controlled())
	want, got := map[scene.ID]sighting{}, map[scene.ID]sighting{}
	for id, f := range u.place.history[len(u.place.history)-1].facts {
		if !u.seat.Sees(id) {
			require.Greater(u.t, distance(f.world, u.place.history[len(u.place.history)-1].eyes[u.name]), float64(sight-1))
			continue
		}
		s := sighting{pos: f.pos, changed: f.changed}
		if u.seat.Sees(f.parent) {
			s.parent = f.parent
		}
		if f.owner == u.name {
			s.secret = f.secret
		}
		want[id] = s
	}
	for id, s := range u.shown {
		if len(s.secret) == 0 {
			s.secret = nil
		}
		got[id] = s
	}
	require.Equal(u.t, want, got, u.name)
}
