// Package packed is a schema of the shapes that generated Go joins into words.
// The tests of package everytype compare it with the library's general calls.
package packed

import "github.com/gamewire/gamewire/game/wire"

//go:generate go run ../../../cmd/gamewire gen

// Mode is an enum that has no gaps, and begins below zero.
//
//gamewire:enum
type Mode int8

// The modes.
const (
	Reverse Mode = iota - 1
	Parked
	Forward
)

// Bore is an enum with gaps.
//
//gamewire:enum
type Bore uint16

// The bores.
const (
	Small  Bore = 0
	Medium Bore = 2
	Large  Bore = 900
)

// Lamps is a flag set with a gap.
//
//gamewire:flags
type Lamps int8

// The lamps.
const (
	Head Lamps = 1
	Tail Lamps = 4
)

// Types with names of their own.
type (
	// Quat is a named rotation.
	Quat [4]float32
	// Normal is a named direction.
	Normal [3]float32
	// Ticks has 32 bits on some machines.
	Ticks int
)

// A Wheel is joined to the fields around it.
type Wheel struct {
	Spin    float32 `wire:"angle=radians,bits=7"`
	Travel  float32 `wire:"-0.3..0.3,step=0.01"`
	Touches bool
}

// A Car has only fields of a fixed size, more than one run holds.
//
//gamewire:entity
type Car struct {
	Mode    Mode
	Wheels  [4]Wheel
	Facing  Quat       `wire:"rotation,bits=19"`
	Ground  Normal     `wire:"unit,bits=5"`
	At      [3]float32 `wire:"-512..512,y=-3.7..6.3,z=0.123..10,step=0.01"`
	Flat    [2]float32 `wire:"0..8,y=1..1,step=0.5"`
	Age     Ticks
	Bores   [2]Bore
	Lamps   Lamps
	Fuel    float64   `wire:"0..90,step=0.1"`
	Quarter float64   `wire:"-4..4,step=0.25"`
	Turn    float64   `wire:"angle=256,bits=8"`
	Whole   int8      `wire:"-128..127"`
	Least   int64     `wire:"-9223372036854775808..-9223372036854775000"`
	Wide    uint64    `wire:"5..400000000000000000"`
	Gears   [37]uint8 `wire:"0..5"`
	Cells   [9][3]bool
}

// A Lap has runs between, and inside, all that ends one.
//
//gamewire:message
type Lap struct {
	Number  uint8  `wire:"1..99"`
	Driver  string `wire:"max=80"`
	Time    float32
	Math    int16        `wire:"-5..5"`
	Wheels  []Wheel      `wire:"max=5"`
	Trail   [][2]float32 `wire:"-9..9,step=0.1,max=3"`
	Bores   []Bore       `wire:"max=20"`
	Tilts   []Quat       `wire:"rotation,bits=5,max=7"`
	Gears   []uint8      `wire:"0..5,max=40"`
	Spare   *Wheel
	Tilt    wire.Optional[Quat] `wire:"rotation,bits=4"`
	Score   int32               `wire:"varint"`
	Wind    [3]float32          `wire:"-20..20,step=0.1,default=0 1 0"`
	Facing  Quat                `wire:"rotation,default=identity"`
	Penalty uint8               `wire:"0..10,since=2"`
	Front   Wheel               `wire:"since=2"`
	Bore    Bore                `wire:"since=3"`
	Last    bool
}
