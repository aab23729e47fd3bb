package netsim

// A flight is a booked exit from a link, for either a datagram or the oldest
// one in a lane.
type flight struct {
	at       instant
	order    uint64 // breaks ties: first booked, first landed
	pipe     *pipe
	datagram *datagram
	lane     *lane
}

func (f *flight) before(g *flight) bool {
	return f.at < g.at || f.at == g.at && f.order < g.order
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

func (fs *flights) push(f flight) {
	fs.booked++
	f.order = fs.booked
	fs.heap = append(fs.heap, f)
	h := fs.heap
	i := len(h) - 1
	for i > 0 {
		parent := (i - 1) / 2
		if !f.before(&h[parent]) {
			break
		}
		h[i], i = h[parent], parent
	}
	h[i] = f
}

func (fs *flights) pop() flight {
	end := len(fs.heap) - 1
	first, last := fs.heap[0], fs.heap[end]
	fs.heap[end] = flight{}
	fs.heap = fs.heap[:end]
	if end == 0 {
		return first
	}
	h, i := fs.heap, 0
	for child := 1; child < end; child = 2*i + 1 {
		if child+1 < end && h[child+1].before(&h[child]) {
			child++
		}
		if !h[child].before(&last) {
			break
		}
		h[i], i = h[child], child
	}
	h[i] = last
	return first
}
