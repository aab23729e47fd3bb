package timeline

import "slices"

const (
	// trackSamples covers a second of snapshots at 64 Hz.
	trackSamples = 64

	// nearSamples is enough for a Track that forgets what it has shown, on a good link.
	nearSamples = 4
)

// A Span says what is shown: the state of tick From, blended towards that of
// tick To by a Fraction from 0 to 1. A state shown alone has equal ticks.
type Span struct {
	From, To uint64
	Fraction float64
}

// A Track holds one entity's recent states, and interpolates between them.
//
// It never guesses. Past its newest state it rests there, and when another
// comes it sets off from where it rests, so that neither a late snapshot nor
// the end of a long sleep makes it jump.
//
// A Track is for one goroutine at a time. It keeps copies of 64 states at most.
type Track[T any] struct {
	blend   func(a, b T, fraction float64) T
	samples []sample[T] // in order of tick
	trimmed bool        // the first sample is not the entity's first

	moment  float64 // the latest that At was given
	step    float64 // by how much that last moved
	resting bool    // it was past the newest sample
	setOff  float64 // the moment at which the last rest ended

	near [nearSamples]sample[T] // holds samples until there are more, which saves a cache miss
}

type sample[T any] struct {
	tick     uint64
	state    T
	teleport bool
}

// NewTrack returns an empty Track. Its blend returns the state that lies a
// fraction of the way from a to b: [Lerp], [Slerp], or a function of the
// game's that applies those and [LerpAngle] to the fields of a struct.
func NewTrack[T any](blend func(a, b T, fraction float64) T) *Track[T] {
	return &Track[T]{blend: blend}
}

// Add records the entity's state at a tick. Ticks may be missed, repeated and
// reordered. A tick keeps the first state that it was given.
func (t *Track[T]) Add(tick uint64, state T) {
	t.insert(sample[T]{tick, state, false})
}

// Teleport is Add for a state that is not to be blended into, such as a
// respawn. The state before is shown until its tick comes.
func (t *Track[T]) Teleport(tick uint64, state T) {
	t.insert(sample[T]{tick, state, true})
}

func (t *Track[T]) insert(s sample[T]) {
	if t.samples == nil {
		t.samples = t.near[:0]
	}
	i := len(t.samples)
	for i > 0 && t.samples[i-1].tick >= s.tick {
		i--
	}
	switch {
	case i < len(t.samples) && t.samples[i].tick == s.tick:
	case i == len(t.samples) && i < trackSamples:
		t.samples = append(t.samples, s)
	case len(t.samples) < trackSamples:
		t.samples = slices.Insert(t.samples, i, s)
	case i > 0:
		copy(t.samples, t.samples[1:i])
		t.samples[i-1], t.trimmed = s, true
	}
}

// At returns the state to show at a moment, and the span that it was made
// from. Call it each frame. If the moment is before the entity's first tick, it
// returns that first state, if any, and false.
func (t *Track[T]) At(moment float64) (state T, span Span, ok bool) {
	if len(t.samples) == 0 {
		return state, span, false
	}
	next := len(t.samples)
	for next > 0 && float64(t.samples[next-1].tick) > moment {
		next--
	}
	t.visit(moment, next == len(t.samples))

	from := &t.samples[max(next-1, 0)]
	if next == 0 || next == len(t.samples) || t.samples[next].teleport {
		return from.state, Span{From: from.tick, To: from.tick}, next > 0 || t.trimmed
	}
	to, start := &t.samples[next], float64(from.tick)
	if t.setOff > start && t.setOff <= moment {
		start = t.setOff
	}
	fraction := (moment - start) / (float64(to.tick) - start)
	return t.blend(from.state, to.state, fraction), Span{from.tick, to.tick, fraction}, true
}

// visit notes where a rest ends: a frame ago, even if the moment has leapt since.
func (t *Track[T]) visit(moment float64, resting bool) {
	if moment < t.moment {
		return
	}
	if t.resting && !resting {
		t.setOff = max(t.moment, moment-t.step)
	}
	if moment > t.moment {
		t.step = moment - t.moment
	}
	t.moment, t.resting = moment, resting
}

// Forget drops the states before a tick, such as the From of the span just shown. A
// Track that is kept short is quicker to add to.
func (t *Track[T]) Forget(before uint64) {
	n := 0
	for n < len(t.samples) && t.samples[n].tick < before {
		n++
	}
	t.samples = slices.Delete(t.samples, 0, n)
	t.trimmed = t.trimmed || n > 0
}

// Reset empties the Track, for another entity or another room.
func (t *Track[T]) Reset() {
	clear(t.samples)
	*t = Track[T]{blend: t.blend, samples: t.samples[:0]}
}
