package client

import (
	"slices"
	"time"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/scene"
)

// TracerLife is how long a shot stays in view.
const TracerLife = 400 * time.Millisecond

// A View is what to draw of a battle.
type View struct {
	Me      Shown
	Others  []Shown
	Tracers []Tracer

	HasTarget   bool          // whether the turret is on something that it can hit
	Tick        uint64        // at which the others are drawn
	Behind      time.Duration // how far that is in the past, if Options.Clock is set
	Shots, Hits int           // ours in this battle, as far as word of them has arrived
}

// Shown is a vehicle as it is drawn.
type Shown struct {
	ID scene.ID
	proto.Vehicle
}

// A Tracer is a shot that we heard, or the flash of one that we predicted.
type Tracer struct {
	proto.Shot
	At        time.Time
	Predicted bool
	count     uint8 // the vehicle's Shots, for a predicted one
}

// look brings the view up to the frame.
func (c *Client) look() {
	v, me, now := &c.view, c.Controlled(), c.Endpoint().Now()
	v.Tick, v.Others = uint64(c.Moment()), v.Others[:0]
	for id, vehicle := range scene.Shown[proto.Vehicle](c.Client) {
		if id == me {
			v.Me = Shown{id, *vehicle}
		} else {
			v.Others = append(v.Others, Shown{id, *vehicle})
		}
	}
	// A correction takes back the flash of a shot that the server never fired.
	fired := scene.Latest[proto.Vehicle](c.Client, me).Shots
	v.Tracers = slices.DeleteFunc(v.Tracers, func(t Tracer) bool {
		return now.Sub(t.At) >= TracerLife || t.Predicted && int8(t.count-fired) > 0
	})
	if !c.Options.Clock {
		return
	}
	if tick, ok := c.ServerTick(); ok {
		v.Behind = time.Duration((tick - c.Moment()) * c.Dilation() * float64(rules.Period))
	}
}

func (c *Client) hear(_ scene.Event, shot *proto.Shot) {
	c.trace(Tracer{Shot: *shot})
	if shot.Yours {
		if c.view.Shots++; shot.Outcome != proto.Miss {
			c.view.Hits++
		}
	}
}

func (c *Client) trace(t Tracer) {
	if t.At = c.Endpoint().Now(); len(c.view.Tracers) < 4*rules.Seats {
		c.view.Tracers = append(c.view.Tracers, t)
	}
}
