package replicate

import "slices"

const (
	elapsedShift = 12 // elapsed time is in units of 2^-12 ticks

	// maxPacedStep bounds the steps that are evidence of time, so that nothing overflows.
	maxPacedStep = 1 << 24

	// noises is the number of values that a plan's noise may have.
	noises = 32
)

// A clock is the time since a row's baseline, as far as the row has shown it.
type clock struct {
	elapsed  int64
	evidence int64 // the sum of the squares of the steps that have corrected it
}

func clockOf(age int64) clock { return clock{elapsed: age << elapsedShift} }

// pace corrects the time that has elapsed, once a position has been coded. Where ticks
// are not evenly spaced, one that went further than its velocity said shows that the tick
// was long, and the positions and rotations that follow are then predicted better.
//
// It is recursive least squares. A plan's noise says how large a step has to be to
// count: its square is weighed against 2^noise.
func (c *clock) pace(step, miss int64, noise uint8) {
	size := max(step, -step)
	if size <= 0 || size >= maxPacedStep || miss > size/2 || miss < -size/2 { // a bounce says nothing of time
		return
	}
	c.evidence += step * step
	stretch := (step * miss << elapsedShift) / (c.evidence + 1<<noise)
	c.elapsed += c.elapsed * stretch >> elapsedShift
}

// mayPace reports whether the plan has a position that could gain from another's miss.
func (p *plan) mayPace() bool {
	positions := 0
	for _, r := range p.rules {
		if r.paces() {
			positions++
		}
	}
	return positions >= 2
}

// choosePace returns the noise with which the study's positions miss least, or 0 for no pacing.
func (s *study) choosePace() (best uint8) {
	if !s.plan.mayPace() {
		return 0
	}
	s.column = 0
	s.selectCoded(true)
	unpaced := s.fitter.pacedCosts(s, 0)
	most := int64(len(s.fitter.samples)) * costUnit / 2 // the divisions must save half a bit a row
	for _, noise := range [...]uint8{8, 13, 18} {
		saved := unpaced.less(s.fitter.pacedCosts(s, noise))
		if total := saved.total(s.shared); total > most {
			best, most = noise, total
		}
	}
	return best
}

// pacedCosts returns what the positions would miss by, each from its velocity alone.
// Their weights are fitted anew, since without pacing each may suit another length of tick.
func (f *fitter) pacedCosts(s *study, noise uint8) (costs votes) {
	f.rule = rule{}
	s.resetClocks(noise)
	for column, r := range s.plan.rules {
		if !r.paces() {
			continue
		}
		s.column = column
		f.draw(s, fitSamples/2)
		f.load(s, r.terms[slices.IndexFunc(r.terms, func(t term) bool { return t.feature == featureRate })], 0)
		f.slope(f.values[0])
		for j, i := range f.samples {
			costs[s.reservoir.group(i)] += missCost(f.trial[j])
			if noise > 0 {
				s.clocks[i].pace(int64(f.target[j]-f.trial[j]), int64(f.trial[j]), noise)
			}
		}
	}
	return costs
}

// resetClocks gives each sample a clock that nothing has corrected, if the noise calls for any.
func (s *study) resetClocks(noise uint8) {
	s.clocks = s.clocks[:0]
	if noise == 0 {
		return
	}
	clocks := resize(s.clocks, s.reservoir.len)
	for i := range clocks {
		s.setTimes(i)
		clocks[i] = s.basis.clock
	}
	s.clocks = clocks
}
