package interop

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A model is the Go client, playing the game of DepotGame.cs.
type model struct {
	*scene.Client
	held  depot.Controls
	notes []note
}

func newModel(c *scene.Client) *model {
	m := &model{Client: c}
	read := func() depot.Controls {
		in := m.held
		m.held.Launch = false
		return in
	}
	scene.Predict(c, read, func(p *depot.Player, in depot.Controls) { stepPlayer(c, p, in) })
	scene.PredictMotion(c, fly)
	watch[depot.Player](m)
	watch[depot.Rocket](m)
	watch[depot.Truck](m)
	scene.On(c, func(ev scene.Event, boom *depot.Boom) {
		text := map[bool]string{true: "target shown"}[scene.Get[depot.Rocket](c, boom.Target.ID) != nil]
		m.add(note{What: "boom", ID: ev.ID, Gone: ev.Gone, Tick: ev.Tick, Serial: boom.Serial, Text: text})
	})
	scene.On(c, func(ev scene.Event, spark *depot.Spark) {
		m.add(note{What: "spark", ID: ev.ID, Gone: ev.Gone, Tick: ev.Tick, Serial: spark.Serial})
	})
	scene.On(c, func(ev scene.Event, say *depot.Say) {
		var addressee scene.ID
		if p := c.Playback(); p != nil {
			addressee, _ = p.Addressee()
		}
		m.add(note{What: "say", Tick: ev.Tick, Serial: uint32(addressee), Text: say.Text})
	})
	c.OnRoom(func(name string) { m.add(note{What: "room", Text: name}) })
	return m
}

func (m *model) add(n note) {
	n.Room = m.Room()
	m.notes = append(m.notes, n)
}

func flat(entity any) [2]float32 {
	position := entity.(interface{ WirePosition() [3]float32 }).WirePosition()
	return [2]float32(position[:])
}

func watch[T any](m *model) {
	scene.OnSpawn(m.Client, func(id scene.ID, e *T) { m.add(note{What: "spawn", ID: id, Pos: flat(e)}) })
	scene.OnLeave(m.Client, func(id scene.ID, e *T) { m.add(note{What: "leave", ID: id, Pos: flat(e)}) })
}

func figures[T any](m *model, kind string) (all []figure) {
	for id, e := range scene.Shown[T](m.Client) {
		at, _ := scene.Position(m, id)
		f := figure{Kind: kind, ID: id, Pos: [2]float32(at[:]), Latest: flat(scene.Latest[T](m.Client, id)), Controlled: m.Controls(id)}
		switch e := any(e).(type) {
		case *depot.Player:
			f.Facing, f.Name, f.Ammo, f.Launched = e.Facing, e.Name, e.Ammo, e.Bag[1]
		case *depot.Truck:
			f.Turn = e.Pose.Turn
		}
		all = append(all, f)
	}
	return all
}

func (m *model) picture() picture {
	p := picture{State: m.State().String(), Room: m.Room(), Moment: m.Moment(), Controlled: m.Controlled(), Stats: m.Stats(), Notes: m.notes}
	p.Entities = slices.Concat(figures[depot.Player](m, "Player"), figures[depot.Rocket](m, "Rocket"), figures[depot.Truck](m, "Truck"))
	if tick, ok := m.ServerTick(); ok {
		p.ServerTick = tick
	}
	m.notes = nil
	return p
}

// requireSamePicture forgives the last bits of numbers, in which two libraries' sines may differ.
func requireSamePicture(r *rig, want, got picture, where string) {
	forgive := func(want, got []float32) {
		for i := range want {
			if math.Abs(float64(want[i]-got[i])) < 1e-4 {
				got[i] = want[i]
			}
		}
	}
	for i := range min(len(want.Entities), len(got.Entities)) {
		forgive(want.Entities[i].Pos[:], got.Entities[i].Pos[:])
		forgive(want.Entities[i].Turn[:], got.Entities[i].Turn[:])
	}
	require.InDelta(r, want.Moment, got.Moment, 1e-6, where)
	require.InDelta(r, want.ServerTick, got.ServerTick, 1e-6, where)
	got.Moment, got.ServerTick, got.Allocated = want.Moment, want.ServerTick, 0
	require.Equal(r, fmt.Sprintf("%+v", want), fmt.Sprintf("%+v", got), where)
}

// A tap stands between the server and the Go client, over a link with no delay, and gives the other client the same messages at the same times.
type tap struct {
	front, back    *reliable.Endpoint
	client, server *reliable.Conn
	sent           [][]byte
}

func (th *theatre) tap(address string, link netsim.Link) (*tap, *netsim.Socket) {
	cfg := must(scene.Transport(depot.Schema, reliable.Config{}))
	socket := must(th.Listen("10.0.2.1:5000"))
	require.NoError(th, socket.SetLinks(link, link))
	t := &tap{front: must(reliable.NewServer(must(th.Listen(address)), cfg)), back: must(reliable.NewClient(socket, cfg))}
	th.Cleanup(func() {
		_ = t.front.Close()
		_ = t.back.Close()
	})
	return t, socket
}

// relay passes on what has come from either side.
func (t *tap) relay(th *theatre, copyTo *actor) {
	for ev := range t.front.Poll() {
		if ev.Kind == reliable.Connected {
			t.client = ev.Conn
			t.server = must(t.back.Connect(sceneAddress, reliable.ConnectOptions{ServerKey: th.server.Endpoint.PublicKey(), Ticket: reliable.NewTicket()}))
			continue
		}
		require.NoError(th, ev.Err)
		require.NoError(th, t.server.Send(ev.Channel, ev.Data))
		t.sent = append(t.sent, append([]byte{byte(ev.Channel)}, ev.Data...))
	}
	for ev := range t.back.Poll() {
		require.NoError(th, ev.Err)
		if ev.Kind == reliable.Message {
			require.NoError(th, t.client.Send(ev.Channel, ev.Data))
			t.front.Flush() // so that channels keep their order
			copyTo.tell("message", ev.Channel, ev.Data)
		}
	}
	t.back.Flush()
}

// sceneParity has both clients play one seeded game, and compares all that they draw, hear and send in each frame.
func sceneParity(r *rig) {
	for seed, link := range []netsim.Link{cleanLink, lossyLink, awfulLink} {
		const tapAddress = "10.0.2.2:4000"
		th := r.theatre(scene.ServerConfig{})
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		plot := newPlot(th, random, scene.DemoConfig{})
		t, socket := th.tap(tapAddress, link)
		m := newModel(must(scene.Connect(must(th.Listen("10.0.2.3:5000")), tapAddress, depot.Schema, scene.DialOptions{ServerKey: t.front.PublicKey()})))
		r.Cleanup(func() { _ = m.Endpoint().Close() })
		a := th.actor()
		a.tell("script")
		if seed > 0 {
			a.tell("extrapolate")
			scene.Extrapolate[depot.Truck](m.Client)
		}

		for frame := range 4000 {
			for range sceneFrame / (2 * ms) {
				t.relay(th, a)
				th.Advance(2 * ms)
			}
			switch on := random.IntN(4) > 0; random.IntN(300) {
			case 0:
				m.SetPrediction(on)
				a.tell("prediction", on)
			case 1:
				m.SetInterpolation(on)
				a.tell("interpolation", on)
			case 2:
				socket.Outage(time.Duration(random.IntN(1500)) * ms)
			}
			if random.IntN(15) == 0 {
				m.held = depot.Controls{Move: [2]float32{2*random.Float32() - 1, 2*random.Float32() - 1}, Aim: [2]float32{0, 1}, Fire: true, Launch: true}
				a.hold(m.held)
				a.tell("launch")
			}
			a.tell("rtt", m.Conn().Stats().RTT)
			require.NoError(r, m.Update())
			a.update()
			want := m.picture()

			th.Advance(0)
			t.relay(th, a)
			want.Sent, t.sent = t.sent, nil
			for _, sent := range [][][]byte{want.Sent, a.Sent} {
				slices.SortStableFunc(sent, func(a, b []byte) int { return int(a[0]) - int(b[0]) })
			}
			requireSamePicture(r, want, a.picture, fmt.Sprintf("seed %d, frame %d", seed, frame))
			plot.twist()
		}
		assert.Positive(r, min(a.Stats.Corrections, a.Stats.Withdrawn))
		assert.Greater(r, min(len(a.notes("room")), len(a.notes("boom")), len(a.notes("spark"))), 2)
	}
}

// A plot is two rooms, in which things happen to one player at random.
type plot struct {
	*theatre
	random *rand.Rand
	stages []*stage
	trucks []scene.ID
	others []scene.ID
	at     int
}

func newPlot(th *theatre, random *rand.Rand, demos scene.DemoConfig) *plot {
	p := &plot{theatre: th, random: random}
	for i, name := range []string{"east", "west"} {
		st := th.open(scene.Config{Name: name, Interval: 1 + i, Interest: nearSighted.Interest, Demo: demos})
		new(gallery).setup(st)
		st.endRockets(50)
		p.stages = append(p.stages, st)
		p.trucks = append(p.trucks, st.driveTruck())
		p.others = append(p.others, scene.Spawn(st, depot.Player{Name: "other", Bag: map[uint8]uint16{1: 0}}))
	}
	return p
}

func (p *plot) twist() {
	st := p.stages[p.at]
	if len(st.seats) == 0 || st.player(len(st.seats)-1) == nil {
		return
	}
	seat := st.seats[len(st.seats)-1]
	me, other := st.player(len(st.seats)-1), scene.Get[depot.Player](st, p.others[p.at])
	switch n := p.random.IntN(600); {
	case n < 1:
		p.at = 1 - p.at
		require.NoError(p, p.stages[p.at].room.Add(seat.Conn()))
	case n < 4:
		seat.Control(p.others[p.at])
	case n < 7:
		seat.Release(p.others[p.at])
	case n < 10:
		me.Ride = scene.RefTo[depot.Truck](st, p.trucks[p.at]*uint64(n%2))
	case n < 15:
		me.Pos = [2]float32{20 * p.random.Float32(), 0}
		st.Teleport(seat.Controlled())
	case n < 25:
		me.Pos[1]++
		me.Facing = 6 * p.random.Float32()
	case n < 35:
		me.Ammo = uint8(n % 2 * 100)
	case n < 45:
		other.Pos[1] = float32(n % 2 * 200) // out of view, and back
	case n < 50:
		require.NoError(p, seat.Send(&depot.Say{Text: "psst"}))
	case n < 70:
		id := scene.Spawn(st, depot.Rocket{Pos: [2]float32{float32(n - 20), 0}})
		st.Broadcast(&depot.Boom{Serial: uint32(n), Target: scene.RefTo[depot.Rocket](st, id)})
		st.Emit(id, &depot.Spark{Serial: uint32(n)})
	}
}
