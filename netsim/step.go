package netsim

import (
	"io"
	"time"
)

// A stepper records why and when a socket's step function should run.
type stepper struct {
	step   func()
	prompt bool    // a datagram arrived, or the socket closed, since the last step
	wake   instant // the time given to StepAt, or never
	alarm  alarm
	clock  coarseClock
}

// Virtual reports whether the socket's network runs on a virtual clock.
func (s *Socket) Virtual() bool { return s.net.realTime == nil }

// Now returns the time on the network's clock, as SetClockStep lets the socket read it.
func (s *Socket) Now() time.Time {
	if s.net.realTime != nil {
		return s.realNow()
	}
	return virtualTime(s.stepper.clock.read(instant(s.net.shown.Load())))
}

func (s *Socket) realNow() time.Time {
	s.net.lock()
	defer s.net.unlock()
	return s.net.timeAt(s.stepper.clock.read(s.net.now))
}

// Rand returns the socket's own random stream. It follows from the network's
// seed and the socket's first address, and differs for each socket that listens
// there. It is predictable by design: use it for simulations only.
func (s *Socket) Rand() io.Reader { return &s.random }

// OnStep sets the function that does the socket's work; nil removes it.
//
// The function runs inside Advance, with no lock held and the clock at that
// instant: after datagrams arrive, when the time given to StepAt comes, and one
// last time after the socket closes. Causes that fall together share one call.
// On the process clock it runs on a timer's goroutine.
func (s *Socket) OnStep(step func()) {
	s.net.lock()
	defer s.net.unlock()
	s.stepper.step = step
	s.stepper.prompt = s.closed || !s.inbox.empty()
	s.scheduleStep()
}

// StepAt asks for one step at t, in place of any earlier request. The zero time
// cancels. A time that is not in the future means as soon as Advance runs, so a
// step function that always asks for one keeps Advance from returning.
func (s *Socket) StepAt(t time.Time) {
	s.net.lock()
	defer s.net.unlock()
	s.stepper.wake = s.net.instantAt(t)
	s.scheduleStep()
}

// scheduleStep sets the socket's alarm to match its state.
func (s *Socket) scheduleStep() {
	st, now := &s.stepper, s.net.now
	at := never
	switch {
	case st.step == nil:
	case s.closed:
		if st.prompt {
			at = now
		}
	case st.prompt:
		at = max(now, s.frozenUntil)
	default:
		at = max(now, s.frozenUntil, st.clock.reaches(st.wake))
	}
	s.net.alarms.set(&st.alarm, at)
}

// stepDue uses up the causes of a step, and returns the function to call.
func (s *Socket) stepDue() func() {
	st := &s.stepper
	st.prompt = false
	if st.wake <= st.clock.read(s.net.now) {
		st.wake = never
	}
	s.scheduleStep()
	return st.step
}
