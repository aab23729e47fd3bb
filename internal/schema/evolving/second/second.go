// Package second is package first with the additions of version 2.
package second

import "github.com/gamewire/gamewire/game/wire"

//go:generate go run ../../../../cmd/gamewire gen

// A Weapon gains members between, after and in place of others.
//
//gamewire:enum
type Weapon uint8

// The weapons.
const (
	Fist  Weapon = 1
	Knife Weapon = 2 //gamewire:member since=2 older=Fist
	Sword Weapon = 4
	Axe   Weapon = 5 //gamewire:member since=2 older=Sword
)

// Buttons gains flags.
//
//gamewire:flags
type Buttons uint8

// The buttons.
const (
	Jump Buttons = 1
	Fire Buttons = 4
	Dash Buttons = 16 //gamewire:member since=2
)

// An Item is inside others.
type Item struct {
	Weapon Weapon
	Wear   uint8 `wire:"0..100,default=100,since=2"`
}

// A Pet is only inside an addition.
type Pet struct {
	Level uint8 `wire:"1..9"`
	Tame  bool  `wire:"default=true"`
}

// A Deed is a union.
//
//gamewire:union Sale
type Deed any

// A Sale is a Deed.
type Sale struct{ Item Item }

// An Input is a value.
//
//gamewire:value
type Input struct {
	Buttons Buttons
	Held    Item
	Zoom    uint8 `wire:"0..8,default=1,since=2"`
}

// A Player is an entity.
//
//gamewire:entity
type Player struct {
	Health  uint8  `wire:"0..100"`
	Mana    uint8  `wire:"default=50,since=2"`
	Weapon  Weapon `wire:"default=Sword"`
	Buttons Buttons
	Bag     [2]Item
	Pet     Pet `wire:"since=2"`
}

// A Chest is a kind whose name comes before that of an older one.
//
//gamewire:entity since=2
type Chest struct {
	Item  Item
	Label string           `wire:"max=12"`
	Kills map[Weapon]uint8 `wire:"max=5"`
	Loot  []Pet            `wire:"max=400,private"`
	Deeds []Deed           `wire:"max=2"`
	Next  wire.Ref[Chest]
}

// An Emote is a message whose name comes before those of older ones.
//
//gamewire:message since=2
type Emote struct {
	Face uint8
}

// Loot gains a field of each sort.
//
//gamewire:message to=client
type Loot struct {
	Gold    uint16 `wire:"0..1000"`
	Gems    uint8  `wire:"0..10,default=3,since=2"`
	Items   []Item `wire:"max=4"`
	Best    *Item
	Buttons Buttons
	Pet     Pet            `wire:"since=2"`
	From    string         `wire:"max=12,default=nobody,since=2"`
	Stock   map[Weapon]Pet `wire:"max=4,since=2"`
	Deeds   []Deed         `wire:"max=3,since=2"`
}

// Order is a request.
//
//gamewire:message to=server reply=Shipment
type Order struct {
	Weapon Weapon
	Count  uint8 `wire:"1..9,since=2"`
}

// A Shipment answers an Order, compressed.
//
//gamewire:message to=client compress
type Shipment struct {
	Items []Item `wire:"max=9"`
}
