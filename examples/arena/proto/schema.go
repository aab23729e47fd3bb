// Package proto is what the arena's server and clients agree on: the schema and the transport's settings.
package proto

//go:generate go run ../../../cmd/gamewire gen

// A Class is a kind of vehicle.
//
//gamewire:enum
type Class uint8

// The classes.
const (
	Scout Class = iota
	Heavy
	Artillery
	Engineer
)

// A Vehicle is a player in a battle.
//
//gamewire:entity
type Vehicle struct {
	Class  Class
	Team   uint8 `wire:"0..1"`
	Health uint8

	Position [2]float32 `wire:"0..240,step=0.01,y=0..160,position"` // metres
	Heading  float32    `wire:"angle=radians,bits=10"`
	Turret   float32    `wire:"angle=radians,bits=8"`

	Speed  float32 `wire:"-8..20,step=0.05,private"`
	Reload uint8   `wire:"private"` // ticks until it can fire
	Shots  uint8   `wire:"private"` // fired so far; it wraps
}

// An Input is what a player does in one tick.
//
//gamewire:input
type Input struct {
	Throttle int8    `wire:"-1..1"`
	Steer    int8    `wire:"-1..1"`
	Aim      float32 `wire:"angle=radians,bits=14"`
	Fire     bool
	Rewind   bool // whether to judge the shot against what the player was drawing
}

// Aims is for package scene, which sends what was drawn only with such an input.
func (in *Input) Aims() bool { return in.Rewind }

// Say is a line of chat for the player's room.
//
//gamewire:message to=server
type Say struct {
	Text string `wire:"max=200"`
}

// Said passes a line of chat on.
//
//gamewire:message to=client
type Said struct {
	Name string `wire:"max=64"`
	Text string `wire:"max=200"`
}

// Garage tells a player that it is in the garage.
//
//gamewire:message to=client
type Garage struct {
	Rating int16
}

// Enlist asks for a seat in a battle.
//
//gamewire:message to=server reply=Enlisted
type Enlist struct {
	Class Class
}

// Enlisted says that the seat is the player's.
//
//gamewire:message to=client
type Enlisted struct{}

// Retreat gives up a battle, which counts as a defeat.
//
//gamewire:message to=server
type Retreat struct{}

// An Outcome is what a shot did.
//
//gamewire:enum
type Outcome uint8

// The outcomes.
const (
	Miss Outcome = iota
	Hit
	Repair
)

// A Shot goes to those who hear it, whether or not they see who fired.
//
//gamewire:message to=client channel=1
type Shot struct {
	From    [2]float32 `wire:"0..240,step=0.25,y=0..160"`
	To      [2]float32 `wire:"0..240,step=0.25,y=0..160"`
	Outcome Outcome
	Yours   bool
}

// Medals are what a player has done best in a battle.
//
//gamewire:flags
type Medals uint8

// The medals.
const (
	TopGun Medals = 1 << iota
	Hammer
	Spotter
	Mechanic
	Survivor
)

// A Score is one line of the scoreboard.
type Score struct {
	Vehicle uint32 `wire:"varint"`
	Name    string `wire:"max=64"`
	Team    uint8  `wire:"0..1"`
	Class   Class
	Kills   uint32 `wire:"varint"`
	Deaths  uint32 `wire:"varint"`
	Damage  uint32 `wire:"varint"`
	Repairs uint32 `wire:"varint"`
	Spots   uint32 `wire:"varint"`
	Medals  Medals
	Rating  int16
	Change  int8 // in the rating, once the battle is over
}

// A Scoreboard comes every few seconds, and at the end of a battle.
//
//gamewire:message to=client
type Scoreboard struct {
	Kills   [2]uint32 `wire:"varint"` // by team
	EndTick uint32    `wire:"varint"`
	Over    bool
	Scores  []Score `wire:"max=32"`
}
