package carrier

import (
	"errors"
	"maps"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// maxOutbox holds a tick of a few thousand clients, as a server's socket buffer does.
	maxOutbox = 4096

	// A peer that takes nothing for writeTimeout is sent nothing for stallPause.
	// So one that has stopped reading costs the others 4% of the writer's time.
	writeTimeout = 10 * time.Millisecond
	stallPause   = 250 * time.Millisecond

	// drainTimeout is how long closing waits for the last datagrams to leave.
	drainTimeout = 100 * time.Millisecond
)

// An outbox writes to peers that are not on an IP network, from a goroutine that
// runs while it has work. Such a write may wait for the peer to read, as it does
// on a Unix socket or a pipe.
type outbox struct {
	pc net.PacketConn

	mu     sync.Mutex
	queue  ring.Queue[parcel]
	idle   chan struct{} // closed when the writer ends; nil while there is none
	failed int           // since post last returned

	stalled map[*wire.Link]time.Time // until when; only the writer touches it
}

type parcel struct {
	data []byte
	to   *wire.Link
}

// post queues a copy of a datagram. It returns how many have failed since it was last called.
func (o *outbox) post(datagram []byte, to *wire.Link) (failed int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	failed = o.failed
	o.failed = 0
	if o.queue.Len() >= maxOutbox {
		return failed + 1
	}
	o.queue.Push(parcel{buffer.Copy(datagram), to})
	if o.idle == nil {
		o.idle = make(chan struct{})
		go o.run()
	}
	return failed
}

func (o *outbox) run() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.queue.Len() > 0 {
		p := o.queue.Pop()
		o.mu.Unlock()
		sent := o.write(p)
		buffer.Put(p.data)
		o.mu.Lock()
		if !sent {
			o.failed++
		}
	}
	close(o.idle)
	o.idle = nil
}

func (o *outbox) write(p parcel) (sent bool) {
	now := time.Now()
	if now.Before(o.stalled[p.to]) {
		return false
	}
	// A socket that has no deadlines is waited for.
	_ = o.pc.SetWriteDeadline(now.Add(writeTimeout))
	_, err := o.pc.WriteTo(p.data, p.to.Peer)
	_ = o.pc.SetWriteDeadline(time.Time{})
	if errors.Is(err, os.ErrDeadlineExceeded) {
		if o.stalled == nil {
			o.stalled = map[*wire.Link]time.Time{}
		}
		maps.DeleteFunc(o.stalled, func(_ *wire.Link, until time.Time) bool { return now.After(until) })
		o.stalled[p.to] = now.Add(stallPause)
	}
	return err == nil
}

// drain waits a little for what is queued to leave.
func (o *outbox) drain() {
	o.mu.Lock()
	idle := o.idle
	o.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-time.After(drainTimeout):
		}
	}
}
