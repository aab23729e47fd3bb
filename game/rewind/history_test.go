package rewind_test

import (
	"cmp"
	"maps"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/timeline"
)

func TestAStampIsCheckedAgainstLatencyTheCapAndTheHistory(t *testing.T) {
	for name, c := range map[string]struct {
		cfg     rewind.Config
		rtt     time.Duration
		span    timeline.Span
		verdict rewind.Verdict
		want    float64
	}{
		"across a lost tick":     {span: span(96, 98, 0.5), verdict: rewind.Granted, want: (96*96 + 98*98) / 2},
		"the present":            {rtt: time.Hour, span: span(100, 100, 0), verdict: rewind.Granted, want: 100 * 100},
		"at the limit":           {rtt: 50 * ms, span: span(90, 91, 0), verdict: rewind.Granted, want: 90 * 90},
		"older than the latency": {rtt: 50 * ms, span: span(89, 90, 0), verdict: rewind.Capped, want: 90 * 90},
		"from an older tick":     {rtt: 50 * ms, span: span(86, 98, 0.5), verdict: rewind.Capped, want: (3*90*90 + 98*98) / 4},
		"just within the limit":  {rtt: 70 * ms, span: span(89, 90, 0.5), verdict: rewind.Granted, want: (89*89 + 90*90) / 2.0},
		"just beyond the limit":  {rtt: 55 * ms, span: span(89, 90, 0.5), verdict: rewind.Capped, want: 90 * 90},
		"from beyond the cap":    {rtt: time.Hour, span: span(20, 100, 0.875), verdict: rewind.Capped, want: (80*80 + 100*100) / 2},
		"with less slack":        {cfg: rewind.Config{Slack: 50 * ms}, rtt: 50 * ms, span: span(90, 91, 0), verdict: rewind.Capped, want: 97 * 97},
		"older than the cap":     {rtt: math.MaxInt64, span: span(0, 1, 0.5), verdict: rewind.Capped, want: 80 * 80},
		"older than the history": {cfg: rewind.Config{Ticks: 3}, span: span(96, 97, 0), verdict: rewind.Capped, want: 98 * 98},
		"the future":             {span: span(99, 101, 0), verdict: rewind.Impossible, want: 100 * 100},
		"backwards":              {span: span(99, 98, 0), verdict: rewind.Impossible, want: 100 * 100},
		"beyond its second tick": {span: span(98, 99, 9), verdict: rewind.Impossible, want: 100 * 100},
		"no fraction":            {span: span(98, 99, math.NaN()), verdict: rewind.Impossible, want: 100 * 100},
	} {
		view, verdict := squares(t, c.cfg).Rewind(timeOf(100), &rewind.Stamp{Span: c.span}, c.rtt)
		assert.Equal(t, c.verdict, verdict, name)
		assert.Equal(t, map[uint64]float64{1: c.want, 2: c.want}, maps.Collect(view.All()), name)
	}
}

func TestAnEntityWithItsOwnSpanObeysTheSameLimits(t *testing.T) {
	h := squares(t, rewind.Config{})
	for _, c := range []struct {
		span    timeline.Span
		verdict rewind.Verdict
		want    map[uint64]float64
	}{
		{span(94, 100, 0.5), rewind.Granted, map[uint64]float64{1: 98 * 98, 2: (94*94 + 100*100) / 2}},
		{span(3, 3, 0), rewind.Granted, map[uint64]float64{1: 98 * 98, 2: 92 * 92}},
		{span(98, 101, 0), rewind.Impossible, map[uint64]float64{1: 100 * 100, 2: 100 * 100}},
	} {
		stamp := rewind.Stamp{Span: span(98, 99, 0)}
		stamp.Add(2, c.span)
		stamp.Add(7, c.span) // never existed
		view, verdict := h.Rewind(timeOf(100), &stamp, 0)
		assert.Equal(t, c.verdict, verdict)
		assert.Equal(t, c.want, maps.Collect(view.All()))
	}
}

func TestAViewHoldsWhatExistedAtTheFirstTick(t *testing.T) {
	h := squares(t, rewind.Config{})
	require.NoError(t, h.Begin(timeOf(101), 101))
	require.NoError(t, h.Set(3, 5))
	view, _ := h.Rewind(timeOf(101), &rewind.Stamp{Span: span(100, 101, 0.5)}, 0)
	assert.Equal(t, map[uint64]float64{1: 10_000, 2: 10_000}, maps.Collect(view.All()))

	stamp := rewind.Stamp{Span: span(101, 101, 0)}
	stamp.Add(1, span(100, 100, 0)) // the client has yet to hear that it is gone
	stamp.Add(3, span(99, 99, 0))   // an attempt to shoot through it
	view, _ = h.Rewind(timeOf(101), &stamp, 0)
	assert.Equal(t, map[uint64]float64{1: 10_000, 3: 5}, maps.Collect(view.All()))
	_, ok := view.Get(2)
	assert.False(t, ok)
}

func TestHistoryRefusesMisuseByName(t *testing.T) {
	_, err := rewind.NewHistory(rewind.Config{Ticks: -1}, rewind.BlendBodies)
	assert.ErrorContains(t, err, "Ticks")
	_, err = rewind.NewHistory(rewind.Config{Slack: -1}, rewind.BlendBodies)
	assert.ErrorContains(t, err, "Slack")
	_, err = rewind.NewHistory[int](rewind.Config{}, nil)
	assert.ErrorContains(t, err, "blend")

	h := squares(t, rewind.Config{MaxEntities: 2})
	assert.ErrorIs(t, h.Set(3, 0), rewind.ErrTooManyEntities)
	assert.NoError(t, h.Set(2, 0))
	assert.ErrorContains(t, h.Begin(timeOf(101), 100), "does not follow")

	h.Reset()
	view, verdict := h.Rewind(timeOf(101), new(rewind.Stamp), 0)
	assert.Equal(t, rewind.Impossible, verdict)
	assert.Empty(t, maps.Collect(view.All()))
	assert.ErrorContains(t, h.Set(1, 0), "Begin")
	assert.NoError(t, h.Begin(timeOf(101), 1))
}

func TestATickAndAShotAllocateNothing(t *testing.T) {
	h := must(rewind.NewHistory(rewind.Config{Ticks: 8}, rewind.BlendBodies))
	var w bitstream.Writer
	var r bitstream.Reader
	var tick uint64
	ticks := func() {
		for range 20 {
			tick++
			err := h.Begin(timeOf(tick), tick)
			for id := range uint64(32) {
				err = cmp.Or(err, h.Set(id, rewind.Body{Center: [3]float32{float32(id)}, Radius: 0.4}))
			}
			stamp := rewind.Stamp{Span: span(tick-1, tick, 0.5)}
			stamp.Add(3, span(tick, tick, 0))
			w.Reset(w.Bytes())
			stamp.Write(&w)
			r.Reset(w.Bytes())
			stamp.Read(&r)
			view, _ := h.Rewind(timeOf(tick), &stamp, 0)
			hit, _ := rewind.Cast(view, rewind.Ray{Direction: [3]float32{1}}, func(id uint64) bool { return id == 0 })
			if err != nil || hit.ID != 1 {
				t.Fatal(err, hit)
			}
		}
	}
	assert.Zero(t, testing.AllocsPerRun(1, ticks))
}
