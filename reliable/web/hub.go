//go:build !js

package web

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// inboxSize is how many datagrams may wait for the endpoint. Past it, sockets wait in turn.
const inboxSize = 4 * carrier.BatchSize

// A hub is the carrier that all of a server's sockets are to its endpoint.
type hub struct {
	options     carrier.Options
	unconnected *pending
	idleTimeout time.Duration
	serial      atomic.Uint64 // of the latest socket

	inbox chan carrier.Datagram
	read  []carrier.Datagram // what Read last returned

	closing context.Context
	cancel  context.CancelFunc

	mu       sync.Mutex     // so that nothing begins once Close is waiting
	sockets  sync.WaitGroup // their handlers
	services sync.WaitGroup // the listeners
	stops    []func()       // one for each of those
}

func newHub(unconnected *pending, idleTimeout time.Duration) *hub {
	h := &hub{unconnected: unconnected, idleTimeout: idleTimeout, inbox: make(chan carrier.Datagram, inboxSize)}
	h.closing, h.cancel = context.WithCancel(context.Background())
	return h
}

func (h *hub) open(options carrier.Options) (carrier.Carrier, error) {
	h.options = options
	return h, nil
}

// begin makes Close wait for a socket's handler to call end. It fails once the hub is closing.
func (h *hub) begin() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closing.Err() != nil {
		return false
	}
	h.sockets.Add(1)
	return true
}

func (h *hub) end() { h.sockets.Done() }

// serve runs a listener in the background. Close calls stop once the sockets have ended.
func (h *hub) serve(run, stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closing.Err() != nil {
		stop()
		return
	}
	h.stops = append(h.stops, stop)
	h.services.Go(run)
}

// deliver hands the endpoint a copy of a datagram.
func (h *hub) deliver(datagram []byte, from wire.Path) {
	arrived := carrier.Datagram{
		Data: buffer.Copy(datagram[:min(len(datagram), carrier.ReadSize)]),
		Path: from,
		At:   mono.Time(time.Since(h.options.Epoch)),
	}
	select {
	case h.inbox <- arrived:
	case <-h.closing.Done():
	}
}

func (h *hub) Read() ([]carrier.Datagram, bool, error) {
	for _, d := range h.read {
		buffer.Put(d.Data)
	}
	clear(h.read)
	h.read = h.read[:0]
	select {
	case d := <-h.inbox:
		h.read = append(h.read, d)
	case <-h.closing.Done():
		return nil, false, net.ErrClosed
	}
	for len(h.inbox) > 0 && len(h.read) < carrier.BatchSize {
		h.read = append(h.read, <-h.inbox)
	}
	return h.read, false, nil
}

func (h *hub) Write(b *carrier.Batch) (failed int) {
	for datagram, to := range b.All() {
		if !to.Socket().(*socket).post(datagram) {
			failed++
		}
	}
	return failed
}

// Close gives the sockets closeTimeout to send what they have, and ends everything.
func (h *hub) Close() error {
	h.mu.Lock()
	h.cancel()
	h.mu.Unlock()
	h.sockets.Wait()
	for _, stop := range h.stops {
		stop()
	}
	h.services.Wait()
	return nil
}

func (h *hub) LocalAddr() net.Addr { return nil } // each socket has its own
