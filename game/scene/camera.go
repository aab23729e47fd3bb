package scene

import (
	"errors"
	"math"

	"github.com/gamewire/gamewire/game/interest"
	"github.com/gamewire/gamewire/game/replicate"
)

// A Camera is a point of view that applies a rule of interest. Any number of seats may
// look through one, which is then worked out once, and compressed by one model. Until it has a position, rules of
// place select nothing.
//
// It belongs to its scene's goroutine. Set its Viewer's fields, and leave Update to the scene.
type Camera struct {
	*interest.Viewer

	follows   ID
	updatedAt uint64
	audience  replicate.Audience // whose IDs are what every seat sees through it
	lastIDs   []ID               // those of the update before, which seats still refer to
}

// Places returns where the entities were at the end of the last tick, for Spot and for viewers
// of the game's own. Give those [Scene.Now]. Set and remove nothing in it.
func (s *Scene) Places() *interest.World {
	if s.places == nil {
		s.places, _ = interest.NewWorld(s.cfg.Index) // it has been checked
	}
	return s.places
}

// NewCamera returns a camera. It panics if the rule has bad arguments.
func (s *Scene) NewCamera(rule interest.Rule) *Camera {
	viewer, err := s.Places().NewViewer(rule)
	if err != nil {
		panic(err)
	}
	viewer.Position = nowhere()
	return &Camera{Viewer: viewer}
}

// Follow keeps the camera's Position and Team at those of an entity, for as long as that exists.
func (c *Camera) Follow(id ID) { c.follows = id }

// Camera returns what the seat looks through, or nil if it sees everything. At first it has
// one of its own, with the rule of Config.Interest, which follows the entity that it controls.
func (seat *Seat) Camera() *Camera { return seat.camera }

// SetCamera has the seat look through a camera. Nil shows it everything but private fields.
func (seat *Seat) SetCamera(c *Camera) { seat.camera = c }

// Follow has the seat see what a player would from an entity, by Config.Interest, as a spectator
// or a dead player may. Zero goes back to the entity that it controls. Without an Interest
// there is no rule to look by, so the seat keeps any camera that it has been given.
func (seat *Seat) Follow(id ID) {
	switch {
	case seat.ownCamera != nil:
		seat.camera = seat.ownCamera
		seat.camera.Follow(id)
	case seat.camera != nil:
		seat.scene.fault("a seat follows nothing", errNoInterest)
	}
}

var errNoInterest = errors.New("the scene has no Config.Interest; call Camera.Follow on a camera of the seat's own")

// Sees reports whether an entity was in the seat's last snapshot.
func (seat *Seat) Sees(id ID) bool {
	if seat.camera == nil {
		return seat.scene.byID[id] != nil
	}
	return contains(seat.view.ids, id)
}

// Hears reports whether the seat is within some distance of a position. It listens from its
// camera or, if that is nowhere, as a team's may be, from the entity that it controls.
func (seat *Seat) Hears(position [3]float32, audible float32) bool {
	ears := interest.Viewer{Position: nowhere()}
	if seat.camera != nil {
		ears.Position = seat.camera.Position
	}
	if math.IsNaN(float64(ears.Position[0])) {
		if e := seat.firstControlled(); e != nil && e.placed {
			ears.Position = e.position
		}
	}
	return ears.Hears(position, audible)
}

func nowhere() [3]float32 {
	nan := float32(math.NaN())
	return [3]float32{nan, nan, nan}
}
