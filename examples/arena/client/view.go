package client

import (
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/game/scene"
)

// A View is what a player knows of a battle.
type View struct {
	Me     Shown
	Others []Shown

	HasTarget   bool   // whether the turret is on something that it can hit
	Tick        uint64 // at which the others are drawn
	Shots, Hits int    // ours at a target in this battle, as far as word of them has arrived
}

// Shown is a vehicle as it is drawn.
type Shown struct {
	ID scene.ID
	proto.Vehicle
}

// look brings the view up to the frame.
func (c *Client) look() {
	v, me := &c.view, c.Controlled()
	v.Tick = uint64(c.Moment())
	v.Others = v.Others[:0]
	for id, vehicle := range scene.Shown[proto.Vehicle](c.Client) {
		if id == me {
			v.Me = Shown{id, *vehicle}
		} else {
			v.Others = append(v.Others, Shown{id, *vehicle})
		}
	}
}

func (c *Client) hear(_ scene.Event, shot *proto.Shot) {
	if !shot.Yours || !shot.OnTarget {
		return
	}
	c.view.Shots++
	if shot.Outcome != proto.Miss {
		c.view.Hits++
	}
}
