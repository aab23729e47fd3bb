package timeline_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/game/timeline"
)

func assertAt(t *testing.T, track *timeline.Track[[3]float32], moment, want float64, span timeline.Span) {
	t.Helper()
	got, gotSpan, ok := track.At(moment)
	assert.True(t, ok)
	assert.Equal(t, x(want), got)
	assert.Equal(t, span, gotSpan)
}

func TestTrackInterpolatesAcrossLostRepeatedAndReorderedTicks(t *testing.T) {
	track := timeline.NewTrack(timeline.Lerp)
	_, _, ok := track.At(0)
	assert.False(t, ok, "when empty")
	track.Add(14, x(100))
	track.Add(10, x(0))
	track.Add(12, x(20))
	track.Add(12, x(999))
	_, _, ok = track.At(9.9)
	assert.False(t, ok, "before it spawns")
	assertAt(t, track, 10.5, 5, timeline.Span{From: 10, To: 12, Fraction: 0.25})
	assertAt(t, track, 13, 60, timeline.Span{From: 12, To: 14, Fraction: 0.5})
	assertAt(t, track, 99, 100, timeline.Span{From: 14, To: 14})

	track.Reset()
	track.Add(1, x(7))
	assertAt(t, track, 1, 7, timeline.Span{From: 1, To: 1})
}

func TestTrackSetsOffFromWhereItRested(t *testing.T) {
	track := timeline.NewTrack(timeline.Lerp)
	track.Add(10, x(0))
	track.At(11.5)
	track.At(12)
	track.Add(14, x(40))
	assertAt(t, track, 12.5, 10, timeline.Span{From: 10, To: 14, Fraction: 0.25})
	assertAt(t, track, 12.5, 10, timeline.Span{From: 10, To: 14, Fraction: 0.25})
	assertAt(t, track, 13.5, 30, timeline.Span{From: 10, To: 14, Fraction: 0.75})
}

func TestTrackDoesNotBlendIntoATeleport(t *testing.T) {
	track := timeline.NewTrack(timeline.Lerp)
	track.Add(1, x(0))
	track.Teleport(2, x(500))
	track.Add(3, x(502))
	assertAt(t, track, 1.9, 0, timeline.Span{From: 1, To: 1})
	assertAt(t, track, 2.5, 501, timeline.Span{From: 2, To: 3, Fraction: 0.5})
}

func TestTrackKeepsTheNewest64States(t *testing.T) {
	track := timeline.NewTrack(timeline.Lerp)
	for tick := range uint64(100) {
		track.Add(tick, x(float64(tick)))
	}
	track.Add(3, x(3))
	assertAt(t, track, 3, 36, timeline.Span{From: 36, To: 36})
}

func TestAnglesTurnTheShorterWay(t *testing.T) {
	for _, c := range [][4]float64{{350, 10, 0.25, 355}, {350, 10, 0.5, 0}, {10, 350, 0.75, 355}, {-170, 170, 0.5, 180}, {720, 90, 1, 90}, {0, -1e-20, 1, 0}} {
		assert.InDelta(t, c[3], timeline.LerpAngle(c[0], c[1], c[2], 360), 1e-9, "%v", c)
	}
	assert.InDelta(t, 0.1, timeline.LerpAngle(-0.1, 0.3, 0.5, 2*math.Pi), 1e-9)
}

func TestRotationsTurnEvenlyWhateverTheSign(t *testing.T) {
	aboutZ := func(degrees, sign float64) [4]float32 {
		sin, cos := math.Sincos(degrees * math.Pi / 360)
		return [4]float32{0, 0, float32(sign * sin), float32(sign * cos)}
	}
	for _, degrees := range []float64{0, 0.5, 90, 170} {
		for _, sign := range []float64{1, -1} {
			want, got := aboutZ(20+degrees/4, 1), timeline.Slerp(aboutZ(20, 1), aboutZ(20+degrees, sign), 0.25)
			assert.InDeltaSlice(t, want[:], got[:], 1e-6, "%v degrees", degrees)
		}
	}
	assert.Equal(t, [4]float32{3: 1}, timeline.Slerp([4]float32{}, [4]float32{}, 0.5))
}

func TestATrackThatForgetsShowsItsOldestStateForEarlierMoments(t *testing.T) {
	track := timeline.NewTrack(func(a, b, fraction float64) float64 { return a + (b-a)*fraction })
	for tick := range uint64(5) {
		track.Add(tick, 10*float64(tick))
	}
	track.Forget(2)
	for _, c := range [][2]float64{{0.5, 20}, {2.5, 25}} {
		got, _, ok := track.At(c[0])
		assert.True(t, ok)
		assert.Equal(t, c[1], got)
	}
}
