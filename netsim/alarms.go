package netsim

import "container/heap"

// An alarm is a pending call into the user's code: a socket's step function,
// or a function given to Every.
type alarm struct {
	// ring runs under the network's lock when the alarm is due, and returns
	// the function to call once the lock is released.
	ring func() func()
	tick bool // ticks come after the steps of the same instant

	at    instant
	order uint64 // breaks remaining ties: first set, first rung
	place int    // index in the heap plus one, or zero when not set
}

// alarms orders the alarms that are set.
type alarms struct {
	heap alarmHeap
	sets uint64
}

// next returns the time of the earliest alarm, or never.
func (as *alarms) next() instant {
	if len(as.heap) == 0 {
		return never
	}
	return as.heap[0].at
}

// set moves a to the given time. Never cancels it.
func (as *alarms) set(a *alarm, at instant) {
	switch {
	case at == never:
		if a.place > 0 {
			heap.Remove(&as.heap, a.place-1)
		}
	case a.place == 0:
		as.sets++
		a.at, a.order = at, as.sets
		heap.Push(&as.heap, a)
	case a.at != at:
		as.sets++
		a.at, a.order = at, as.sets
		heap.Fix(&as.heap, a.place-1)
	}
}

func (as *alarms) pop() *alarm { return heap.Pop(&as.heap).(*alarm) }

type alarmHeap []*alarm

func (h alarmHeap) Len() int { return len(h) }

func (h alarmHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	if a.at != b.at {
		return a.at < b.at
	}
	if a.tick != b.tick {
		return b.tick
	}
	return a.order < b.order
}

func (h alarmHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].place, h[j].place = i+1, j+1
}

func (h *alarmHeap) Push(x any) {
	a := x.(*alarm)
	*h = append(*h, a)
	a.place = len(*h)
}

func (h *alarmHeap) Pop() any {
	end := len(*h) - 1
	a := (*h)[end]
	(*h)[end], *h = nil, (*h)[:end]
	a.place = 0
	return a
}
