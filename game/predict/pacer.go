package predict

import "time"

const (
	// roundInputs is how many inputs' waits each adjustment is based on.
	roundInputs = 64
	// A hitch longer than this is not made up for: the server went without
	// those inputs, and more now would only queue.
	maxHitch = 250 * time.Millisecond
	// A queue as long as this, and as four messages' worth, is the wake of a stall.
	maxBacklog = 100 * time.Millisecond
	// So is a shorter one in which every input waits this much too long, and
	// more than the one message's worth that absorbs a lost packet.
	maxExtraWait = 40 * time.Millisecond
	// drainStretch is how many periods are added after each input until such a
	// queue is gone. Half a second of it then takes 570 ms, while the
	// player slows down but still steers.
	drainStretch = 7
)

// A pacer times a client's inputs so that the latest of them reaches the
// server half a tick before it is needed.
//
// It works in rounds: find the shortest wait among some inputs, shift the
// schedule by what that is off, and begin again with the inputs made after the
// shift. It thus never acts twice on one error, whatever the round trip.
// The queue that a stall leaves ends a round early, and is shifted out quickly.
type pacer struct {
	period  time.Duration
	batch   int // new inputs in the last message that had any
	started bool
	next    time.Time     // when an input is due
	gap     time.Duration // how long before that the last one was

	shift    time.Duration // still to be added to the schedule
	round    uint64        // the last input made before the round
	measured bool
	shortest time.Duration
	draining bool   // whether shift is a stall's queue
	backlog  int    // the longest that acks have reported that queue
	drained  uint64 // the last input made while draining
}

// due returns how many inputs to make, at most room, after the one numbered
// made, and whether the time for one has come, with room or without.
func (p *pacer) due(now time.Time, made uint64, room int) (count int, ticked bool) {
	if !p.started || now.Sub(p.next) > max(maxHitch, p.period) {
		p.started, p.next = true, now
	}
	ticked = !p.next.After(now)
	for ; !p.next.After(now); p.next = p.next.Add(p.gap) {
		if count < room {
			count++
		}
		p.gap = p.period + p.stretch(made+uint64(count))
	}
	return count, ticked
}

// stretch returns what to add to the period after an input.
func (p *pacer) stretch(number uint64) time.Duration {
	if p.shift == 0 {
		return 0
	}
	most := p.period / 10
	if p.draining {
		most = drainStretch * p.period
		p.drained = number
	}
	step := min(max(p.shift, -most), most)
	p.shift -= step
	p.draining = p.draining && p.shift != 0
	p.round, p.measured = number, false
	return step
}

// hear takes the newest ack.
func (p *pacer) hear(a Ack) {
	if !p.draining && p.backlogged(a) {
		p.shift = time.Duration(a.Queued-p.batch+1) * p.period
		p.draining, p.backlog = true, a.Queued
	}
	if p.draining && a.Queued > p.backlog { // the first ack saw only part of the queue
		p.shift += time.Duration(a.Queued-p.backlog) * p.period
		p.backlog = a.Queued
	}
	if p.shift != 0 || a.Applied < p.round+waitSamples {
		return
	}
	if !p.measured || a.Wait < p.shortest {
		p.measured, p.shortest = true, a.Wait
	}
	if a.Applied >= p.round+roundInputs {
		p.shift = min(p.shortest, p.longestQueue()) - p.period/2
		p.round, p.measured = a.Applied, false
	}
}

// backlogged reports whether an ack tells of a queue that has yet to be drained.
func (p *pacer) backlogged(a Ack) bool {
	if a.Queued < p.batch || a.Applied+uint64(a.Queued) <= p.drained {
		return false
	}
	if time.Duration(a.Queued)*p.period >= p.longestQueue() {
		return true
	}
	extra := a.Wait - p.period/2
	return a.Applied >= p.drained+waitSamples && extra > max(maxExtraWait, 3*p.spacing()/2)
}

func (p *pacer) longestQueue() time.Duration {
	return max(maxBacklog, 4*p.spacing())
}

// spacing returns the time from one message to the next.
func (p *pacer) spacing() time.Duration {
	return time.Duration(p.batch) * p.period
}
