package replay

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A loopback is real UDP sockets in real time.
type loopback struct {
	seed  uint64 // of the next client's links
	tap   *capture
	ready chan struct{} // some endpoint has events
	done  chan struct{}
	watch sync.WaitGroup
}

func newLoopback(seed uint64) *loopback {
	// Neighbouring seeds must not share their clients' random streams.
	return &loopback{seed: seed * maxClients, ready: make(chan struct{}, 1), done: make(chan struct{})}
}

func (l *loopback) now() time.Time { return time.Now() }

func (l *loopback) capture(c *capture) { l.tap = c }

func (l *loopback) openServer(cfg reliable.Config) (*reliable.Endpoint, error) {
	return l.keep(reliable.Listen("127.0.0.1:0", cfg))
}

func (l *loopback) openClient(cfg reliable.Config, up, down netsim.Link) (*reliable.Endpoint, error) {
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	if l.tap != nil {
		socket = tap{socket, l.tap}
	}
	l.seed++
	return l.keep(newClientEndpoint(netsim.Wrap(socket, l.seed), cfg, up, down))
}

// keep passes an endpoint's signals on to l.ready, and closes it in the end.
func (l *loopback) keep(ep *reliable.Endpoint, err error) (*reliable.Endpoint, error) {
	if err != nil {
		return nil, err
	}
	l.watch.Go(func() {
		defer ep.Close()
		for {
			select {
			case <-ep.Ready():
			case <-l.done:
				return
			}
			select {
			case l.ready <- struct{}{}:
			default:
			}
		}
	})
	return ep, nil
}

func (l *loopback) wait(ctx context.Context, deadline time.Time, poll func() bool) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for !poll() && ctx.Err() == nil {
		select {
		case <-l.ready:
		case <-ctx.Done():
		}
	}
}

func (l *loopback) close() {
	close(l.done)
	l.watch.Wait()
}
