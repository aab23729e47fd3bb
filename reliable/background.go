package reliable

import (
	"errors"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/socket"
)

const (
	// busySlack keeps the timer goroutine asleep while the reader, which is
	// coming round every millisecond anyway, runs the timers.
	busySlack = 4 * time.Millisecond

	// UDP sockets report other people's troubles as read errors, under names
	// that vary by system. So an error is judged by its habits instead: a run
	// of them with no wait between is slowed down, and in the end believed.
	errorGap     = 100 * time.Millisecond
	freeErrors   = 64
	errorPause   = 10 * time.Millisecond
	lastingError = freeErrors + 200
)

// A background drives an endpoint on the process clock, with one goroutine
// that reads, one for timers, and one for key arithmetic while there is any.
type background struct {
	e       *Endpoint
	sock    atomic.Pointer[socket.Socket]
	alarm   *time.Timer
	busy    atomic.Bool
	running sync.WaitGroup

	mu      sync.Mutex
	jobs    ring.Queue[func(*pump)] // bounded by MaxHandshakes, and one for each dial
	working bool
	stopped bool
}

func newBackground(e *Endpoint, sock socket.Socket) *background {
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

func (b *background) wall() time.Time               { return time.Now() }
func (b *background) now() mono.Time                { return mono.Time(time.Since(b.e.epoch)) }
func (b *background) write(batch *socket.Batch) int { return (*b.sock.Load()).Write(batch) }
func (b *background) localAddr() net.Addr           { return (*b.sock.Load()).LocalAddr() }
func (b *background) wait()                         { b.running.Wait() }

func (b *background) read(sock *socket.Socket) {
	p := b.e.pump()
	for failures := 0; ; {
		began := p.now
		datagrams, busy, err := (*sock).Read()
		p.now = b.now()
		if b.busy.Load() != busy {
			b.busy.Store(busy)
			b.e.timers.refresh()
		}
		if err == nil {
			failures = 0
			b.e.receive(p, datagrams)
			if busy && b.e.timers.due(p.now) {
				b.e.timers.run(p)
			}
			p.write()
			continue
		}

		if b.retired(sock) {
			return
		}
		b.e.counters.readErrors.Add(1)
		if failures++; p.now.Sub(began) > errorGap {
			failures = 1
		}
		if failures >= lastingError || errors.Is(err, net.ErrClosed) {
			b.e.socketFailed(err)
			return
		}
		if failures > freeErrors {
			time.Sleep(errorPause)
		}
	}
}

// retired reports whether we closed the socket ourselves.
func (b *background) retired(sock *socket.Socket) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stopped || b.sock.Load() != sock
}

func (b *background) keepTime() {
	for {
		select {
		case <-b.alarm.C:
			p := b.e.pump()
			b.e.timers.run(p)
			p.finish()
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

func (b *background) work(job func(*pump)) {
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
		p := b.e.pump()
		job(p)
		p.finish()
		runtime.Gosched() // players who are already connected come first
	}
}

func (b *background) nextJob() func(*pump) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.working = b.jobs.Len() > 0 && !b.stopped; !b.working {
		return nil
	}
	return b.jobs.Pop()
}

func (b *background) rebind(pc net.PacketConn) error {
	if _, virtual := asVirtual(pc); virtual {
		return errMixedClocks
	}
	b.mu.Lock()
	if b.stopped {
		b.mu.Unlock()
		return ErrEndpointClosed
	}
	sock := socket.Adopt(pc, b.e.socketOptions())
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
