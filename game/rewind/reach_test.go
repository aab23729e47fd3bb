package rewind_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/rewind"
)

const lastTick = 40

// record returns a history in which put records entity 1 at each tick.
func record(t *testing.T, put func(h *rewind.History[float64], tick uint64) error) *rewind.History[float64] {
	h := must(rewind.NewHistory(rewind.Config{}, func(a, b, f float64) float64 { return a + (b-a)*f }))
	for tick := uint64(1); tick <= lastTick; tick++ {
		require.NoError(t, h.Begin(timeOf(tick), tick))
		require.NoError(t, put(h, tick))
	}
	return h
}

// findable returns every state of entity 1 that a span finds, as the scene's or as its own.
func findable(h *rewind.History[float64], rtt time.Duration) map[float64]bool {
	found := map[float64]bool{}
	for from := range uint64(lastTick + 1) {
		for to := from; to <= lastTick; to++ {
			for eighths := range 9 {
				s := span(from, to, float64(eighths)/8)
				own := rewind.Stamp{Span: span(lastTick, lastTick, 0)}
				own.Add(1, s)
				for _, stamp := range []*rewind.Stamp{{Span: s}, &own} {
					view, _ := h.Rewind(timeOf(lastTick), stamp, rtt)
					if state, ok := view.Get(1); ok {
						found[state] = true
					}
				}
			}
		}
	}
	return found
}

func TestNoStampFindsATargetThatTookCoverBeforeTheLimit(t *testing.T) {
	const open, cover = 0, 1
	for rtt, limit := range map[time.Duration]time.Duration{
		0:        400 * ms,
		20 * ms:  440 * ms,
		125 * ms: 650 * ms,
		// A client that holds back its acks gets what a slow link does, and no more.
		300 * ms:        time.Second,
		5 * time.Second: time.Second,
		math.MaxInt64:   time.Second,
	} {
		coveredFor := func(ticks time.Duration) map[float64]bool {
			return findable(record(t, func(h *rewind.History[float64], tick uint64) error {
				if tick < lastTick-uint64(ticks) {
					return h.Set(1, open)
				}
				return h.Set(1, cover)
			}), rtt)
		}
		assert.Equal(t, map[float64]bool{cover: true}, coveredFor((limit+period-1)/period), "rtt %v", rtt)
		assert.True(t, coveredFor(limit/period - 1)[open], "rtt %v", rtt)
	}
}

func TestASpanFromBeyondTheLimitStillFindsATargetThatKeptItsCourse(t *testing.T) {
	h := record(t, func(h *rewind.History[float64], tick uint64) error { return h.Set(1, float64(tick)) })
	view, _ := h.Rewind(timeOf(lastTick), &rewind.Stamp{Span: span(28, 38, 0.55)}, 0)
	state, _ := view.Get(1)
	assert.InDelta(t, 33.5, state, 1e-6)
}

func TestNoStampFindsAnEntityOnTheWayOfAJump(t *testing.T) {
	const here, there, jump = 20, -20, 36
	for name, arrive := range map[string]func(*rewind.History[float64]) error{
		"a teleport": func(h *rewind.History[float64]) error { return h.Teleport(1, there) },
		"an absence": func(*rewind.History[float64]) error { return nil },
		"a teleport between two Sets": func(h *rewind.History[float64]) error {
			require.NoError(t, h.Set(1, here))
			require.NoError(t, h.Teleport(1, 0))
			return h.Set(1, there)
		},
	} {
		h := record(t, func(h *rewind.History[float64], tick uint64) error {
			if tick%2 == 0 {
				require.NoError(t, h.Set(0, 0)) // so that entity 1 changes its index
			}
			switch {
			case tick < jump:
				return h.Set(1, here)
			case tick == jump:
				return arrive(h)
			}
			return h.Set(1, there)
		})
		assert.Equal(t, map[float64]bool{here: true, there: true}, findable(h, 20*ms), name)
	}
}

func TestAnEntityWaitsForItsTeleportAndMovesOnFromIt(t *testing.T) {
	h := record(t, func(h *rewind.History[float64], tick uint64) error {
		if tick == 36 {
			return h.Teleport(1, float64(tick))
		}
		return h.Set(1, float64(tick))
	})
	for from, want := range map[uint64]float64{34: 34.5, 35: 35, 36: 36.5} {
		view, _ := h.Rewind(timeOf(lastTick), &rewind.Stamp{Span: span(from, from+1, 0.5)}, 0)
		state, _ := view.Get(1)
		assert.Equal(t, want, state)
	}
}
