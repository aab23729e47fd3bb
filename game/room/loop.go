package room

import (
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// run is the room's goroutine.
func (r *Room) run() {
	defer r.finish()
	r.start()
	// Rooms that open together would also tick together, and queue for the
	// cores. The golden ratio spreads any number of them evenly over a period.
	_, phase := math.Modf(float64(r.id-1) * math.Phi)
	r.clock.due = r.clock.due.Add(time.Duration(phase * float64(r.cfg.Period)))

	timer := time.NewTimer(time.Until(r.clock.due))
	defer timer.Stop()
	for !r.isClosing() {
		select {
		case <-timer.C:
			r.tick(r.clock.ready())
			timer.Reset(time.Until(r.clock.due))
		case <-r.closing:
		}
	}
}

// step is run for a virtual clock. How long a tick waited for the call is the
// caller's doing, and is not counted as load.
func (r *Room) step() {
	if r.game == nil {
		r.start()
	}
	for now := r.host.e.Now(); !r.isClosing() && !r.clock.due.After(now); {
		r.tick(r.host.e.Now())
	}
	if r.isClosing() {
		r.finish()
	}
}

func (r *Room) isClosing() bool {
	select {
	case <-r.closing:
		return true
	default:
		return false
	}
}

func (r *Room) start() {
	r.play(func() {
		if r.game = r.cfg.New(r); r.game == nil {
			panic(errors.New("Config.New returned no game"))
		}
		if r.cfg.Hold > 0 {
			r.holder, _ = r.game.(Holder)
		}
	})
	r.emptySince = r.host.e.Now()
	r.clock = newClock(r.cfg, r.emptySince)
}

// tick runs one tick, which could have begun at ready.
func (r *Room) tick(ready time.Time) {
	began, t := r.host.e.Now(), r.clock.begin()
	r.runTasks()
	r.poll()
	r.host.tend(&r.away, r.tend)
	r.notify(t)
	r.play(func() { r.game.Tick(t) })
	r.sendOff()
	r.group.Flush()

	ended := r.host.e.Now()
	r.clock.end(ready, ended)
	r.record(t, ended.Sub(began), ended.Sub(t.Due) > r.cfg.Period || t.Period > r.cfg.Period)
	r.closeIfIdle(ended)
}

func (r *Room) runTasks() {
	for range len(r.tasks) {
		r.play(<-r.tasks)
	}
}

// poll stops if the game panics, which keeps the remaining events for the
// players' next rooms.
func (r *Room) poll() {
	if r.sendOff(); r.broken {
		return
	}
	for ev := range r.group.Poll() {
		if ev.Kind == reliable.Joined {
			r.join(ev.Conn)
		} else {
			r.play(func() { r.game.Handle(ev) })
		}
		if r.broken {
			r.blame(ev.Conn)
		}
		if ev.Kind == reliable.Closed {
			r.takeClosed(ev)
		}
		if r.sendOff(); r.broken {
			return
		}
	}
}

func (r *Room) record(t Tick, took time.Duration, late bool) {
	r.statusMu.Lock()
	r.status.Ticks, r.status.Period = t.Number, t.Period
	r.status.Load = float64(r.clock.need) / float64(r.cfg.Period)
	if late {
		r.status.Late++
	}
	r.statusMu.Unlock()
	if onTick := *r.host.onTick.Load(); onTick != nil {
		r.play(func() { onTick(took, late) })
	}
}

func (r *Room) closeIfIdle(now time.Time) {
	if len(r.members) > 0 {
		r.emptySince = now
	}
	if r.cfg.CloseAfter == 0 || now.Sub(r.emptySince) < r.cfg.CloseAfter {
		return
	}
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	if len(r.holders) == 0 {
		r.close(nil)
	}
}

// finish empties a room that has closed.
func (r *Room) finish() {
	h := r.host
	r.Close() // in case the game has ended the goroutine
	r.runTasks()
	for len(r.members) > 0 {
		r.leave(r.members[0].conn, nil)
	}
	if closer, ok := r.game.(io.Closer); ok {
		r.play(func() {
			if err := closer.Close(); err != nil {
				h.cfg.Logger.Error("room: the game failed to close", "in", r.label, "err", err)
			}
		})
	}
	r.game = nil
	r.holder = nil
	r.group.Flush()

	h.mu.Lock()
	defer h.mu.Unlock()
	left := slices.Clone(r.away.players)
	for c := range r.group.Conns() {
		if p := h.players[c]; p != nil {
			left = append(left, p)
		}
	}
	for _, p := range left {
		if r.broken {
			p.noteCrash(h.e.Now())
		}
		h.carry(p)
	}
	h.rooms = slices.DeleteFunc(slices.Clone(h.rooms), func(other *Room) bool { return other == r })
	close(r.done)
}
