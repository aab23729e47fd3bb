package client

import (
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/scene"
)

// Controls are what the player is doing. The turret aims itself.
type Controls struct {
	Throttle, Steer int8 // -1, 0 or 1
	Fire            bool
	Wobble          float32 // radians added to the aim
}

// decide turns the controls into an input, with the turret on the nearest target.
func (c *Client) decide() proto.Input {
	latest := scene.Latest[proto.Vehicle](c.Client, c.Controlled())
	if latest == nil {
		return proto.Input{}
	}
	me := *latest
	in := proto.Input{Throttle: c.Controls.Throttle, Steer: c.Controls.Steer, Aim: me.Heading}
	in.Fire = c.Controls.Fire && (me.Reload <= 1 || !c.Options.Prediction) // which alone knows the reload in time
	in.Rewind = in.Fire && c.Options.Rewind
	target := c.view.pickTarget(&me)
	if c.view.HasTarget = target != nil; target != nil {
		if in.Fire && c.Options.Prediction {
			rules.Drive(&me, in) // the shot leaves from where this input takes us
		}
		in.Aim = rules.Bearing(me.Position, target.Position) + c.Controls.Wobble
	}
	return in
}

// step predicts an input, and flashes a shot at once.
func (c *Client) step(v *proto.Vehicle, in proto.Input) {
	if rules.Drive(v, in) && !c.Replaying() {
		flash := proto.Shot{From: v.Position, To: rules.Along(v.Position, in.Aim, 8), Yours: true}
		c.trace(Tracer{Shot: flash, Predicted: true, count: v.Shots})
	}
}

// pickTarget returns the nearest vehicle that a shot would reach and affect, or nil.
func (v *View) pickTarget(me *proto.Vehicle) (target *Shown) {
	spec := &rules.Specs[me.Class]
	nearest := spec.Range
	for i := range v.Others {
		other := &v.Others[i]
		if !rules.Affects(me, &other.Vehicle) {
			continue
		}
		if d := rules.Distance(me.Position, other.Position); d < nearest && (spec.Lobs || rules.Clear(me.Position, other.Position) == 1) {
			nearest, target = d, other
		}
	}
	return target
}
