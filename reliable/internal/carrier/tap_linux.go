package carrier

import "math/bits"

const (
	// A backlog is backlogSize datagrams read in a row, each batch from about
	// crowdSize senders or more. That is over half a millisecond's work. One
	// peer's packets are handled in turn, so a few peers gain nothing from more readers.
	backlogSize = 4 * BatchSize
	crowdSize   = 8
)

// A backlog counts the datagrams of a crowd that were read without emptying the socket.
type backlog int

func (b *backlog) observe(datagrams []Datagram, drained bool) {
	if drained || !fromCrowd(datagrams) {
		*b = 0
		return
	}
	*b = min(*b+backlog(len(datagrams)), backlogSize)
}

// fromCrowd counts senders by the bits that their addresses hash to.
func fromCrowd(datagrams []Datagram) bool {
	var senders uint64
	for i := range datagrams {
		from := datagrams[i].Path.Remote
		ip := from.Addr().As16()
		senders |= 1 << ((uint(from.Port()) + 7*uint(ip[15])) % 64)
	}
	return bits.OnesCount64(senders) >= crowdSize
}

func (r *reader) Backlogged() bool { return r.backlog == backlogSize }

// A tap reads a socket beside others. The kernel gives each datagram to one of them.
type tap struct {
	slots
	reader  *reader
	backlog backlog
}

func (r *reader) Tap() Tap {
	t, ok := r.taps.Get().(*tap)
	if !ok || t.size != r.size {
		t = &tap{reader: r}
		t.init(r.source, r.epoch)
		if r.size < maxUDP {
			t.resize(BatchSize, r.size)
		} else {
			t.resize(trainSlots, r.size)
		}
	}
	t.emptyAt = r.emptyAt
	t.backlog = 0
	return t
}

func (t *tap) Take() (datagrams []Datagram, more bool) {
	_ = t.fill() // an error that lasts is left for Read to report
	datagrams, _ = t.collect()
	if t.Backlogged() {
		t.backlog = 0
	}
	t.backlog.observe(datagrams, !t.full())
	return datagrams, t.full()
}

func (t *tap) Backlogged() bool { return t.backlog == backlogSize }
func (t *tap) Release()         { t.reader.taps.Put(t) }
