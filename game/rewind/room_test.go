package rewind_test

import (
	"context"
	"math"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/predict"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/game/timeline"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// These tests follow what the package comments of timeline, predict and rewind say about rooms.

const tickChannel, clockChannel, noticeChannel = 0, 1, 2

// An avatar is the predicted state. It counts the inputs that were meant for its room.
type avatar struct{ room, steps uint64 }

func (a avatar) step(meantFor, _ uint64) avatar {
	if meantFor == a.room {
		a.steps++
	}
	return a
}

// targetAt says where a room's target is at a tick.
func targetAt(room, tick uint64) vec { return vec{float32(room), float32(tick * tick % 97)} }

// A guest is what the server keeps of the one player, from room to room.
type guest struct {
	sync.Mutex
	inputs   *predict.Buffer
	avatar   avatar
	tick     room.Tick     // the latest of its room
	work     time.Duration // what a tick takes
	strays   int           // inputs that were meant for another room
	hits     int
	verdicts map[rewind.Verdict]int
}

// A hall is a room in which each input is a shot at a target.
type hall struct {
	*guest
	t       *testing.T
	id      uint64
	normal  time.Duration
	conn    *reliable.Conn
	beacon  timeline.Beacon
	history *rewind.History[vec]
}

func (h *hall) Join(c *reliable.Conn)       { h.conn = c }
func (h *hall) Leave(*reliable.Conn, error) { h.conn = nil }

func (h *hall) Handle(ev reliable.Event) {
	h.Lock()
	defer h.Unlock()
	switch {
	case ev.Kind != reliable.Message:
	case ev.Channel == tickChannel:
		assert.NoError(h.t, h.inputs.Receive(ev.Data, ev.At))
	default:
		if pong, err := h.beacon.Answer([]byte{byte(h.id)}, ev.Data, ev.At, time.Now()); err == nil {
			assert.NoError(h.t, ev.Conn.Send(clockChannel, pong))
			ev.Conn.Flush()
		}
	}
}

func (h *hall) Tick(t room.Tick) {
	h.beacon.Tick(t.Due, t.Number, t.Period)
	gameTime := time.Time{}.Add(time.Duration(t.Number) * h.normal)
	assert.NoError(h.t, h.history.Begin(gameTime, t.Number))
	assert.NoError(h.t, h.history.Set(1, targetAt(h.id, t.Number)))
	if h.conn != nil {
		time.Sleep(h.play(t, gameTime))
	}
}

func (h *hall) play(t room.Tick, gameTime time.Time) (work time.Duration) {
	h.Lock()
	defer h.Unlock()
	h.tick, h.avatar.room = t, h.id
	if input, ok := h.inputs.Next(t.Due); ok {
		var r bitstream.Reader
		r.Reset(input)
		meantFor := r.ReadUvarint()
		if h.avatar = h.avatar.step(meantFor, 0); meantFor == h.id {
			h.judge(&r, gameTime)
		} else {
			h.strays++
		}
	}
	var w bitstream.Writer
	w.WriteUvarint(h.id)
	w.WriteUvarint(t.Number)
	w.WriteUvarint(h.avatar.steps)
	h.inputs.Ack().Write(&w)
	assert.NoError(h.t, h.conn.Send(tickChannel, w.Bytes()))
	return h.work
}

func (h *hall) judge(r *bitstream.Reader, gameTime time.Time) {
	var stamp rewind.Stamp
	aim := r.ReadFloat32()
	stamp.Read(r)
	assert.NoError(h.t, r.Err())
	view, verdict := h.history.Rewind(gameTime, &stamp, h.conn.Stats().RTT)
	h.verdicts[verdict]++
	if target, _ := view.Get(1); math.Abs(float64(target[1]-aim)) < 0.01 {
		h.hits++
	}
}

// A visitor is the client, at 100 frames a second.
type visitor struct {
	t      *testing.T
	socket *netsim.Socket
	e      *reliable.Endpoint
	conn   *reliable.Conn

	room        uint64
	notice      room.Notice
	clock       timeline.Clock
	playout     *timeline.Playout
	track       *timeline.Track[vec]
	sender      *predict.Sender
	predictor   *predict.Predictor[avatar, uint64]
	corrections int
}

func (v *visitor) play(d time.Duration) {
	for range d / (10 * ms) {
		time.Sleep(10 * ms)
		for ev := range v.e.Poll() {
			switch {
			case ev.Kind != reliable.Message:
			case ev.Channel == tickChannel:
				v.receive(ev)
			case ev.Channel == noticeChannel:
				v.notice = must(room.ParseNotice(ev.Data))
				v.followNotice()
			case uint64(ev.Data[0]) == v.room:
				require.NoError(v.t, v.clock.Pong(ev.Data[1:], ev.At))
			}
		}
		if v.room != 0 {
			v.frame(time.Now())
		}
	}
}

func (v *visitor) followNotice() {
	if n := v.notice; n.Room == v.room && n.Room != 0 {
		require.NoError(v.t, v.clock.SetPeriod(n.Tick, n.Period))
		require.NoError(v.t, v.playout.SetPeriod(n.Tick, n.Period))
		require.NoError(v.t, v.sender.SetPeriod(n.Period))
	}
}

func (v *visitor) receive(ev reliable.Event) {
	var r bitstream.Reader
	var ack predict.Ack
	r.Reset(ev.Data)
	id, tick, steps := r.ReadUvarint(), r.ReadUvarint(), r.ReadUvarint()
	ack.Read(&r)
	require.NoError(v.t, r.Err())
	if id != v.room {
		v.room = id
		v.clock.Reset()
		v.playout.Reset()
		v.track.Reset()
		v.followNotice()
	}
	v.playout.Arrived(tick, ev.At)
	v.track.Add(tick, targetAt(id, tick))
	require.NoError(v.t, v.sender.Ack(ack))
	if v.predictor.Reconcile(ack.Applied, avatar{id, steps}) {
		v.corrections++
	}
}

func (v *visitor) frame(now time.Time) {
	v.clock.Tick(now)
	shown, span, _ := v.track.At(v.playout.Tick(now))
	stamp := rewind.Stamp{Span: v.playout.Span()}
	stamp.Add(1, span)
	for range v.sender.Due(now) {
		var w bitstream.Writer
		w.WriteUvarint(v.room)
		w.WriteFloat32(shown[1])
		stamp.Write(&w)
		v.predictor.Apply(must(v.sender.Add(w.Bytes())), v.room)
	}
	if v.sender.Ready() {
		require.NoError(v.t, v.conn.Send(tickChannel, v.sender.Append(nil)))
	}
	if ping, due := v.clock.Ping(nil, now); due {
		require.NoError(v.t, v.conn.Send(clockChannel, ping))
	}
	v.e.Flush()
}

// A venue is a host with a room at 20 Hz and one at 50 Hz, on goroutines. The visitor starts in the first.
type venue struct {
	*visitor
	guest  *guest
	rooms  []*room.Room
	placed chan *reliable.Conn
}

func withVenue(t *testing.T, inputs predict.Config, test func(*testing.T, *venue)) {
	synctest.Test(t, func(t *testing.T) {
		network := netsim.NewRealTime(1)
		cfg := reliable.Config{Channels: []reliable.Channel{{Mode: reliable.UnreliableSequenced}, {Mode: reliable.Unreliable}, {Mode: reliable.ReliableLatest}}}
		srv := must(reliable.NewServer(must(network.Listen("127.0.0.1:4000")), cfg))
		defer srv.Close()
		v := &venue{
			visitor: newVisitor(t, network, cfg, srv),
			guest:   &guest{inputs: must(predict.NewBuffer(inputs)), verdicts: map[rewind.Verdict]int{}},
			placed:  make(chan *reliable.Conn, 1),
		}
		defer v.e.Close()
		host := must(room.NewHost(srv, room.HostConfig{NoticeChannel: noticeChannel, Place: func(c *reliable.Conn) error {
			v.placed <- c
			return v.rooms[0].Add(c)
		}}))
		for _, normal := range []time.Duration{50 * ms, 20 * ms} {
			v.rooms = append(v.rooms, must(host.Open(room.Config{Period: normal, New: func(r *room.Room) room.Game {
				return &hall{guest: v.guest, t: t, id: r.ID(), normal: normal, history: must(rewind.NewHistory(rewind.Config{}, timeline.Lerp))}
			}})))
		}
		ctx, cancel := context.WithCancel(t.Context())
		var wg sync.WaitGroup
		wg.Go(func() { assert.NoError(t, host.Run(ctx)) })
		defer wg.Wait()
		defer cancel()
		v.play(5 * time.Second)
		test(t, v)
	})
}

func newVisitor(t *testing.T, network *netsim.Network, cfg reliable.Config, srv *reliable.Endpoint) *visitor {
	v := &visitor{
		t: t, socket: must(network.Listen("127.0.0.2:0")),
		playout:   must(timeline.NewPlayout(timeline.PlayoutConfig{Period: 50 * ms})),
		track:     timeline.NewTrack(timeline.Lerp),
		sender:    must(predict.NewSender(predict.Config{}, 50*ms)),
		predictor: must(predict.NewPredictor(predict.Config{}, avatar{}, avatar.step, func(a, b avatar) bool { return a == b })),
	}
	link := netsim.Link{Delay: 50 * ms, Jitter: 5 * ms, Loss: 0.02}
	require.NoError(t, v.socket.SetLinks(link, link))
	v.e = must(reliable.NewClient(v.socket, cfg))
	v.conn = must(v.e.Connect(srv.LocalAddr().String(), reliable.ConnectOptions{ServerKey: srv.PublicKey()}))
	return v
}

// requireInStep plays 100 ticks, in which the client must keep time, predict rightly and hit.
func (v *venue) requireInStep(phase string) {
	g := v.guest
	g.Lock()
	before, hits, corrections, length := g.inputs.Stats(), g.hits, v.corrections, 100*g.tick.Period
	g.Unlock()
	v.play(length)

	g.Lock()
	defer g.Unlock()
	now, stats := time.Now(), g.inputs.Stats()
	moment := float64(g.tick.Number) + float64(now.Sub(g.tick.Due))/float64(g.tick.Period)
	behind := time.Duration((moment - v.playout.Tick(now)) * float64(g.tick.Period))
	assert.InDelta(v.t, moment, v.clock.Tick(now), 0.25, "%s: the clock", phase)
	assert.Greater(v.t, behind, 45*ms+g.tick.Period, "%s: the view", phase)
	assert.Less(v.t, behind, 65*ms+g.work+3*g.tick.Period, "%s: the view", phase)
	assert.GreaterOrEqual(v.t, stats.Applied-before.Applied, uint64(95), "%s: inputs", phase)
	assert.Less(v.t, g.inputs.Ack().Wait, 3*g.tick.Period, "%s: inputs", phase)
	assert.EqualValues(v.t, stats.Applied-before.Applied, g.hits-hits, "%s: hits", phase)
	assert.Equal(v.t, corrections, v.corrections, "%s: corrections", phase)
	assert.Zero(v.t, stats.Excess, phase)
	assert.Zero(v.t, g.verdicts[rewind.Impossible], phase)
}

func TestAClientKeepsInStepWithAnOverloadedRoom(t *testing.T) {
	withVenue(t, predict.Config{}, func(t *testing.T, v *venue) {
		for _, work := range []time.Duration{150 * ms, 400 * ms, 0} {
			v.guest.Lock()
			v.guest.work = work
			v.guest.Unlock()
			v.play(45 * time.Second)
			require.InEpsilon(t, max(work*100/85, 50*ms), v.notice.Period, 0.03)
			v.requireInStep(work.String() + " of work")
		}
		v.guest.Lock()
		defer v.guest.Unlock()
		assert.LessOrEqual(t, uint64(v.corrections), 1+v.guest.inputs.Stats().Dropped, "only the first state and drops are surprises")
	})
}

func TestMovesBetweenRoomsDuringStallsApplyNoInputTwiceOrInTheWrongRoom(t *testing.T) {
	// None is dropped, so that every input of a stall is put to the test.
	withVenue(t, predict.Config{MaxAge: time.Minute}, func(t *testing.T, v *venue) {
		conn := <-v.placed
		for i, stall := range []func(time.Duration){func(time.Duration) {}, v.socket.Outage, v.socket.Freeze} {
			for _, r := range []*room.Room{v.rooms[1], v.rooms[0]} {
				stall(4 * time.Second)
				v.play(time.Duration(i) * 1950 * ms)
				require.NoError(t, r.Add(conn))
				v.play(15 * time.Second)
				require.Equal(t, r.ID(), v.room)
				v.requireInStep("after a move")
			}
		}
		g := v.guest
		g.Lock()
		defer g.Unlock()
		assert.Equal(t, g.inputs.Ack().Applied, g.avatar.steps+uint64(g.strays))
		assert.Greater(t, g.strays, 64)
		assert.Equal(t, 7, v.corrections, "one for each room entered")
	})
}
