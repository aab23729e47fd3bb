// Package first is a schema as it first shipped. Packages second and third add to it.
package first

//go:generate go run ../../../../cmd/gamewire gen --csharp ../../../../clients/tests/game

// A Weapon gains members between, after and in place of others.
//
//gamewire:enum
type Weapon uint8

// The weapons.
const (
	Fist  Weapon = 1
	Sword Weapon = 4
)

// Buttons gains flags.
//
//gamewire:flags
type Buttons uint8

// The buttons.
const (
	Jump Buttons = 1
	Fire Buttons = 4
)

// An Item is inside others.
type Item struct {
	Weapon Weapon
}

// An Input is a value.
//
//gamewire:value
type Input struct {
	Buttons Buttons
	Held    Item
}

// A Player is an entity.
//
//gamewire:entity
type Player struct {
	Health  uint8  `wire:"0..100"`
	Weapon  Weapon `wire:"default=Sword"`
	Buttons Buttons
	Bag     [2]Item
}

// Loot gains a field of each sort.
//
//gamewire:message to=client
type Loot struct {
	Gold    uint16 `wire:"0..1000"`
	Items   []Item `wire:"max=4"`
	Best    *Item
	Buttons Buttons
}

// Order is a request.
//
//gamewire:message to=server reply=Shipment
type Order struct {
	Weapon Weapon
}

// A Shipment answers an Order, compressed.
//
//gamewire:message to=client compress
type Shipment struct {
	Items []Item `wire:"max=9"`
}
