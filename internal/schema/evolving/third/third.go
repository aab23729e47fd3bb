// Package third is package second with the additions of version 3.
package third

import (
	"time"

	"github.com/gamewire/gamewire/game/wire"
)

//go:generate go run ../../../../cmd/gamewire gen --csharp ../../../../clients/tests/game --typescript ../../../../clients/typescript/test/scene/third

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

	//gamewire:member since=3 older=Axe
	Halberd Weapon = 3
)

// Buttons gains flags.
//
//gamewire:flags
type Buttons uint8

// The buttons.
const (
	Jump   Buttons = 1
	Crouch Buttons = 2 //gamewire:member since=3
	Fire   Buttons = 4
	Dash   Buttons = 16 //gamewire:member since=2
)

// An Item is inside others.
type Item struct {
	Weapon Weapon
	Wear   uint8 `wire:"0..100,default=100,since=2"`
}

// A Pet is only inside an addition.
type Pet struct {
	Level uint8   `wire:"1..9"`
	Tame  bool    `wire:"default=true"`
	Speed float32 `wire:"0..8,step=0.5,default=2,since=3"`
}

// A Deed is a union that gains variants.
//
//gamewire:union Sale since=3 Gift Theft
type Deed any

// A Sale is a Deed.
type Sale struct{ Item Item }

// A Gift is a Deed.
type Gift struct{ Pet Pet }

// A Theft is a Deed.
type Theft struct{ From wire.Ref[Chest] }

// NewVariant is for package sample.
func (*Loot) NewVariant(name string) any {
	return map[string]any{"Sale": new(Sale), "Gift": new(Gift), "Theft": new(Theft)}[name]
}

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
	Pet     Pet    `wire:"since=2"`
	Title   string `wire:"max=12,default=nobody,since=3"`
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
	Owner wire.Ref[Player] `wire:"since=3"`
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
	Pet     Pet                  `wire:"since=2"`
	From    string               `wire:"max=12,default=nobody,since=2"`
	Stock   map[Weapon]Pet       `wire:"max=4,since=2"`
	Deeds   []Deed               `wire:"max=3,since=2"`
	Expires time.Time            `wire:"since=3"`
	Facing  [4]float32           `wire:"rotation,since=3"`
	Pets    []Pet                `wire:"max=2,since=3"`
	Seal    []byte               `wire:"max=4,since=3"`
	Bonus   wire.Optional[uint8] `wire:"since=3"`
	Choice  [2]Weapon            `wire:"since=3"`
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
