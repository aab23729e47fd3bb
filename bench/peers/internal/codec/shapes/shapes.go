// Package shapes sets generated code beside hand-written code, on schemas unlike package codec's entity.
// Its benchmark prints their ratios: go test -bench .
package shapes

import "github.com/gamewire/gamewire/game/wire"

//go:generate go -C ../../../../.. build -o bench/peers/gamewire ./cmd/gamewire
//go:generate ../../../gamewire gen

// Stance is an enum.
//
//gamewire:enum
type Stance uint8

// The stances.
const (
	Standing Stance = iota
	Crouching
	Prone
)

// An Input is shorter than one word, so the cost of a Writer or Reader itself weighs most.
//
//gamewire:message
type Input struct {
	Tick   uint16
	Move   [2]float32 `wire:"-1..1,step=0.05"`
	Yaw    float32    `wire:"angle=degrees,bits=12"`
	Stance Stance
	Fire   bool
	Jump   bool
	Zoom   uint8 `wire:"1..6,since=2"`
}

// A Wheel is part of a Truck.
type Wheel struct {
	Spin    float32 `wire:"angle=degrees,bits=8"`
	Travel  float32 `wire:"-0.5..0.5,step=0.01"`
	Touches bool
}

// A Truck has nested structs and fixed arrays.
//
//gamewire:message
type Truck struct {
	Gear   int8       `wire:"-1..6"`
	At     [3]float32 `wire:"-500..500,y=0..100,step=0.01"`
	Wheels [4]Wheel
	Fuel   float32
	Cargo  [24]uint8 `wire:"0..20"`
}

// A Score is a row of a Board.
type Score struct {
	Player uint16 `wire:"0..1599"`
	Points int16  `wire:"-100..900"`
	Stance Stance
	Alive  bool
}

// A Board has a string between numbers, a list of structs and an optional.
//
//gamewire:message
type Board struct {
	Round  uint8  `wire:"1..30"`
	Map    string `wire:"max=24"`
	Clock  uint16
	Scores []Score               `wire:"max=16"`
	Winner wire.Optional[uint16] `wire:"0..1599"`
}
