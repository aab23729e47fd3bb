package netsim

import "time"

// A rateQueue is a drop-tail queue in front of a line of fixed rate. Because
// it serves in order, a packet's departure is known when it joins, and the
// whole queue is one number.
type rateQueue struct {
	busyUntil instant
}

// admit reports when the last of size bytes, offered now, has left, or false
// if they would wait for longer than a non-zero limit.
func (q *rateQueue) admit(now instant, size int, rate int64, limit time.Duration) (instant, bool) {
	start := max(now, q.busyUntil)
	if limit > 0 && start > now.add(limit) {
		return 0, false
	}
	q.busyUntil = start.add(time.Duration(int64(size) * 8 * int64(time.Second) / rate))
	return q.busyUntil, true
}

// A traceQueue is a drop-tail queue in front of a line that plays a Trace.
// Small packets share a slot, a large one spans several, and whatever part of
// a slot finds the queue empty is wasted.
type traceQueue struct {
	start instant // when the trace began to play
	taken int64   // bytes of the trace's capacity since then, used or wasted
}

// admit reports when the last of size bytes, offered now, has left, or false
// if the queue already holds more than the trace carries, on average, in a
// non-zero limit.
func (q *traceQueue) admit(now instant, size int, t *Trace, limit time.Duration) (instant, bool) {
	passed := t.slotsBefore(time.Duration(now-q.start)) * slotBytes
	q.taken = max(q.taken, passed)
	if limit > 0 && float64(q.taken-passed) > t.meanBytes(limit) {
		return 0, false
	}
	q.taken += int64(size)
	return q.start.add(t.slotTime((q.taken - 1) / slotBytes)), true
}
