// Package proto is what the arena's server and clients agree on: the schema and the transport's settings.
package proto

//go:generate go run ../../../cmd/gamewire gen --typescript ../page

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
	Gear   Gear  // for this life
	Team   uint8 `wire:"0..1"`
	Health uint8

	Position [2]float32 `wire:"0..240,step=0.01,y=0..160,position"` // metres
	Heading  float32    `wire:"angle=radians,bits=10"`
	Turret   float32    `wire:"angle=radians,bits=8"`

	Speed  float32 `wire:"-12..30,step=0.05,private"`
	Reload uint8   `wire:"private"` // ticks until it can fire
	Shots  uint8   `wire:"private"` // fired so far; it wraps
}

// Figures are what a class of vehicle can do, before its gear.
type Figures struct {
	Health uint8
	Speed  uint8 // metres a second
	Turn   uint8 // degrees a second
	Sight  uint8 // metres
	Range  uint8 // metres
	Damage uint8
	Reload uint8 // ticks
	Repair uint8 // what its shot gives to an ally
}

// Tuning has the figures that are in force. Each scene has one. It has no position, so
// everyone sees it, and predicts with the server's numbers.
//
//gamewire:entity
type Tuning struct {
	Classes [4]Figures // by Class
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
	OnTarget bool // whether the player saw something to shoot at; it only comes back in the Shot
}

// Aims is for package scene, which sends what was drawn only with such an input.
func (in *Input) Aims() bool { return in.Rewind }

// Say is a line of chat for the player's room.
//
//gamewire:message to=server reply=Done
type Say struct {
	Text string `wire:"max=800"` // bytes, for rules.ChatLength characters of any script
}

// Done answers a request that was granted. A refusal has its reason in the failure.
//
//gamewire:message to=client
type Done struct{}

// Said passes a line of chat on. One with no name is the server's.
//
//gamewire:message to=client
type Said struct {
	Name string `wire:"max=64"`
	Text string `wire:"max=800"`
}

// Garage tells a player that it is in the garage.
//
//gamewire:message to=client
type Garage struct {
	Rating int16
	Last   *Result // of its last battle, if it has had one
}

// Enlist asks for a seat in a battle. A repeat does nothing.
//
//gamewire:message to=server
type Enlist struct {
	Class Class
}

// Retreat gives up a battle, at the price of rules.LeavingCost.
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

	OnTarget, Rewind bool // as in the Input that fired it
}

// Destroyed goes to a wreck's player, and to its killer.
//
//gamewire:message to=client
type Destroyed struct {
	Victim      string `wire:"max=64"`
	Killer      string `wire:"max=64"`
	KillerClass Class
	RespawnTick uint32 `wire:"varint"`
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

// A Verdict is how a battle ended for a player.
//
//gamewire:enum
type Verdict uint8

// The verdicts.
const (
	Defeat Verdict = iota
	Draw
	Victory
	Left
)

// A Result is a player's own account of a battle.
type Result struct {
	Verdict Verdict
	Kills   [2]uint32 `wire:"varint"` // by team
	Score   Score
}

// Truth is one tick of a battle, as only the server knows it. It never travels on a player's connection.
//
//gamewire:value
type Truth struct {
	Tick     uint32
	Vehicles map[uint32]Vehicle `wire:"max=32"` // by id
	Shots    []Shot             `wire:"max=255"`
}
