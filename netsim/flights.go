package netsim

// A flight is a booked exit from a link.
type flight struct {
	booking
	cargo
}

// A booking orders flights.
type booking struct {
	at    instant
	order uint64 // breaks ties: first booked, first landed
}

func (b booking) before(other booking) bool {
	return b.at < other.at || b.at == other.at && b.order < other.order
}

// A cargo is either a datagram or the oldest one in a lane.
type cargo struct {
	pipe     *pipe
	datagram *datagram
	lane     *lane
}

func (c cargo) land() {
	if c.lane != nil {
		c.datagram = c.pipe.lanes.leave(c.lane)
	}
	c.pipe.exit(c.datagram)
}

// flights is a binary min-heap. It holds values, which container/heap would
// allocate to box.
type flights struct {
	heap   []flight
	booked uint64
}

// next returns the time of the earliest flight, or never.
func (fs *flights) next() instant {
	if len(fs.heap) == 0 {
		return never
	}
	return fs.heap[0].at
}

func (fs *flights) push(at instant, c cargo) {
	fs.booked++
	b := booking{at, fs.booked}
	fs.heap = append(fs.heap, flight{})
	h := fs.heap
	i := len(h) - 1
	for i > 0 {
		parent := (i - 1) / 2
		if !b.before(h[parent].booking) {
			break
		}
		h[i] = h[parent]
		i = parent
	}
	h[i].booking = b
	h[i].cargo = c
}

func (fs *flights) pop() cargo {
	h := fs.heap
	end := len(h) - 1
	first := h[0].cargo
	last := h[end].booking
	i := 0
	for child := 1; child < end; child = 2*i + 1 {
		if child+1 < end && h[child+1].before(h[child].booking) {
			child++
		}
		if !h[child].before(last) {
			break
		}
		h[i] = h[child]
		i = child
	}
	h[i] = h[end]
	h[end] = flight{}
	fs.heap = h[:end]
	return first
}
