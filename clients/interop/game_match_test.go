package interop

import (
	"math"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/clients/interop/internal/duel"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/predict"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/timeline"
	"github.com/gamewire/gamewire/reliable"
)

// Match.cs has the same.
const (
	snapshotChannel = iota + 2
	pingChannel
	inputChannel
	ownChannel
	shotChannel

	matchPeriod      = 20 * time.Millisecond
	targets, chestID = 16, 100
)

// A matchServer is the server's side of Match.cs.
type matchServer struct {
	*game
	router   *message.Router
	world    *replicate.World
	sender   *replicate.Sender
	beacon   timeline.Beacon
	inputs   *predict.Buffer
	history  *rewind.History[rewind.Body]
	score    duel.Score
	x, jumps uint64 // the player's
}

func match(r *rig) {
	srv, router := r.listenDuel(reliable.UnreliableSequenced, reliable.Unreliable, reliable.Unreliable, reliable.UnreliableSequenced, reliable.ReliableOrdered)
	m := &matchServer{
		router:  router,
		world:   must(replicate.NewWorld(replicate.Config{Kinds: []replicate.Entity{new(duel.Target), new(duel.Chest)}})),
		inputs:  must(predict.NewBuffer(predict.Config{MaxAge: time.Hour})), // the client counts on each, however busy the machine
		history: must(rewind.NewHistory(rewind.Config{}, rewind.BlendBodies)),
	}
	m.sender = m.world.NewSender()
	require.NoError(r, m.world.Set(chestID, &duel.Chest{Gold: 750}))
	message.Handle(router, func(c *reliable.Conn, p *duel.Pulse) { m.sent(router.Send(c, p)) })
	m.game = r.dial("match", r.relay(srv), srv).accept(srv, func(ev reliable.Event) {
		if m.world.Tick() > 0 { // what comes before the first tick is as good as lost
			m.hear(ev)
		}
	})
	r.Log(m.tick(matchPeriod, m.step))
	require.Zero(r, m.inputs.Stats().Excess, "inputs came faster than ticks")
}

func (m *matchServer) hear(ev reliable.Event) {
	switch {
	case ev.Kind == reliable.Delivered:
		m.sender.Ack(ev.Tag)
	case m.router.Dispatch(ev) || ev.Kind != reliable.Message:
	case ev.Channel == pingChannel:
		m.sent(ev.Conn.Send(pingChannel, must(m.beacon.Answer(nil, ev.Data, ev.At, time.Now()))))
	case ev.Channel == inputChannel:
		require.NoError(m, m.inputs.Receive(ev.Data, ev.At))
	case ev.Channel == shotChannel:
		m.judge(ev.Data)
	}
}

func (m *matchServer) step(now time.Time) {
	tick := m.world.Tick() + 1
	m.beacon.Tick(now, tick, matchPeriod)
	m.score.Epoch = now.UnixMicro() - m.beacon.Time(now).Microseconds() // afresh, since the wall clock may be set meanwhile
	require.NoError(m, m.history.Begin(now, tick))
	for id := range uint64(targets) {
		// Target 0 moves five times its radius a tick, so only a rewound shot can hit it.
		position := [3]float32{20, float32(tick) / 4, float32(math.Round(80*math.Sin(float64(tick*id)/100)) / 8)}
		require.NoError(m, m.world.Set(id, &duel.Target{Position: position}))
		require.NoError(m, m.history.Set(id, rewind.Body{Center: position, Radius: 0.05}))
	}
	m.world.Commit()
	m.snapshot(snapshotChannel, m.sender, replicate.View{All: true, Owned: []uint64{chestID}})

	if input, ok := m.inputs.Next(now); ok {
		m.x, m.jumps = m.x+uint64(input[0]), m.jumps+digit(input[0] == 0)
		if m.inputs.Ack().Applied == 50 {
			m.x += 1000 // a shove, which the client cannot foresee
		}
	}
	var w bitstream.Writer
	m.inputs.Ack().Write(&w)
	w.WriteBits(m.x, 32)
	w.WriteBits(m.jumps, 32)
	m.sent(m.conn.Send(ownChannel, w.Bytes()))
}

// judge requires a hit of every shot that the link did not hold up for too long.
func (m *matchServer) judge(shot []byte) {
	var r bitstream.Reader
	var stamp rewind.Stamp
	r.Reset(shot)
	stamp.Read(&r)
	ray := rewind.Ray{Origin: [3]float32{0, r.ReadFloat32(), 0}, Direction: [3]float32{1, 0, 0}}
	require.NoError(m, r.Err())
	view, verdict := m.history.Rewind(time.Now(), &stamp, m.conn.Stats().RTT)
	require.NotEqual(m, rewind.Impossible, verdict)
	if verdict == rewind.Granted {
		_, hit := rewind.Cast(view, ray, func(id uint64) bool { return id != 0 })
		require.True(m, hit, "a shot at %v, drawn from %v, hits", ray.Origin, stamp.Span)
		m.score.Hits++
		m.sent(m.router.Send(m.conn, &m.score))
	}
}
