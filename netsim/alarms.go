package netsim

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

func (a *alarm) before(b *alarm) bool {
	if a.at != b.at {
		return a.at < b.at
	}
	if a.tick != b.tick {
		return b.tick
	}
	return a.order < b.order
}

// alarms orders the alarms that are set, in a binary min-heap. Each packet moves
// several, and container/heap's calls through an interface would double the cost.
type alarms struct {
	heap []*alarm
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
			as.remove(a)
		}
		return
	case a.place == 0:
		as.heap = append(as.heap, a)
		a.place = len(as.heap)
	case a.at == at:
		return
	}
	as.sets++
	a.at = at
	a.order = as.sets
	as.settle(a, a.place-1)
}

func (as *alarms) pop() *alarm {
	a := as.heap[0]
	as.remove(a)
	return a
}

func (as *alarms) remove(a *alarm) {
	end := len(as.heap) - 1
	last := as.heap[end]
	as.heap[end] = nil
	as.heap = as.heap[:end]
	if last != a {
		as.settle(last, a.place-1)
	}
	a.place = 0
}

// settle puts a where it belongs, starting from a vacant index.
func (as *alarms) settle(a *alarm, i int) {
	h := as.heap
	for parent := (i - 1) / 2; i > 0 && a.before(h[parent]); parent = (i - 1) / 2 {
		as.put(h[parent], i)
		i = parent
	}
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(a) {
			break
		}
		as.put(h[child], i)
		i = child
	}
	as.put(a, i)
}

func (as *alarms) put(a *alarm, i int) {
	as.heap[i] = a
	a.place = i + 1
}
