package interop

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/predict"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/timeline"
)

// parity plays seeded sessions in Go, and writes down each of the client's calls
// with its results. Parity.cs and script.ts make the same calls, and must get the same.
func parity(r *rig) {
	var script strings.Builder
	for seed := range uint64(12) {
		s := newSession(r, &script, seed)
		for range 800 {
			s.frame()
		}
	}
	lines := strings.Count(script.String(), "\n")
	require.Equal(r, strconv.Itoa(lines), r.start("script", r.file(script.String())).wait())
}

// A session is a client and a server on a link with loss, reordering, damage and
// outages. Both sides hitch, and the server changes period and room. Times are
// whole microseconds, which a TimeSpan can hold.
type session struct {
	*rig
	script   *strings.Builder
	rng      *rand.Rand
	now      time.Time
	jitter   time.Duration
	outage   time.Time // ends then
	inFlight []flight

	beacon   timeline.Beacon
	buffer   *predict.Buffer
	tick     uint64
	period   time.Duration
	nextTick time.Time
	position int

	clock     timeline.Clock
	playout   *timeline.Playout
	track     *timeline.Track[[3]float32]
	reckoner  timeline.Reckoner
	sender    *predict.Sender
	predictor *predict.Predictor[int, int]
	effects   predict.Effects[int]
	started   int // effects
}

type flight struct {
	at     time.Time
	arrive func(at time.Time)
}

func newSession(r *rig, script *strings.Builder, seed uint64) *session {
	s := &session{rig: r, script: script, rng: rand.New(rand.NewPCG(seed, 1)), now: time.Unix(0, 0), nextTick: time.Unix(0, 0)}
	s.period, s.jitter = 8*time.Millisecond+s.upTo(60*time.Millisecond), s.upTo(80*time.Millisecond)
	cfg := predict.Config{Window: int(seed%3) * 12}
	view := timeline.PlayoutConfig{Period: s.period, Interval: int(seed % 4), MaxMargin: time.Duration(seed%2) * 90 * time.Millisecond}
	policy := timeline.Policy{SecondOrderBelow: 4, HermiteBelow: 7, Duration: view.MaxMargin}
	s.reckoner = timeline.Reckoner{Limit: view.MaxMargin, Policy: policy}
	s.playout, s.track = must(timeline.NewPlayout(view)), timeline.NewTrack(timeline.Lerp)
	s.buffer, s.sender = must(predict.NewBuffer(cfg)), must(predict.NewSender(cfg, s.period))
	s.predictor = must(predict.NewPredictor(cfg, 0, func(state, input int, number uint64) int {
		if input == 0 && s.effects.Fire(number, state) {
			s.started++
		}
		return state + input
	}, func(a, b int) bool { return a == b }))
	s.note("new", s.period, cfg.Window, view.Interval, view.MaxMargin, s.reckoner.Limit, policy.SecondOrderBelow, policy.HermiteBelow, policy.Duration)
	return s
}

func (s *session) frame() {
	s.now = s.now.Add(s.upTo(30 * time.Millisecond))
	switch s.rng.IntN(500) {
	case 0:
		s.now = s.now.Add(s.upTo(time.Second))
	case 1:
		s.outage = s.now.Add(s.upTo(2 * time.Second))
	case 2:
		s.nextTick = s.nextTick.Add(s.upTo(time.Second))
	case 3:
		s.period = 8*time.Millisecond + s.upTo(60*time.Millisecond)
		for _, p := range []time.Duration{s.period, 0} {
			s.note("period", s.tick, p, s.clock.SetPeriod(s.tick, p) == nil, s.playout.SetPeriod(s.tick, p) == nil, s.sender.SetPeriod(p) == nil)
		}
	case 4:
		s.beacon, s.tick, s.inFlight = timeline.Beacon{}, 0, nil
		s.clock.Reset()
		s.playout.Reset()
		s.track.Reset()
		s.note("reset")
	}
	for ; !s.nextTick.After(s.now); s.nextTick = s.nextTick.Add(s.period) {
		s.serve()
	}
	for len(s.inFlight) > 0 && !s.inFlight[0].at.After(s.now) {
		f := s.inFlight[0]
		s.inFlight = s.inFlight[1:]
		f.arrive(f.at)
	}
	s.ping()
	s.input()
	s.draw()
}

// serve runs the server's tick, and sends a snapshot.
func (s *session) serve() {
	s.tick++
	s.beacon.Tick(s.nextTick, s.tick, s.period)
	if input, ok := s.buffer.Next(s.nextTick); ok {
		s.position += len(input)
	}
	if s.chance(40) {
		s.position += 3
	}
	tick, position, ack := s.tick, s.position, s.buffer.Ack()
	s.send(s.nextTick, func(at time.Time) {
		s.see(tick, at)
		s.reconcile(ack, position)
	})
}

func (s *session) see(tick uint64, at time.Time) {
	s.playout.Arrived(tick, at)
	s.note("arrived", tick, at)
	m := timeline.Motion{Position: s.vector(), Velocity: s.vector()}
	switch {
	case s.chance(30):
		s.track.Teleport(tick, m.Position)
		s.note("teleport", tick, m.Position)
	case !s.chance(8):
		s.track.Add(tick, m.Position)
		s.note("add", tick, m.Position)
	}
	if age := s.upTo(300 * time.Millisecond); s.chance(4) {
		s.note("report", s.now, age, m.Position, m.Velocity, int(s.reckoner.Report(s.now, age, m)))
	}
}

func (s *session) reconcile(ack predict.Ack, position int) {
	var w bitstream.Writer
	var r bitstream.Reader
	var read predict.Ack
	ack.Write(&w)
	data := w.Bytes()
	if s.chance(50) {
		data[0] |= 0x80
	}
	r.Reset(data)
	read.Read(&r)
	s.note("ack", data, s.sender.Ack(read) == nil && r.Err() == nil)

	key := position - s.rng.IntN(3)
	s.note("confirm", key, s.effects.Confirm(key))
	corrected := s.predictor.Reconcile(ack.Applied, position)
	s.note("reconcile", ack.Applied, position, corrected, s.predictor.State(), s.started)
	settled := []any{ack.Applied}
	for key, confirmed := range s.effects.Settle(ack.Applied) {
		settled = append(settled, key, confirmed)
	}
	s.note("settle", settled...)
}

func (s *session) ping() {
	ping, due := s.clock.Ping(nil, s.now)
	s.note("ping", s.now, due, ping)
	if !due {
		return
	}
	s.send(s.now, func(at time.Time) {
		pong, err := s.beacon.Answer(nil, ping, at, s.now)
		if err != nil {
			return // a new room has yet to tick
		}
		if s.chance(20) {
			pong[s.rng.IntN(len(pong))] ^= 0x80
		}
		s.send(s.now, func(at time.Time) { s.note("pong", pong, at, s.clock.Pong(pong, at) == nil) })
	})
}

// input makes inputs whose meaning is their length.
func (s *session) input() {
	due := s.sender.Due(s.now)
	s.note("due", s.now, due, s.sender.Ready())
	if s.chance(200) {
		due++
	}
	for range due {
		input := slices.Repeat([]byte{byte(s.rng.IntN(2))}, s.rng.IntN(3))
		number, err := s.sender.Add(input)
		if s.note("input", input, number); err == nil {
			state := s.predictor.Apply(number, len(input))
			s.note("apply", number, len(input), state, s.started)
		}
	}
	s.note("fraction", s.now, s.sender.Fraction(s.now), s.sender.Pending())
	if s.sender.Ready() {
		message := s.sender.Append(nil)
		s.note("append", message)
		s.send(s.now, func(at time.Time) { require.NoError(s, s.buffer.Receive(message, at)) })
	}
}

func (s *session) draw() {
	s.note("clock", s.now, s.tick, s.clock.Since(s.now, s.tick), s.clock.Synced(), s.clock.Time(s.now), s.clock.Tick(s.now), s.clock.Period())
	moment := s.playout.Tick(s.now)
	s.note("playout", s.now, moment, s.playout.Span(), s.playout.Delay())
	state, span, ok := s.track.At(moment)
	s.note("at", moment, ok, state, span)
	m := s.reckoner.At(s.now)
	s.note("reckon", s.now, m.Position, m.Velocity)
	if !s.chance(20) {
		return
	}

	from, to, fraction := s.rng.NormFloat64()*400, s.rng.NormFloat64()*400, s.rng.Float64()
	s.note("angle", from, to, fraction, 360, timeline.LerpAngle(from, to, fraction, 360))
	a, b := rotation(from), rotation(from+to*math.Pow(s.rng.Float64(), 20))
	s.note("slerp", a, b, fraction, timeline.Slerp(a, b, fraction))

	stamp := rewind.Stamp{Span: s.playout.Span()}
	s.note("stamp", stamp.Span)
	for range s.rng.IntN(70) {
		id := s.rng.Uint64N(60) << 30
		s.note("drawn", id, span, stamp.Add(id, span))
	}
	var w bitstream.Writer
	stamp.Write(&w)
	s.note("write", w.Bytes())
}

func rotation(angle float64) [4]float32 {
	sin, cos := math.Sincos(angle)
	return [4]float32{float32(sin * 2 / 7), float32(sin * 3 / 7), float32(sin * 6 / 7), float32(cos)}
}

func (s *session) send(left time.Time, arrive func(at time.Time)) {
	if !s.chance(10) && !left.Before(s.outage) {
		s.inFlight = append(s.inFlight, flight{left.Add(30*time.Millisecond + s.upTo(s.jitter)), arrive})
		slices.SortStableFunc(s.inFlight, func(a, b flight) int { return a.at.Compare(b.at) })
	}
}

func (s *session) chance(oneIn int) bool { return s.rng.IntN(oneIn) == 0 }

func (s *session) upTo(most time.Duration) time.Duration {
	return time.Duration(s.rng.Float64() * float64(most)).Truncate(time.Microsecond)
}

func (s *session) vector() [3]float32 {
	return [3]float32{8 * s.rng.Float32(), -8 * s.rng.Float32(), s.rng.Float32()}
}

// note writes a line of the script. Times are in nanoseconds.
func (s *session) note(call string, values ...any) {
	s.script.WriteString(call)
	for _, value := range values {
		switch v := value.(type) {
		case time.Time:
			value = v.UnixNano()
		case time.Duration:
			value = int64(v)
		case []byte:
			value = fmt.Sprintf("%x", v)
		}
		s.script.WriteString(" " + strings.Trim(fmt.Sprint(value), "[]{}"))
	}
	s.script.WriteByte('\n')
}
