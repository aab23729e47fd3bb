package predict_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/internal/duplex"
	"github.com/gamewire/gamewire/game/predict"
)

const (
	ms     = time.Millisecond
	period = time.Second / 60
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func at(d time.Duration) time.Time {
	return time.Unix(1_700_000_000, 0).Add(d)
}

func equal[T comparable](a, b T) bool { return a == b }

// A player's position depends on every input, and on their order.
type player struct {
	position uint32
	shots    uint32
	jammed   bool
}

// step moves by the input, and fires on every sixteenth value.
func (p player) step(input byte) (next player, fired bool) {
	p.position = 31*p.position + uint32(input)
	if fired = input%16 == 0 && !p.jammed; fired {
		p.shots++
	}
	return p, fired
}

// A lag is the time from an input's making to its tick.
type lag struct {
	tick time.Time
	age  time.Duration
}

// A match is a server, at 60 Hz unless told, and a client at 144 Hz, joined through reliable on netsim.
type match struct {
	*duplex.Pair
	t *testing.T

	buffer *predict.Buffer
	period time.Duration
	actual player
	stop   func()
	waited time.Duration // the sum of the acks' waits
	lags   []lag
	silent int // ticks at which no message came

	sender    *predict.Sender
	predictor *predict.Predictor[player, byte]
	effects   predict.Effects[uint32]
	clock     func() time.Time
	made      uint64
	madeAt    []time.Time // by number, less one
	mayFlush  func() bool

	corrections, started, confirmed, cancelled int
}

func newMatch(t *testing.T, seed uint64, links string) *match {
	return newMatchAt(t, seed, links, period)
}

func newMatchAt(t *testing.T, seed uint64, links string, period time.Duration) *match {
	m := &match{
		period: period,
		Pair:   must(duplex.New(seed, links)),
		t:      t,
		buffer: must(predict.NewBuffer(predict.Config{})),
		sender: must(predict.NewSender(predict.Config{}, period)),
	}
	m.clock = m.Now
	m.mayFlush = func() bool { return true }
	m.predictor = must(predict.NewPredictor(predict.Config{}, player{}, func(p player, input byte, number uint64) player {
		p, fired := p.step(input)
		if fired && m.effects.Fire(number, p.shots) {
			m.started++
		}
		return p
	}, equal))
	m.stop = m.Every(period, m.tick)
	m.Every(time.Second/144, m.frame)
	return m
}

func (m *match) tick() {
	heard := false
	for ev := range duplex.Messages(m.Server) {
		require.NoError(m.t, m.buffer.Receive(ev.Data, ev.At))
		heard = true
	}
	if !heard {
		m.silent++
	}
	if input, ok := m.buffer.Next(m.Now()); ok {
		require.Equal(m.t, byte(m.buffer.Ack().Applied), input[0])
		m.actual, _ = m.actual.step(input[0])
		m.lags = append(m.lags, lag{m.Now(), m.Now().Sub(m.madeAt[m.buffer.Ack().Applied-1])})
		m.waited += m.buffer.Ack().Wait
	}
	var w bitstream.Writer
	m.buffer.Ack().Write(&w)
	w.WriteBits(uint64(m.actual.position), 32)
	w.WriteBits(uint64(m.actual.shots), 32)
	w.WriteBool(m.actual.jammed)
	require.NoError(m.t, m.ToClient.Send(duplex.Sequenced, w.Bytes()))
	m.Server.Flush()
}

func (m *match) frame() {
	for ev := range duplex.Messages(m.Client) {
		m.hear(ev.Data)
	}
	for range m.sender.Due(m.clock()) {
		m.made++
		m.madeAt = append(m.madeAt, m.Now())
		m.predictor.Apply(must(m.sender.Add([]byte{byte(m.made)})), byte(m.made))
	}
	if m.sender.Ready() && m.mayFlush() {
		require.NoError(m.t, m.ToServer.Send(duplex.Unreliable, m.sender.Append(nil)))
		m.Client.Flush()
	}
}

func (m *match) hear(message []byte) {
	var r bitstream.Reader
	var ack predict.Ack
	r.Reset(message)
	ack.Read(&r)
	actual := player{uint32(r.ReadBits(32)), uint32(r.ReadBits(32)), r.ReadBool()}
	require.NoError(m.t, r.Err())
	require.NoError(m.t, m.sender.Ack(ack))

	for shot := actual.shots; shot > 0 && shot+8 > actual.shots; shot-- {
		m.effects.Confirm(shot)
	}
	if m.predictor.Reconcile(ack.Applied, actual) {
		m.corrections++
	}
	for _, confirmed := range m.effects.Settle(ack.Applied) {
		if confirmed {
			m.confirmed++
		} else {
			m.cancelled++
		}
	}
}

// measure runs on, and returns the share of ticks without an input, and the mean of the acks' waits.
func (m *match) measure(d time.Duration) (starved float64, wait time.Duration) {
	before := m.buffer.Stats()
	m.waited = 0
	m.Advance(d)
	applied, missed := m.buffer.Stats().Applied-before.Applied, m.buffer.Stats().Starved-before.Starved
	return float64(missed) / float64(applied+missed), m.waited / time.Duration(applied)
}

// requireReconciled checks that the prediction is the server's state and the inputs that are still to come.
func (m *match) requireReconciled(msgAndArgs ...any) {
	want := m.actual
	for n := m.buffer.Ack().Applied + 1; n <= m.made; n++ {
		want, _ = want.step(byte(n))
	}
	require.Equal(m.t, want, m.predictor.State(), msgAndArgs...)
}

// ages returns the lags of the inputs applied after a time, in rising order.
func (m *match) ages(after time.Time) (ages []time.Duration) {
	for _, l := range m.lags {
		if l.tick.After(after) {
			ages = append(ages, l.age)
		}
	}
	slices.Sort(ages)
	return ages
}
