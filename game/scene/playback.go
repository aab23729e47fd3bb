package scene

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/gamewire/gamewire/internal/demo"
)

// A Playback is the controls of a client that plays a demo. They take effect in the next
// Update, and handlers may use them. Times are the game's, from the demo's first frame.
//
// It belongs to its client's goroutine.
type Playback struct {
	client *Client
	file   *demo.File
	closer io.Closer // may be nil
	now    func() time.Time
	memory int

	speed    float64
	paused   bool
	counted  time.Time     // up to when the clock's time is in goal; zero before the first Update
	position time.Duration // that is drawn
	goal     time.Duration // that the next Update draws
	seeking  bool          // whether it gets there by a jump

	reel
}

// DemoInfo is what a demo says of itself.
type DemoInfo struct {
	Room          string
	RoomID        uint64
	Began         time.Time // by the server's clock
	Length        time.Duration
	Period        time.Duration
	FirstTick     uint64 // that of time zero
	SchemaVersion int

	Private, Direct bool // as in DemoConfig

	// Lost counts the frames that were dropped for a slow disk.
	Lost uint64

	// Err says why the demo ends before its match did, or is nil. See [ErrDemoCut].
	Err error
}

// Playback returns the controls of a client that [OpenDemo] made, and otherwise nil.
func (c *Client) Playback() *Playback { return c.playback }

// Info describes the demo.
func (p *Playback) Info() DemoInfo {
	f, h := p.file, p.file.Header
	return DemoInfo{
		Room: h.Room, RoomID: h.RoomID, Began: h.Began, Length: p.Length(), Period: h.Period, FirstTick: f.First,
		SchemaVersion: h.SchemaVersion, Private: h.Private, Direct: h.Direct, Lost: f.Lost, Err: f.Fault,
	}
}

// Length returns the time of the last frame.
func (p *Playback) Length() time.Duration { return p.timeOf(p.file.Last) }

// Position returns the time that is drawn, or that has been sought.
func (p *Playback) Position() time.Duration { return p.position }

// Seek jumps to a time, forwards or back, or to the nearest that the demo has. Every entity
// leaves and spawns anew, within one frame. The messages in between are not handled.
func (p *Playback) Seek(to time.Duration) {
	p.position = min(max(to, 0), p.Length())
	p.goal = p.position
	p.seeking = true
	p.counted = time.Time{}
}

// Step plays on by some time at once, even while paused. Every spawn, leave and message on the
// way is handled, in order. To go back, use Seek: a negative time does nothing.
func (p *Playback) Step(by time.Duration) { p.goal += min(max(by, 0), p.Length()-p.goal) }

// SetSpeed sets how many times faster than the clock the demo plays, which is 1 at first.
// A speed that is not above zero stands still.
func (p *Playback) SetSpeed(speed float64) {
	p.followClock()
	p.speed = 0
	if speed > 0 { // and so no NaN
		p.speed = min(speed, math.MaxFloat32)
	}
}

// Speed returns what SetSpeed has set.
func (p *Playback) Speed() float64 { return p.speed }

// Pause stops time, or lets it run again.
func (p *Playback) Pause(paused bool) {
	p.followClock()
	p.paused = paused
}

// Paused returns what Pause has set.
func (p *Playback) Paused() bool { return p.paused }

// Addressee is for a handler of [On]. It reports whether the message was sent to a single
// player, and the entity that this player controlled, or 0. See DemoConfig.Direct.
func (p *Playback) Addressee() (controlled ID, direct bool) {
	return p.client.addressee.controlled, p.client.addressee.direct
}

// An addressee is the player whom a recorded message was for, if it was for one.
type addressee struct {
	direct     bool
	controlled ID
}

// followClock counts the time since it was last called, once the clock runs.
func (p *Playback) followClock() {
	if p.counted.IsZero() {
		return
	}
	now := p.now()
	if !p.paused {
		passed := max(float64(now.Sub(p.counted))*p.speed, 0)
		p.Step(time.Duration(min(passed, 2*float64(p.Length()), math.MaxInt64/2)))
	}
	p.counted = now
}

func (p *Playback) timeOf(tick uint64) time.Duration { return p.file.Header.Time(tick - p.file.First) }

func (p *Playback) momentOf(t time.Duration) float64 {
	period := p.file.Header.Period
	return float64(p.file.First+uint64(t/period)) + float64(t%period)/float64(period)
}

// update is the client's Update. The clock starts after the first frame, and after that of each seek.
func (p *Playback) update() error {
	c := p.client
	p.followClock()
	var err error
	if p.seeking {
		err = p.seek()
	}
	if err == nil {
		err = p.play()
	}
	if p.counted.IsZero() && !p.seeking {
		p.counted = p.now()
	}
	switch {
	case c.err != nil: // a handler has closed it
	case err != nil:
		if errors.Is(err, ErrDemoTooLarge) {
			err = fmt.Errorf("%w; raise DemoOptions.MaxMemory from %d", err, p.memory)
		}
		c.err = fmt.Errorf("scene: %w", err)
		c.visit = nil
	case p.seeking || p.position < p.Length():
	case p.file.Fault != nil:
		return fmt.Errorf("%w: %w", ErrDemoEnded, p.file.Fault)
	default:
		return ErrDemoEnded
	}
	return c.err
}

func (p *Playback) close() error {
	if c := p.client; c.err == nil {
		c.err = fmt.Errorf("scene: the demo: %w", os.ErrClosed)
		c.visit = nil
	}
	closer := p.closer
	if p.closer = nil; closer == nil {
		return nil
	}
	return closer.Close()
}
