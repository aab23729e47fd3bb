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
	me, tuning := *latest, c.Tuning()
	in := proto.Input{Throttle: c.Controls.Throttle, Steer: c.Controls.Steer, Aim: me.Heading}
	in.Fire = c.Controls.Fire && (me.Reload <= 1 || !c.Options.Prediction) // which alone knows the reload in time
	in.Rewind = in.Fire && c.Options.Rewind
	target := c.view.pickTarget(tuning, &me)
	if c.view.HasTarget = target != nil; target != nil {
		if in.Fire && c.Options.Prediction {
			rules.Drive(tuning, &me, in) // the shot leaves from where this input takes us
		}
		in.Aim = rules.Bearing(me.Position, target.Position) + c.Controls.Wobble
		in.OnTarget = in.Fire
	}
	return in
}

func (c *Client) step(v *proto.Vehicle, in proto.Input) { rules.Drive(c.Tuning(), v, in) }

// pickTarget returns the nearest vehicle that a shot would reach and affect, or nil.
func (v *View) pickTarget(tuning *proto.Tuning, me *proto.Vehicle) (target *Shown) {
	lobs := rules.Classes[me.Class].Lobs
	nearest := rules.Range(tuning, me)
	for i := range v.Others {
		other := &v.Others[i]
		if !rules.Affects(tuning, me, &other.Vehicle) {
			continue
		}
		if d := rules.Distance(me.Position, other.Position); d < nearest && (lobs || rules.Clear(me.Position, other.Position) == 1) {
			nearest, target = d, other
		}
	}
	return target
}
