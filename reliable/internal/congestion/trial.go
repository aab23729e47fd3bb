package congestion

const (
	// The mean of trialReadings has about a third of one reading's noise.
	trialReadings = 8

	// A cut was for noise if the level stays above this share of the rise. One that
	// empties a full link leaves only the clients' own delay or loss, which is under half.
	uncuredShare = 0.6
)

// A trial checks a cut against the many readings that follow it.
//
// A noisy signal, as from phones that each lose or queue on a link of their
// own, passes its margin by chance and is back under it at the next reading.
// That looks like a cure, but the mean shows that the level has not moved.
// The zero value has no cut on trial.
type trial struct {
	signal   *signal    // that called for the cut
	rise     float64    // its level then
	before   limitState // the limit without the cut
	sum      float64
	readings int
}

// open begins the trial of a cut that s has just called for. A cut that has had
// too few readings for a result is tried with it.
func (t *trial) open(s *signal, before limitState) {
	if t.signal == s && t.readings < trialReadings {
		t.rise = s.atCut
		return
	}
	*t = trial{signal: s, rise: s.atCut, before: before}
}

// failed takes in a reading, and reports whether the cut has proved to be of no use.
func (t *trial) failed(level float64) bool {
	t.sum += level
	t.readings++
	return t.readings >= trialReadings && t.mean() > uncuredShare*t.rise
}

func (t *trial) mean() float64 { return t.sum / float64(t.readings) }
