package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/reliable"
)

// soak has bots in a second process play, and reports on the server, ten times
// and then in all. Its clock starts once every bot is in a battle.
func soak(ctx context.Context, d *deployment, o options, out io.Writer) (err error) {
	crowd, leash, err := startCrowd(d, o)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	exited := make(chan error, 1)
	go func() {
		exited <- crowd.Wait()
		stop(errors.New("the bots stopped early"))
	}()
	defer func() {
		_ = leash.Close() // Wait may have closed it
		err = errors.Join(err, <-exited)
	}()

	for began := time.Now(); d.fighters() < o.bots; {
		if time.Since(began) > 2*time.Minute {
			return fmt.Errorf("after two minutes, %d of %d bots are in battles", d.fighters(), o.bots)
		}
		if err := sleepUntil(ctx, time.Now().Add(100*time.Millisecond)); err != nil {
			return err
		}
	}

	fmt.Fprintln(out, "   time  battles  fighting  on time  cores  heap MB  resident MB  each player's B/s and packets/s: down, up")
	first := d.measure()
	last := first
	for i := range time.Duration(10) {
		if err := sleepUntil(ctx, first.at.Add(o.soak*(i+1)/10)); err != nil {
			return err
		}
		next := d.measure()
		next.print(out, next.at.Sub(first.at).Round(100*time.Millisecond).String(), last, o.bots)
		last = next
	}
	last.print(out, "in all", first, o.bots)
	fmt.Fprintf(out, "%.0f ticks, %d disconnects, %d reports to the referee\n", last.ticks-first.ticks, d.disconnects.Load(), d.reports.Load())
	if d.disconnects.Load() > 0 {
		return errors.New("some bots were disconnected")
	}
	return nil
}

func sleepUntil(ctx context.Context, t time.Time) error {
	select {
	case <-time.After(time.Until(t)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (d *deployment) battles() (rooms, players int) {
	for _, r := range d.game.Host.Rooms() {
		if s := r.Status(); s.Name == proto.BattleName {
			rooms, players = rooms+1, players+s.Players
		}
	}
	return rooms, players
}

func (d *deployment) fighters() int {
	_, players := d.battles()
	return players
}

// A sample is the server's figures at one moment.
type sample struct {
	at                time.Time
	battles, fighters int
	ticks, late       float64
	cpu               float64 // seconds
	heap, resident    float64 // bytes; the heap is what a collection leaves
	traffic           reliable.EndpointStats
}

func (d *deployment) measure() sample {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	families, _ := d.registry.Gather() // it returns what it could gather
	s := sample{at: time.Now(), heap: float64(memory.HeapAlloc), traffic: d.endpoint.Stats()}
	s.battles, s.fighters = d.battles()
	for _, family := range families {
		switch m := family.GetMetric()[0]; family.GetName() {
		case "gamewire_tick_seconds":
			s.ticks = float64(m.GetHistogram().GetSampleCount())
		case "gamewire_late_ticks_total":
			s.late = m.GetCounter().GetValue()
		case "process_cpu_seconds_total":
			s.cpu = m.GetCounter().GetValue()
		case "process_resident_memory_bytes":
			s.resident = m.GetGauge().GetValue()
		}
	}
	return s
}

func (s sample) print(out io.Writer, label string, before sample, players int) {
	seconds := s.at.Sub(before.at).Seconds()
	each := func(now, then uint64) float64 { return float64(now-then) / seconds / float64(players) }
	a, b := s.traffic, before.traffic
	fmt.Fprintf(out, "%7s  %7d  %8d  %6.2f%%  %5.2f  %7.1f  %11.1f  %6.0f %5.1f, %6.0f %5.1f\n",
		label, s.battles, s.fighters, 100*(1-(s.late-before.late)/max(s.ticks-before.ticks, 1)),
		(s.cpu-before.cpu)/seconds, s.heap/1e6, s.resident/1e6,
		each(a.BytesSent, b.BytesSent), each(a.PacketsSent, b.PacketsSent),
		each(a.BytesReceived, b.BytesReceived), each(a.PacketsReceived, b.PacketsReceived))
}
