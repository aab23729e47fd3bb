// Package rules is the arena's game: vehicles, the field, driving, gear, quests,
// medals and ratings. It knows nothing of the network. The server runs it for the
// truth, and a client to predict its own vehicle.
package rules

import (
	"math"
	"time"

	"github.com/gamewire/gamewire/examples/arena/proto"
)

const (
	// Period is the time that one tick simulates.
	Period = 50 * time.Millisecond
	// Seats is the size of a battle.
	Seats = 32
	// RespawnTicks is how long a wreck lies.
	RespawnTicks = 60
	// SpotLinger is how long a team goes on seeing an enemy that it has lost sight of.
	SpotLinger = 2 * time.Second
	// Earshot is how far a shot is heard, in metres.
	Earshot = 80
	// ChatLength is the most characters, as code points, in a line of chat.
	ChatLength = 200
)

// A Build is what no tuning changes about a class of vehicle.
type Build struct {
	Name   string  `json:"name"`
	About  string  `json:"about"`
	Radius float64 `json:"radius"` // metres
	Lobs   bool    `json:"lobs"`   // whether its shots pass over walls
}

// Classes has each class's Build.
var Classes = [...]Build{
	proto.Scout:     {Name: "Scout", About: "Fast and frail, and sees furthest", Radius: 2.2},
	proto.Heavy:     {Name: "Heavy", About: "Slow and tough", Radius: 3.2},
	proto.Artillery: {Name: "Artillery", About: "Nearly blind, and fires far and over walls at what others spot", Radius: 2.8, Lobs: true},
	proto.Engineer:  {Name: "Engineer", About: "Repairs the allies that it shoots", Radius: 2.5},
}

// Sight returns how far a vehicle sees, in metres.
func Sight(t *proto.Tuning, v *proto.Vehicle) float32 {
	return float32(t.Classes[v.Class].Sight) * Gear[v.Gear].Sight
}

// Range returns how far a vehicle fires, in metres.
func Range(t *proto.Tuning, v *proto.Vehicle) float32 {
	return float32(t.Classes[v.Class].Range) * Gear[v.Gear].Range
}

// Damage returns the health that a shot takes from an enemy.
func Damage(t *proto.Tuning, shooter, target *proto.Vehicle) uint8 {
	taken := math.Ceil(float64(t.Classes[shooter.Class].Damage) * Gear[target.Gear].DamageTaken)
	return min(uint8(taken), target.Health)
}

// Repair returns the health that a shot gives to an ally.
func Repair(t *proto.Tuning, shooter, target *proto.Vehicle) uint8 {
	full := t.Classes[target.Class].Health
	return min(t.Classes[shooter.Class].Repair, full-min(target.Health, full))
}

// Affects reports whether a shot from one vehicle would do anything to another.
// It passes through those that it would not.
func Affects(t *proto.Tuning, shooter, target *proto.Vehicle) bool {
	return target.Health > 0 && (target.Team != shooter.Team || Repair(t, shooter, target) > 0)
}
