package scene_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/interest"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/netsim"
)

var near = scene.Config{Interest: interest.Distance(100, 5)}

func TestAMessageNeverComesBeforeTheEntityThatItNames(t *testing.T) {
	for name, link := range map[string]netsim.Link{"clean": clean, "awful": awful} {
		t.Run(name, func(t *testing.T) {
			r, st := play(t, near, nil)
			p, far := r.join(link), r.join(link)
			st.player(1).Pos[1] = 400
			var emitted, sent []uint32
			scene.On(p.Client, func(ev scene.Event, m *yard.Boom) {
				require.NotNil(t, scene.Get[yard.Rocket](p, m.Target.ID))
				require.GreaterOrEqual(t, p.Moment(), float64(ev.Tick))
				if ev.ID == 0 {
					sent = append(sent, m.Serial)
					return
				}
				require.Equal(t, scene.Event{ID: m.Target.ID, Tick: ev.Tick}, ev)
				emitted = append(emitted, m.Serial)
			})
			scene.On(far.Client, func(scene.Event, *yard.Boom) { t.Error("it came to one who cannot see the entity") })

			var want []uint32
			for serial := range uint32(200) {
				id := scene.Spawn(st, yard.Rocket{Pos: [2]float32{-90, 0}})
				boom := &yard.Boom{Serial: serial, Target: scene.RefTo[yard.Rocket](st, id)}
				st.Emit(id, boom)
				require.NoError(t, st.seats[0].Send(boom))
				want = append(want, serial)
				r.Advance(period)
				for id, rocket := range scene.All[yard.Rocket](st) {
					if rocket.Pos[0] > 90 {
						st.Remove(id)
					}
				}
			}
			r.Advance(2 * time.Second)
			assert.Equal(t, want, emitted)
			assert.Equal(t, want, sent)
		})
	}
}

func TestARocketIsDrawnToItsEndAndItsEventComesThere(t *testing.T) {
	for _, interval := range []int{1, 3} {
		r, st := play(t, scene.Config{Interval: interval, Interest: near.Interest}, func(st *stage) {
			st.OnTick(func(scene.Tick) {
				for id, rocket := range scene.All[yard.Rocket](st) {
					if rocket.Pos[0] >= 40 {
						st.Remove(id)
						st.Emit(id, &yard.Boom{})
					}
				}
			})
		})
		p := r.join(lossy)
		ended, booms := 0, 0
		scene.OnLeave(p.Client, func(_ scene.ID, rocket *yard.Rocket) {
			assert.Equal(t, [2]float32{40, 0}, rocket.Pos)
			ended++
		})
		scene.On(p.Client, func(ev scene.Event, _ *yard.Boom) {
			if rocket := scene.Get[yard.Rocket](p, ev.ID); !ev.Gone && rocket.Pos[0] == 40 {
				booms++
			}
		})
		for range 100 {
			scene.Spawn(st, yard.Rocket{})
			r.Advance(7 * period)
		}
		r.Advance(3 * time.Second)
		assert.Equal(t, 100, ended)
		assert.GreaterOrEqual(t, booms, 85, "all but those whose own packet, or the snapshot beside it, was lost")
		assert.Zero(t, countOf[yard.Rocket](p))
	}
}

func TestAnEventOfAnEntityThatCameAndWentUnseenSaysThatItIsGone(t *testing.T) {
	for _, cfg := range []scene.Config{{Interval: 4}, {Interval: 4, Interest: near.Interest}} {
		r, st := play(t, cfg, nil)
		p := r.join(clean)
		var got, want []scene.Event
		scene.On(p.Client, func(ev scene.Event, _ *yard.Boom) { got = append(got, ev) })
		scene.OnSpawn(p.Client, func(scene.ID, *yard.Rocket) { t.Error("it was shown") })
		for range 9 {
			id := scene.Spawn(st, yard.Rocket{})
			st.Emit(id, &yard.Boom{})
			st.Remove(id)
			want = append(want, scene.Event{ID: id, Gone: true, Tick: st.Tick()})
			r.Advance(period)
		}
		r.Advance(time.Second)
		assert.Equal(t, want, got)
	}
}

func TestThoseWhoOnlyHearAnEventAreNotToldWhoseItIs(t *testing.T) {
	r, st := play(t, near, nil)
	heard := map[int][]scene.ID{}
	for i, y := range []float32{0, 50, 200, 400} {
		p := r.join(clean)
		st.player(i).Pos[1] = y
		scene.On(p.Client, func(ev scene.Event, _ *yard.Spark) { heard[i] = append(heard[i], ev.ID) })
	}
	r.Advance(period)
	id := st.seats[0].Controlled()
	st.EmitWithin(id, 300, &yard.Spark{})
	r.Advance(time.Second)
	assert.Equal(t, map[int][]scene.ID{0: {id}, 1: {id}, 2: {0}}, heard)
}

func TestMessagesAndEventsKeepTheirOrder(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	p := r.join(awful)
	var got []uint32
	scene.On(p.Client, func(_ scene.Event, m *yard.Boom) { got = append(got, m.Serial) })
	st.Emit(p.Controlled(), &yard.Boom{Serial: 1})
	st.Broadcast(&yard.Boom{Serial: 2})
	require.NoError(t, st.seats[0].Send(&yard.Boom{Serial: 3}))
	st.Emit(p.Controlled(), &yard.Boom{Serial: 4})
	r.Advance(3 * time.Second)
	assert.Equal(t, []uint32{1, 2, 3, 4}, got)
}

func TestARequestIsAnsweredEvenBeforeTheWelcome(t *testing.T) {
	r, _ := play(t, scene.Config{}, func(st *stage) {
		scene.Answer(st.Scene, func(seat *scene.Seat, m *yard.Buy, reply message.Reply[yard.Bought]) {
			bag := scene.Get[yard.Player](st, seat.Controlled()).Bag
			bag[m.Item] += 5
			require.NoError(t, reply.Send(&yard.Bought{Count: bag[m.Item]}))
		})
	})
	p := r.dial(lossy, scene.DialOptions{})
	var count uint16
	require.NoError(t, scene.Call(p.Client, &yard.Buy{Item: 3}, func(reply *yard.Bought, err error) {
		require.NoError(t, err)
		count = reply.Count
		assert.Equal(t, count, p.me().Bag[3], "the state that it speaks of is there")
	}))
	r.Advance(2 * time.Second)
	assert.EqualValues(t, 5, count)
}

func TestAGamesMistakesAreLoggedAndHarmNobody(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	p := r.join(clean)
	st.Broadcast(&yard.Buy{})
	st.player(0).Health = 150
	r.Advance(time.Second)
	log := r.takeLog()
	assert.Contains(t, log, "a Buy was not sent")
	assert.Contains(t, log, "Health")
	assert.EqualValues(t, 150, st.player(0).Health, "the game's own value is left alone")
	assert.EqualValues(t, 100, p.me().Health)

	st.player(0).Health = 50
	r.Advance(time.Second)
	assert.EqualValues(t, 50, p.me().Health)
}

func TestAnEventBeforeATeleportGoesToThoseWhoSawOrHeardTheOldPlace(t *testing.T) {
	r, st := play(t, near, nil)
	witness, listener, stranger := r.join(lossy), r.join(lossy), r.join(lossy)
	st.player(1).Pos[1] = 130
	st.player(2).Pos[1] = -400
	id := scene.Spawn(st, yard.Truck{})
	r.Advance(time.Second)
	heard := map[*player][]uint32{}
	for _, p := range []*player{witness, listener, stranger} {
		scene.On(p.Client, func(ev scene.Event, m *yard.Boom) {
			assert.Equal(t, p != listener, ev.ID == id)
			heard[p] = append(heard[p], m.Serial)
		})
	}
	st.EmitWithin(id, 150, &yard.Boom{Serial: 1})
	scene.Get[yard.Truck](st, id).Pos[1] = -400
	st.Teleport(id)
	st.EmitWithin(id, 150, &yard.Boom{Serial: 2})
	r.Advance(2 * time.Second)
	assert.Equal(t, []uint32{1}, heard[witness])
	assert.Equal(t, []uint32{1}, heard[listener])
	assert.Equal(t, []uint32{1, 2}, heard[stranger])
}

func TestALateEventOfARemovedEntityNeverNamesAnother(t *testing.T) {
	r, st := play(t, scene.Config{Interval: 4}, nil)
	p := r.join(clean)
	var ids []scene.ID
	handled := 0
	scene.On(p.Client, func(ev scene.Event, m *yard.Boom) {
		handled++
		require.Equal(t, ids[m.Serial], ev.ID)
	})
	for range 60 {
		ids = append(ids, scene.Spawn(st, yard.Truck{}))
		for serial, id := range ids {
			st.Remove(id)
			st.Emit(id, &yard.Boom{Serial: uint32(serial)})
		}
		r.Advance(period)
	}
	assert.Greater(t, handled, 60)
}

func TestAnEntityThatIsRemovedWithAFieldOutOfRangeLeavesOnTime(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	p := r.join(clean)
	id := scene.Spawn(st, yard.Player{Health: 10, Bag: map[uint8]uint16{1: 1}})
	r.Advance(time.Second)
	var leftAt float64
	scene.OnLeave(p.Client, func(_ scene.ID, last *yard.Player) {
		leftAt = p.Moment()
		assert.EqualValues(t, 10, last.Health)
	})
	scene.Get[yard.Player](st, id).Health -= 30
	st.Remove(id)
	removedAt := st.Tick()
	r.Advance(2 * time.Second)
	assert.InDelta(t, removedAt, leftAt, 1)
}

func TestReferringToAnEntityDoesNotRoundItInMidTick(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	id := scene.Spawn(st, yard.Truck{})
	r.Advance(time.Second)
	truck := scene.Get[yard.Truck](st, id)
	truck.Pos[0] = 0.004
	assert.Equal(t, id, scene.RefTo[yard.Truck](st, id).ID)
	assert.Equal(t, float32(0.004), truck.Pos[0])
}
