package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	ms       = time.Millisecond
	datagram = 1000
)

// A path plays the network for a Controller, a round trip at a time. It is a
// fluid model: whatever is in flight beyond rate × rtt waits in a queue.
type path struct {
	Controller
	now    mono.Time
	number uint64
	rtt    time.Duration
	rate   Rate                     // of the bottleneck; 0 for none
	lose   func(number uint64) bool // nil for no loss
	police int                      // datagrams that pass in a round trip; 0 for all
}

func newPath(rtt time.Duration, rate Rate) *path {
	p := &path{now: mono.Time(time.Second), number: 1, rtt: rtt, rate: rate}
	p.Init(datagram, rtt, p.number)
	return p
}

// datagrams returns the window.
func (p *path) datagrams() float64 { return p.window / datagram }

// send puts n datagrams in flight.
func (p *path) send(n int, limited bool) []Packet {
	packets := make([]Packet, n)
	for i := range packets {
		packets[i] = Packet{Number: p.number, Size: datagram, InFlight: n * datagram, Limited: limited}
		p.Sent(p.number, n*datagram)
		p.number++
	}
	return packets
}

// play sends n datagrams, settles them evenly over their round trip, and returns that.
func (p *path) play(n int, limited bool) time.Duration {
	rtt := p.rtt
	if p.rate > 0 {
		rtt = max(rtt, p.rate.Time(n*datagram))
	}
	for i, packet := range p.send(n, limited) {
		p.now = p.now.Add(rtt / time.Duration(n))
		packet.SentAt = p.now.Add(-rtt)
		policed := p.police > 0 && n > p.police && (i+1)*p.police/n == i*p.police/n
		if policed || p.lose != nil && p.lose(packet.Number) {
			p.Lost(packet)
			continue
		}
		p.Measured(p.now, packet, rtt)
		p.Acked(packet)
	}
	return rtt
}

// fill keeps the window full for some round trips. It returns the mean rate
// that was offered, and the longest wait in the queue.
func (p *path) fill(rounds int) (offered Rate, queue time.Duration) {
	start := p.now
	var bytes int
	for range rounds {
		n := p.Window() / datagram
		bytes += n * datagram
		queue = max(queue, p.play(n, true)-p.rtt)
	}
	return Rate(float64(bytes) / p.now.Sub(start).Seconds()), queue
}
