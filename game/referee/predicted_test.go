package referee_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/predict"
	"github.com/gamewire/gamewire/game/referee"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/timeline"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A shooter is a client of a game with prediction and rewind. It fires in each input.
type shooter struct {
	user      string
	signal    string // that should catch it
	window    int    // 64 is the server's
	extra     int    // inputs that it makes each frame, beyond those that are due
	foresight uint64 // ticks that it adds to its stamps
}

var shooters = []shooter{
	{user: "honest", window: 64},
	{user: "flooder", signal: referee.SignalInputRate, window: 80, extra: 80}, // a slower flood is dropped for its age, within the window
	{user: "seer", signal: referee.SignalRewind, window: 64, foresight: 40},
}

func (s shooter) shoot(t *testing.T, n *netsim.Network, client *reliable.Endpoint) {
	inputs := must(predict.NewSender(predict.Config{Window: s.window}, period))
	playout := must(timeline.NewPlayout(timeline.PlayoutConfig{Period: period, Interval: 1}))
	var conn *reliable.Conn
	var r bitstream.Reader
	var w bitstream.Writer
	n.Every(period/2, func() {
		for ev := range client.Poll() {
			require.NoError(t, ev.Err, s.user)
			if ev.Kind == reliable.Message {
				var ack predict.Ack
				r.Reset(ev.Data[8:])
				ack.Read(&r)
				check(inputs.Ack(ack))
				playout.Arrived(binary.LittleEndian.Uint64(ev.Data), ev.At)
				conn = ev.Conn
			}
		}
		if conn == nil {
			return
		}
		playout.Tick(n.Now())
		stamp := rewind.Stamp{Span: playout.Span()}
		stamp.Span.From += s.foresight
		stamp.Span.To += s.foresight
		w.Reset(nil)
		stamp.Write(&w)
		for range min(inputs.Due(n.Now())+s.extra, s.window-inputs.Pending()) {
			must(inputs.Add(w.Bytes()))
		}
		if inputs.Ready() {
			check(conn.Send(0, inputs.Append(nil)))
			client.Flush()
		}
	})
}

// playPredictedMatch reports what docs/referee.md says to, and all of it, with no limit on how often.
func playPredictedMatch(t *testing.T, up, down netsim.Link, length time.Duration) {
	n, signer, j := netsim.New(2), reliable.TokenSigner{1}, newJudge(t, referee.Config{})
	cfg := reliable.Config{Channels: []reliable.Channel{{Mode: reliable.Unreliable}}, TokenKeys: []reliable.TokenKey{signer.Public()}}
	server := must(reliable.NewServer(must(n.Listen("127.0.0.1:4000")), cfg))
	for _, s := range shooters {
		socket := must(n.Listen("127.0.0.2:0"))
		check(socket.SetLinks(up, down))
		s.shoot(t, n, dial(n, socket, server, signer, s.user, reliable.Config{Channels: cfg.Channels}))
	}

	history := must(rewind.NewHistory(rewind.Config{}, rewind.BlendBodies))
	verdicts := map[rewind.Verdict]int{} // of the honest
	var tick uint64
	var r bitstream.Reader
	var w bitstream.Writer
	n.Every(period, func() {
		tick++
		check(history.Begin(n.Now(), tick))
		for ev := range server.Poll() {
			require.NoError(t, ev.Err)
			if ev.Kind == reliable.Connected {
				ev.Conn.SetUserData(must(predict.NewBuffer(predict.Config{Window: 64})))
				continue
			}
			inputs := ev.Conn.UserData().(*predict.Buffer)
			excess := inputs.Stats().Excess
			if check(inputs.Receive(ev.Data, ev.At)); inputs.Stats().Excess > excess {
				check(j.Report(ev.At, ev.Conn.Token().User, referee.SignalInputRate, 1))
			}
		}
		for c := range server.DefaultGroup().Conns() {
			inputs, user := c.UserData().(*predict.Buffer), c.Token().User
			if input, ok := inputs.Next(n.Now()); ok {
				var stamp rewind.Stamp
				r.Reset(input)
				stamp.Read(&r)
				check(r.Err())
				_, verdict := history.Rewind(n.Now(), &stamp, c.Stats().RTT)
				if verdict == rewind.Impossible {
					check(j.Report(n.Now(), user, referee.SignalRewind, 1))
				}
				if user == "honest" {
					verdicts[verdict]++
				}
			}
			w.Reset(nil)
			inputs.Ack().Write(&w)
			check(c.Send(0, append(binary.LittleEndian.AppendUint64(nil, tick), w.Bytes()...)))
		}
		server.Flush()
	})
	n.Advance(length)
	j.sync(n.Now())

	require.Greater(t, verdicts[rewind.Granted]+verdicts[rewind.Capped], int(length/period)/2)
	for _, s := range shooters {
		if c := j.Lookup(n.Now(), s.user); s.signal == "" {
			assert.Empty(t, c.Evidence)
		} else {
			assert.NotZero(t, c.Flagged, s.user)
			assert.Equal(t, c.Score, c.Evidence[s.signal], "%s is accused of what it did, and no more", s.user)
		}
	}
	t.Logf("predicted: the honest player's shots were %v", verdicts)
}
