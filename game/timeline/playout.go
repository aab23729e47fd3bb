package timeline

import (
	"cmp"
	"fmt"
	"time"
)

// PlayoutConfig sets up a [Playout].
type PlayoutConfig struct {
	// Period is the time between the server's ticks. It must be given.
	Period time.Duration

	// Interval is the number of ticks between snapshots, if the server
	// announces it. The delay is never less. Zero means that it is measured.
	Interval int

	// MaxMargin bounds what jitter and loss may add to the delay, up to a
	// minute. Zero means 250 ms.
	MaxMargin time.Duration
}

// A Playout chooses the moment to draw: late enough that the snapshot after it
// has nearly always arrived, and no later. It learns from arrival times alone,
// so it needs no [Clock], and an asymmetric link does not mislead it.
//
// The moment never runs backwards, until Reset. It runs at most 8% fast or slow
// while the delay adapts. When snapshots cease it soon stops, and when they
// resume it jumps to where it belongs.
//
// A Playout is for one goroutine at a time.
type Playout struct {
	interval  uint64
	maxMargin time.Duration
	schedule  schedule // the first snapshot's tick is at time zero
	ticks     *Track[struct{}]
	playback
}

// A playback is what a Playout has learnt, and what Reset forgets.
type playback struct {
	epoch    time.Time // the first arrival, from which local times count
	arrivals arrivals
	newest   uint64
	arrived  time.Duration // when newest did
	lag      time.Duration // local time less the time of the moment to draw
	delay    time.Duration // the part of lag that is not the path's

	view    slew
	read    time.Duration // when view last moved
	stopped bool          // view has run too far past newest
	span    Span
}

// NewPlayout returns a Playout that has seen no snapshot.
func NewPlayout(cfg PlayoutConfig) (*Playout, error) {
	if err := checkPeriod(cfg.Period); err != nil {
		return nil, err
	}
	if cfg.Interval < 0 {
		return nil, fmt.Errorf("timeline: an Interval of %d is negative", cfg.Interval)
	}
	if cfg.MaxMargin < 0 || cfg.MaxMargin > time.Minute {
		return nil, fmt.Errorf("timeline: a MaxMargin of %v is outside 0s..%v", cfg.MaxMargin, time.Minute)
	}
	return &Playout{
		interval:  uint64(cfg.Interval),
		maxMargin: cmp.Or(cfg.MaxMargin, 250*time.Millisecond),
		schedule:  schedule{period: cfg.Period},
		ticks:     NewTrack(func(a, _ struct{}, _ float64) struct{} { return a }),
	}, nil
}

// Arrived says that the snapshot of a tick reached the socket at the given
// time. One that is no newer than the newest teaches it nothing.
func (p *Playout) Arrived(tick uint64, at time.Time) {
	p.ticks.Add(tick, struct{}{})
	if p.arrivals.count == 0 {
		p.epoch, p.newest = at, tick
		p.schedule = schedule{tick: tick, period: p.schedule.period}
	} else if tick <= p.newest {
		return
	}
	local := at.Sub(p.epoch)
	p.arrivals.add(arrival{
		gap:     tick - p.newest,
		transit: local - p.schedule.timeOf(tick),
		need:    local - p.schedule.timeOf(p.newest),
		bunched: local-p.arrived < p.schedule.period/4,
	})
	p.newest, p.arrived = tick, local

	transit, gap := p.arrivals.recent(p.maxMargin)
	least := transit + p.schedule.duration(float64(max(gap, p.interval)))
	p.lag = p.arrivals.lag(least, least+p.maxMargin)
	p.delay = p.lag - transit
}

// Tick returns the moment to draw, for [Track.At]. Call it once a frame, after
// the frame's calls of Arrived. It is zero until the first snapshot.
func (p *Playout) Tick(now time.Time) float64 {
	local := now.Sub(p.epoch)
	if p.arrivals.count == 0 || p.view.started && local <= p.read {
		return p.view.value
	}
	before, target := p.view.value, max(p.schedule.tickAt(local-p.lag), 0)
	reach := p.schedule.ticks(p.maxMargin)
	large := reach + 1 // more than the margin can change by
	if p.stopped || before > max(float64(p.newest), target) {
		large = 0 // the picture is frozen, so there is no smoothness to keep
	}
	p.view.follow(target, p.schedule.ticks(local-p.read), large)
	p.read = local

	limit := max(float64(p.newest)+reach, before)
	p.stopped = p.view.value > limit
	p.view.value = min(p.view.value, limit)
	_, p.span, _ = p.ticks.At(p.view.value)
	p.ticks.Forget(p.span.From)
	return p.view.value
}

// Span returns the snapshots between which Tick last fell. An entity that is
// in every snapshot has the same.
func (p *Playout) Span() Span {
	return p.span
}

// Delay returns how long a snapshot that meets no jitter waits to be shown:
// the time between snapshots, and the margin. The view is behind the server by
// that and the trip down.
func (p *Playout) Delay() time.Duration {
	return p.delay
}

// SetPeriod says that ticks are a new period apart from the given one on.
func (p *Playout) SetPeriod(tick uint64, period time.Duration) error {
	if err := checkPeriod(period); err != nil {
		return err
	}
	// The first snapshot may overtake the news of a change before it.
	if p.arrivals.count == 0 {
		p.schedule.period = period
	} else {
		p.schedule.setPeriod(max(tick, p.schedule.tick), period)
	}
	return nil
}

// Reset forgets every snapshot, for a move to a room whose ticks count afresh.
// The period stays.
func (p *Playout) Reset() {
	p.playback = playback{}
	p.ticks.Reset()
}
