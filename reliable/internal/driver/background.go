package driver

import (
	"errors"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/ring"
)

const (
	// busySlack keeps the timer goroutine asleep while the reader, which is
	// coming round every millisecond anyway, runs the timers.
	busySlack = 4 * time.Millisecond

	// Read errors can be transient: UDP sockets report ICMP messages that way,
	// under names that vary by system. Back off after 64 in a row, and fail after 264.
	errorsBeforeBackoff = 64
	errorsBeforeFailure = errorsBeforeBackoff + 200
	errorBackoff        = 10 * time.Millisecond

	// errorRunGap is how long a read must have waited for its error to begin a new run.
	errorRunGap = 100 * time.Millisecond
)

// A background is the loop of an endpoint on the process clock.
type background struct {
	e       *Endpoint
	sock    atomic.Pointer[carrier.Carrier]
	alarm   *time.Timer
	busy    atomic.Bool
	running sync.WaitGroup

	mu      sync.Mutex
	jobs    ring.Queue[func(*workspace)] // bounded by MaxHandshakes, and one for each dial
	working bool
	stopped bool
}

func newBackground(e *Endpoint, sock carrier.Carrier) *background {
	b := &background{e: e, alarm: time.NewTimer(time.Hour)}
	b.alarm.Stop()
	b.sock.Store(&sock)
	return b
}

func (b *background) start() {
	sock := b.sock.Load()
	b.running.Go(func() { b.read(sock) })
	b.running.Go(b.keepTime)
}

func (b *background) now() mono.Time                 { return mono.Time(time.Since(b.e.config.Epoch)) }
func (b *background) write(batch *carrier.Batch) int { return (*b.sock.Load()).Write(batch) }
func (b *background) localAddr() net.Addr            { return (*b.sock.Load()).LocalAddr() }
func (b *background) wait()                          { b.running.Wait() }

func (b *background) read(sock *carrier.Carrier) {
	ws := b.e.borrowWorkspace()
	for failures := 0; ; {
		began := ws.now
		datagrams, busy, err := (*sock).Read()
		ws.now = b.now()
		if b.busy.Load() != busy {
			b.busy.Store(busy)
			b.e.timers.Refresh()
		}
		if err == nil {
			failures = 0
			b.e.receive(ws, datagrams)
			if busy && b.e.timers.Due(ws.now) {
				b.e.runTimers(ws)
			}
			ws.write()
			continue
		}

		if b.retired(sock) {
			return
		}
		b.e.counters.readErrors.Add(1)
		failures++
		if ws.now.Sub(began) > errorRunGap {
			failures = 1
		}
		if failures >= errorsBeforeFailure || errors.Is(err, net.ErrClosed) {
			b.e.fail(err)
			return
		}
		if failures > errorsBeforeBackoff {
			time.Sleep(errorBackoff)
		}
	}
}

// retired reports whether we closed the socket ourselves.
func (b *background) retired(sock *carrier.Carrier) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stopped || b.sock.Load() != sock
}

func (b *background) keepTime() {
	for {
		select {
		case <-b.alarm.C:
			ws := b.e.borrowWorkspace()
			b.e.runTimers(ws)
			ws.release()
		case <-b.e.done:
			b.alarm.Stop()
			return
		}
	}
}

func (b *background) wakeAt(at mono.Time) {
	switch {
	case at == mono.Never:
		b.alarm.Stop()
	case b.busy.Load():
		b.alarm.Reset(at.Sub(b.now()) + busySlack)
	default:
		b.alarm.Reset(at.Sub(b.now()))
	}
}

func (b *background) offload(job func(*workspace)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.jobs.Push(job)
	if !b.working {
		b.working = true
		go b.runJobs() // not waited for, so that Admit may call Close
	}
}

func (b *background) runJobs() {
	for job := b.nextJob(); job != nil; job = b.nextJob() {
		ws := b.e.borrowWorkspace()
		job(ws)
		ws.release()
		runtime.Gosched() // players who are already connected come first
	}
}

func (b *background) nextJob() func(*workspace) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.working = b.jobs.Len() > 0 && !b.stopped
	if !b.working {
		return nil
	}
	return b.jobs.Pop()
}

func (b *background) rebind(pc net.PacketConn) error {
	if _, virtual := AsVirtual(pc); virtual {
		return errMixedClocks
	}
	b.mu.Lock()
	if b.stopped {
		b.mu.Unlock()
		return ErrEndpointClosed
	}
	sock := carrier.Adopt(pc, b.e.carrierOptions())
	old := b.sock.Swap(&sock)
	b.running.Go(func() { b.read(&sock) })
	b.mu.Unlock()
	_ = (*old).Close() // it is being replaced, most likely because it is broken
	return nil
}

func (b *background) stop() error {
	b.mu.Lock()
	b.stopped = true
	b.mu.Unlock()
	if err := (*b.sock.Load()).Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}
