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
)

const (
	// busySlack keeps the timer goroutine asleep while the reader, which is
	// coming round every millisecond anyway, runs the timers.
	busySlack = 4 * time.Millisecond

	// tidyAhead is how far ahead a reader looks for timers that have receded.
	// It spans the gaps between the packets of a few clients.
	tidyAhead = 8 * time.Millisecond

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
	alarm   *time.Timer
	busy    atomic.Int32 // readers that are coming round every millisecond
	timing  sync.Once
	running sync.WaitGroup
	jobs    jobQueue

	timerHelpers atomic.Int32
}

func newBackground(e *Endpoint) *background {
	b := &background{e: e, alarm: time.NewTimer(time.Hour), jobs: jobQueue{e: e}}
	b.alarm.Stop()
	return b
}

func (b *background) now() mono.Time { return mono.Time(time.Since(b.e.config.Epoch)) }
func (b *background) wait()          { b.running.Wait() }

func (b *background) adopt(pc net.PacketConn, opt carrier.Options) (carrier.Carrier, error) {
	if _, virtual := AsVirtual(pc); virtual {
		return nil, errMixedClocks
	}
	return carrier.Adopt(pc, opt), nil
}

func (b *background) startReading(a *attachment) {
	b.timing.Do(func() { b.running.Go(b.keepTime) })
	b.running.Go(func() { b.read(a) })
}

func (b *background) read(a *attachment) {
	ws := b.e.borrowWorkspace()
	shared, _ := a.Carrier.(carrier.Shared)
	crew := &crew{b: b, from: a, source: shared}
	wasBusy := false
	var tidiedAt mono.Time
	for failures := 0; ; {
		began := ws.now
		datagrams, busy, err := a.Read()
		ws.now = b.now()
		if busy != wasBusy {
			wasBusy = busy
			b.noteBusy(busy)
		}
		if err == nil {
			failures = 0
			b.e.receive(ws, a, datagrams)
			if busy && b.e.timers.Due(ws.now) {
				b.e.runTimers(ws)
			}
			ws.write()
			if shared != nil && shared.Backlogged() {
				crew.drain(ws)
			}
			if ws.now.Sub(tidiedAt) > tidyAhead/2 {
				tidiedAt = ws.now
				b.e.timers.Tidy(ws.now.Add(tidyAhead))
			}
			continue
		}

		if a.detached.Load() {
			return
		}
		b.e.counters.readErrors.Add(1)
		failures++
		if ws.now.Sub(began) > errorRunGap {
			failures = 1
		}
		if failures >= errorsBeforeFailure || errors.Is(err, net.ErrClosed) {
			b.e.carrierFailed(a, err)
			return
		}
		if failures > errorsBeforeBackoff {
			time.Sleep(errorBackoff)
		}
	}
}

func (b *background) noteBusy(busy bool) {
	if busy {
		b.busy.Add(1)
	} else {
		b.busy.Add(-1)
	}
	b.e.timers.Refresh()
}

func (b *background) keepTime() {
	for {
		select {
		case <-b.alarm.C:
			b.runTimers()
		case <-b.e.done:
			b.alarm.Stop()
			return
		}
	}
}

func (b *background) runTimers() {
	ws := b.e.borrowWorkspace()
	b.e.runTimers(ws)
	ws.release()
}

// timerShards gives a server a shard for each core. A client has too few timers to need them.
func (b *background) timerShards() int {
	if b.e.Accepts() {
		return runtime.GOMAXPROCS(0)
	}
	return 1
}

func (b *background) shareTimers() {
	if int(b.timerHelpers.Add(1)) >= runtime.GOMAXPROCS(0) {
		b.timerHelpers.Add(-1)
		return
	}
	b.running.Go(func() {
		b.runTimers()
		b.timerHelpers.Add(-1)
	})
}

func (b *background) wakeAt(at mono.Time) {
	switch {
	case at == mono.Never:
		b.alarm.Stop()
	case b.busy.Load() > 0:
		b.alarm.Reset(at.Sub(b.now()) + busySlack)
	default:
		b.alarm.Reset(at.Sub(b.now()))
	}
}

func (b *background) offload(job func(*workspace)) { b.jobs.add(job) }
