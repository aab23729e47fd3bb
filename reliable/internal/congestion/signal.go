package congestion

import "time"

const (
	// A cut has helped if it took away one part in helpShare of the rise.
	helpShare = 3

	// The usual level follows a reading by one part in usualSmoothing.
	usualSmoothing = 8

	// usualMemory is how long a raised usual level lasts. As it fades, cuts test it again.
	usualMemory = 30 * time.Second
)

// A signal is a level, of delay or of loss, that rises when the uplink is full.
//
// It also rises for reasons that are not ours, as when most clients are on one
// bad network, or lie. So a rise is tested by cutting the rate. What that does
// not remove becomes the usual level, and is not yielded to.
type signal struct {
	usual   float64
	atCut   float64 // the level at the last cut
	testing bool    // a cut awaits its result
	retried bool    // and the one before it did not help
}

// A finding is what a reading of a signal shows.
type finding uint8

const (
	steady  finding = iota
	risen           // it calls for a cut
	lowered         // the last cut helped, but another is needed
	unmoved         // it did not, but the level may have risen further before it took effect
	foreign         // two cuts did not help, and are to be taken back
)

// judge takes in a reading. margin is how far above the usual it must be to count.
func (s *signal) judge(level, margin float64) finding {
	if level <= s.usual+margin {
		switch {
		case s.testing: // what a cut leaves is not ours
			s.usual = (s.usual + level) / 2
		case level < s.usual-margin/2: // following every dip would settle at the bottom of the noise
			s.follow(level)
		}
		s.testing = false
		return steady
	}
	before := *s
	*s = signal{usual: s.usual, atCut: level, testing: true}
	switch {
	case !before.testing:
		return risen
	case before.atCut-level >= (before.atCut-s.usual)/helpShare:
		return lowered
	case !before.retried:
		s.retried = true
		return unmoved
	}
	*s = signal{usual: (before.atCut + level) / 2}
	return foreign
}

// follow takes in a reading that is known not to be ours.
func (s *signal) follow(level float64) {
	s.usual += (level - s.usual) / usualSmoothing
	s.testing = false
}

// dismiss takes the last rise for the top of the signal's own noise.
func (s *signal) dismiss() { *s = signal{usual: (s.usual + s.atCut) / 2} }

// age lets the usual level fade.
func (s *signal) age(elapsed time.Duration) {
	s.usual *= max(1-elapsed.Seconds()/usualMemory.Seconds(), 0)
}
