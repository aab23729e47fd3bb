package scene

import (
	"errors"
	"fmt"
	"io"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/demo"
)

// A reel is a playback's place in its file. The client has had one frame beyond
// the moment that it draws, so that there is something to blend towards.
type reel struct {
	next          *demo.Frame // read, and not yet decoded; may be nil
	behind, ahead uint64      // the ticks of the last two frames that the client has had
	from          float64     // messages of earlier ticks were jumped over
}

// interrupted reports whether a handler has sought, or closed the client.
func (p *Playback) interrupted() bool { return p.seeking || p.client.err != nil }

// peek returns the next frame, or nil after the last.
func (p *Playback) peek() (*demo.Frame, error) {
	if p.next != nil || p.ahead >= p.file.Last {
		return p.next, nil
	}
	var err error
	if p.next, err = p.file.Next(); errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: it has changed since it was opened", ErrDemoDamaged)
	}
	return p.next, err
}

// decode takes the frame that peek returned.
func (p *Playback) decode(replica *replicate.Replica) (_ *replicate.Replica, err error) {
	f := p.next
	p.next = nil
	p.behind = p.ahead
	p.ahead = f.Tick
	if f.Key || replica == nil {
		if replica, err = p.file.Header.NewReplica(p.client.kinds.layout, p.memory); err != nil {
			return nil, err
		}
	}
	return replica, f.Decode(replica)
}

// seek decodes from a key to the position, and shows none of the way.
func (p *Playback) seek() error {
	p.seeking = false
	moment := p.momentOf(p.position)
	p.file.Rewind(uint64(moment))
	p.reel = reel{from: moment}
	p.client.inbox.clear()
	var replica *replicate.Replica
	for {
		f, err := p.peek()
		if err != nil {
			return err
		}
		if replica != nil && (f == nil || float64(f.Tick) > moment) {
			p.begin(replica)
			return nil
		}
		if replica, err = p.decode(replica); err != nil {
			return err
		}
		if float64(f.Tick) == moment {
			p.hold(f)
		}
	}
}

// begin has everything leave, and starts again from what a replica has.
func (p *Playback) begin(replica *replicate.Replica) {
	c, h := p.client, p.file.Header
	v := &visit{client: c, replica: replica, dilated: h.Period, byID: map[ID]*shown{}, byKind: make([][]*shown, len(c.byKind))}
	v.welcome = welcome{room: h.RoomID, period: h.Period, interval: h.Interval, name: h.Room}
	v.frame.moment = float64(p.ahead)
	v.whole = append(v.whole, p.ahead)
	for state := range replica.All() {
		v.take(state)
	}
	p.behind = p.ahead
	entering := c.drawn == nil
	c.visit = v
	c.show(v)
	if entering {
		c.onRoom.call(h.Room)
	}
}

// play moves on to the goal. If that passes several frames it draws each, so that
// the handlers miss nothing, and find the entities as they were at the time.
func (p *Playback) play() error {
	goal := p.goal
	for !p.interrupted() && float64(p.ahead) <= p.momentOf(goal) {
		f, err := p.peek()
		if err != nil {
			return err
		}
		if f == nil || f.Lost > 0 && float64(p.ahead) == p.momentOf(goal) {
			break
		}
		if f.Lost > 0 {
			if p.draw(float64(p.ahead)); p.interrupted() {
				break
			}
			goal = max(goal, p.timeOf(f.Tick))
			p.goal = max(p.goal, goal)
			err = p.skipGap(f)
		} else if err = p.feed(f); err == nil && float64(p.ahead) <= p.momentOf(goal) {
			p.draw(max(float64(p.behind), p.from))
		}
		if err != nil {
			return err
		}
	}
	if p.interrupted() {
		return nil
	}
	moment := p.momentOf(goal)
	if p.client.noInterpolation && moment < float64(p.ahead) {
		moment = float64(p.behind)
	}
	p.position = goal
	p.draw(moment)
	return nil
}

// feed gives the client the next frame.
func (p *Playback) feed(f *demo.Frame) error {
	v := p.client.visit
	replica, err := p.decode(v.replica)
	if err != nil {
		return err
	}
	v.replica = replica
	v.whole = append(v.whole, f.Tick)
	if len(f.Snapshot) > 0 {
		p.client.stats.Snapshots++
		v.record()
	}
	if f.Key { // a new replica does not say what has left
		for id, e := range v.byID {
			if _, there := replica.State(id); !there {
				e.endAt(e.knownAt)
			}
		}
	}
	p.hold(f)
	return nil
}

// skipGap jumps to the key after frames that were lost, since nobody knows what lay between.
func (p *Playback) skipGap(f *demo.Frame) error {
	replica, err := p.decode(nil)
	if err != nil {
		return err
	}
	p.begin(replica)
	p.hold(f)
	return nil
}

// hold keeps a frame's messages until their ticks are drawn.
func (p *Playback) hold(f *demo.Frame) {
	for m := range f.Messages() {
		if float64(max(m.Tick, p.file.First)) < p.from || p.interrupted() {
			continue
		}
		a := arrival{epoch: p.client.epoch, tick: m.Tick, id: m.ID, channel: m.Channel}
		if m.Audience == demo.OnePlayer {
			a.to = addressee{direct: true, controlled: m.ID}
			a.id = 0
		}
		_ = p.client.hold(a, m.Data) // it fails only for later epochs
	}
}

func (p *Playback) draw(moment float64) {
	v := p.client.drawn
	v.frame.moment = max(v.frame.moment, moment)
	v.drawFrame()
	p.client.deliverDue()
}
