package room_test

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const ms = time.Millisecond

// threaded runs a test on rooms that have goroutines, where a sleep stands for work.
func threaded(t *testing.T, test func(w *world, stop func())) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, netsim.NewRealTime(1))
		ctx, cancel := context.WithCancel(t.Context())
		var wg sync.WaitGroup
		wg.Go(func() { assert.NoError(t, w.host.Run(ctx)) })
		stop := func() { cancel(); wg.Wait() }
		defer stop()
		test(w, stop)
	})
}

func TestTicksKeepToTheirScheduleWhenSteppedUnevenly(t *testing.T) {
	w := newWorld(t, netsim.New(1))
	var ticks []room.Tick
	r := w.open(room.Config{Period: 50 * ms}, script{tick: func(t room.Tick) { ticks = append(ticks, t) }})
	start := w.net.Now()
	w.host.Step()
	w.net.Every(49*ms, w.host.Step)
	w.net.Advance(49 * 200 * ms)

	require.Len(t, ticks, 49*200/50+1)
	for i, tick := range ticks {
		require.Equal(t, room.Tick{Number: uint64(i + 1), Due: start.Add(time.Duration(i) * 50 * ms), Period: 50 * ms}, tick)
	}
	require.Zero(t, r.Status().Late)
}

func TestSetOnTickReachesRoomsThatAreAlreadyOpen(t *testing.T) {
	w := newWorld(t, netsim.New(1))
	w.host.Step()
	w.net.Every(10*ms, w.host.Step)
	heard := 0
	w.host.SetOnTick(func(time.Duration, bool) { heard++ })
	w.net.Advance(time.Second)
	require.Equal(t, 20, heard, "the lobby ticks at 20 Hz")

	w.host.SetOnTick(nil)
	w.net.Advance(time.Second)
	require.Equal(t, 20, heard, "the lobby ticks at 20 Hz")
}

func TestAnOverloadedRoomSlowsSmoothlyTellsItsClientsAndRecovers(t *testing.T) {
	threaded(t, func(w *world, stop func()) {
		var ticks []room.Tick
		work := 10 * ms
		r := w.open(room.Config{}, script{tick: func(t room.Tick) { ticks = append(ticks, t); time.Sleep(work) }})
		w.place = func(c *reliable.Conn) error { return r.Add(c) }
		a := w.dial("a")
		play := func(load, d time.Duration) room.Notice {
			require.NoError(w, r.Do(func() { work = load }))
			for range d / (10 * ms) {
				time.Sleep(10 * ms)
				a.poll()
			}
			return a.notices[len(a.notices)-1]
		}

		require.Equal(w, 1.0, play(10*ms, time.Second).Dilation())
		overloaded := play(150*ms, 10*time.Second)
		require.InEpsilon(w, 150/0.85/50, overloaded.Dilation(), 0.03)
		require.Equal(w, r.Status().Period, overloaded.Period)
		require.InEpsilon(w, 3, r.Status().Load, 0.02)
		told := len(a.notices)
		play(150*ms, 10*time.Second)
		require.LessOrEqual(w, len(a.notices), told+1, "a steady load needs no more notices")
		require.Equal(w, 1.0, play(10*ms, 10*time.Second).Dilation())
		require.Zero(w, w.lobby.Status().Late, "other rooms are not slowed")

		stop()
		for i, tick := range ticks[1:] {
			require.Equal(w, ticks[i].Number+1, tick.Number)
			require.InEpsilon(w, ticks[i].Period, tick.Period, 0.053)
		}
		for _, n := range a.notices {
			require.Equal(w, ticks[n.Tick-1].Period, n.Period)
		}
	})
}

func TestAHitchIsNeitherMadeUpForNorMistakenForOverload(t *testing.T) {
	threaded(t, func(w *world, stop func()) {
		var began []time.Time
		r := w.open(room.Config{}, script{tick: func(t room.Tick) {
			assert.Equal(w, 50*ms, t.Period)
			if began = append(began, time.Now()); t.Number == 10 {
				time.Sleep(5 * time.Second)
			}
		}})
		time.Sleep(7 * time.Second)
		stop()
		require.Equal(w, 5*time.Second, began[10].Sub(began[9]))
		require.Equal(w, 50*ms, began[11].Sub(began[10]))
		require.EqualValues(w, 1, r.Status().Late)
	})
}

func TestDilationStopsAtItsLimit(t *testing.T) {
	threaded(t, func(w *world, _ func()) {
		r := w.open(room.Config{MaxDilation: 2}, script{tick: func(room.Tick) { time.Sleep(time.Second) }})
		time.Sleep(time.Minute)
		require.Equal(w, 100*ms, r.Status().Period)
		require.InDelta(w, 60, r.Status().Ticks, 1)
	})
}

func TestRoomsThatOverloadTheCoresTogetherAllSlowAlike(t *testing.T) {
	threaded(t, func(w *world, _ func()) {
		// 50 rooms of 4 ms need 100 ms of two cores for each tick.
		cores := make(chan struct{}, 2)
		var rooms []*room.Room
		for range 50 {
			rooms = append(rooms, w.open(room.Config{}, script{tick: func(room.Tick) {
				cores <- struct{}{}
				time.Sleep(4 * ms)
				<-cores
			}}))
		}
		time.Sleep(20 * time.Second)
		for _, r := range rooms {
			require.InDelta(w, 110*ms, r.Status().Period, float64(25*ms))
			require.InDelta(w, 200, r.Status().Ticks, 20)
		}
	})
}

func TestPlayersThatMoveAtRandomAreInOneRoomAtATime(t *testing.T) {
	threaded(t, func(w *world, stop func()) {
		const names = "abcdefgh"
		var zone *room.Zone
		zone = must(w.host.NewZone(w.config(room.Config{Name: "zone", Capacity: 3, Period: 7 * ms, CloseAfter: 10 * ms},
			script{message: func(c *reliable.Conn, _ string) { _, _ = zone.Add(c) }}), 0))
		var clients []*client
		for name := range strings.SplitSeq(names, "") {
			clients = append(clients, w.dial(name))
		}
		time.Sleep(time.Second)
		rng := rand.New(rand.NewPCG(1, 2))
		for range 3000 {
			i := rng.IntN(len(names))
			c, rooms := w.conn(names[i:i+1]), w.host.Rooms()
			switch r := rooms[rng.IntN(len(rooms))]; rng.IntN(8) {
			case 0:
				if r != w.lobby {
					r.Close()
				}
			case 1, 2:
				must(zone.Add(c))
			case 3, 4:
				_ = r.Add(c)
			default:
				clients[i].say("x")
				w.note("sent")
			}
			time.Sleep(time.Duration(rng.IntN(3)) * ms)
		}
		time.Sleep(time.Second)
		seated := 0
		for _, r := range w.host.Rooms() {
			seated += r.Status().Players
		}
		require.Equal(w, len(names), seated)
		stop()

		events, in := w.take(), map[string]string{}
		require.Len(w, matching(events, "says"), len(matching(events, "sent")))
		for _, e := range events {
			switch f := strings.Fields(e); {
			case len(f) == 3 && f[1] == "join":
				require.Empty(w, in[f[2]], e)
				in[f[2]] = f[0]
			case len(f) == 3 && f[1] == "leave":
				require.Equal(w, f[0], in[f[2]], e)
				delete(in, f[2])
			case len(f) == 4:
				require.Equal(w, f[0], in[f[1]], e)
			}
		}
		require.Empty(w, in)
	})
}

func TestRunClosesItsRoomsAndLeavesPlayersConnected(t *testing.T) {
	threaded(t, func(w *world, stop func()) {
		a := w.dial("a")
		time.Sleep(time.Second)
		require.NoError(w, w.lobby.Do(func() { w.note("task") }))
		stop()
		require.Equal(w, []string{"lobby: join a", "task", "lobby: leave a", "lobby: close"}, w.take())
		require.NoError(w, a.poll().err)
		require.ErrorIs(w, w.lobby.Do(func() {}), room.ErrClosed)
		_, err := w.host.Open(w.config(room.Config{}, script{}))
		require.ErrorIs(w, err, room.ErrClosed)
		require.Error(w, w.host.Run(w.Context()))
		require.Panics(w, w.host.Step)
	})
}

func TestRunEndsWithItsEndpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, netsim.NewRealTime(1))
		w.dial("a")
		time.AfterFunc(time.Second, func() { w.srv.Close() })
		require.ErrorIs(t, w.host.Run(t.Context()), reliable.ErrEndpointClosed)
		require.Equal(t, []string{"closed a"}, matching(w.take(), "closed"))
	})
}

func TestDoIsBounded(t *testing.T) {
	w := newVirtualWorld(t)
	ran := 0
	for range 1024 {
		require.NoError(t, w.lobby.Do(func() { ran++ }))
	}
	require.ErrorIs(t, w.lobby.Do(func() { ran++ }), room.ErrBusy)
	w.settle()
	require.Equal(t, 1024, ran)
}

func TestBadConfigurationsAreRefusedByName(t *testing.T) {
	w := newVirtualWorld(t)
	for field, cfg := range map[string]room.Config{
		"Period": {Period: 20}, "MaxDilation": {MaxDilation: math.NaN()}, "Capacity": {Capacity: -1}, "CloseAfter": {CloseAfter: -1},
	} {
		_, err := w.host.Open(w.config(cfg, script{}))
		require.ErrorContains(t, err, field)
	}
	_, err := w.host.Open(room.Config{})
	require.ErrorContains(t, err, "New")
	_, err = w.host.NewZone(w.config(room.Config{}, script{}), 0)
	require.ErrorContains(t, err, "Capacity")
	_, err = room.NewHost(w.srv, room.HostConfig{})
	require.ErrorContains(t, err, "Place")
}

func TestNoticesNeedAReliableLatestChannel(t *testing.T) {
	n := netsim.New(1)
	srv := must(reliable.NewServer(must(n.Listen("127.0.0.1:4000")), reliable.Config{Channels: []reliable.Channel{
		{Mode: reliable.ReliableOrdered}, {Mode: reliable.Unreliable}, {Mode: reliable.ReliableLatest},
	}}))
	defer srv.Close()
	for channel, good := range map[int]bool{-1: false, 0: true, 1: false, 2: true, 3: false} {
		_, err := room.NewHost(srv, room.HostConfig{Place: func(*reliable.Conn) error { return nil }, NoticeChannel: channel})
		if good {
			require.NoError(t, err, channel)
		} else {
			require.ErrorContains(t, err, "not a ReliableLatest channel", channel)
		}
	}
}
