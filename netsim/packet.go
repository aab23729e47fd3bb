package netsim

import (
	"math/bits"
	"net/netip"
)

// A Packet is a datagram as a filter sees it. Data belongs to the network: the
// filter may change its bytes, and must copy what it wants to keep.
type Packet struct {
	From, To netip.AddrPort
	Data     []byte
}

// A datagram is a packet inside the network.
type datagram struct {
	Packet
	arrived instant   // when it reached the receive buffer
	next    *datagram // in a fifo or a pool
}

// bookkeeping is charged to each datagram held, so that a bound in bytes also
// bounds empty ones.
const bookkeeping = 128

// cost is what d counts against a link's or a receive buffer's bound.
func (d *datagram) cost() int { return len(d.Data) + bookkeeping }

// A fifo is a queue of datagrams. The zero value is empty.
type fifo struct {
	head, tail *datagram
}

func (q *fifo) empty() bool { return q.head == nil }

func (q *fifo) push(d *datagram) {
	if q.head == nil {
		q.head = d
	} else {
		q.tail.next = d
	}
	q.tail = d
}

func (q *fifo) pop() *datagram {
	d := q.head
	q.head, d.next = d.next, nil
	return d
}

// A pool recycles datagrams. List i holds those with buffers of 1<<i bytes.
// Unlike a sync.Pool it survives garbage collection, so a warm network never
// allocates.
type pool [17]*datagram

func sizeClass(n int) int { return bits.Len(uint(max(n, 64) - 1)) }

// get returns a datagram that holds a copy of data.
func (l *pool) get(from, to netip.AddrPort, data []byte) *datagram {
	class := sizeClass(len(data))
	d := l[class]
	if d == nil {
		d = &datagram{Packet: Packet{Data: make([]byte, 0, 1<<class)}}
	}
	l[class], d.next = d.next, nil
	d.From = from
	d.To = to
	d.Data = d.Data[:len(data)]
	copy(d.Data, data)
	return d
}

func (l *pool) put(d *datagram) {
	class := sizeClass(cap(d.Data))
	d.next, l[class] = l[class], d
}
