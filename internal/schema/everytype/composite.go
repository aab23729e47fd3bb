package everytype

import "github.com/gamewire/gamewire/game/wire"

// Composites holds maps, unions and references, alone and inside others.
//
//gamewire:message id=10
type Composites struct {
	Maps     Maps
	Order    Order
	Queue    []Order `wire:"max=3"`
	Pending  wire.Optional[Order]
	Target   wire.Ref[Rider]
	Escort   [2]wire.Ref[Avatar]
	Seen     []wire.Ref[Rider] `wire:"max=3"`
	Last     *wire.Ref[Rider]
	Controls Controls
}

// Stock is a named map.
type Stock map[PlayerID]uint8

// Maps holds each kind of key, and each way that a language keeps a value.
type Maps struct {
	Counts   map[uint16]uint16                `wire:"max=200,key=0..999,0..5000"`
	Signed   map[int8]bool                    `wire:"max=5"`
	Wide     map[uint64]int64                 `wire:"max=4"`
	Long     map[int]float64                  `wire:"max=3,key=varint"`
	Scores   map[Team]float32                 `wire:"max=3,0..10,step=0.5"`
	Statuses map[Status]Team                  `wire:"max=3"`
	Names    map[string]string                `wire:"max=6,max=4,max=8"`
	Items    map[Label]Item                   `wire:"max=3,max=5"`
	Spots    map[uint8][3]float32             `wire:"max=2,unit"`
	Lists    map[uint8][]int16                `wire:"max=2,key=0..2,max=3"`
	Held     map[uint8]*Item                  `wire:"max=2,key=0..2"`
	Orders   map[Team]Order                   `wire:"max=2"`
	Deep     map[Team]Stock                   `wire:"max=2,max=2"`
	Rows     []Stock                          `wire:"max=2,max=2"`
	Maybe    *Stock                           `wire:"max=2"`
	Owners   map[uint32]wire.Ref[Rider]       `wire:"max=2"`
	Accounts map[UUID]uint8                   `wire:"max=3"`
	Tiles    map[[2]int16][2]uint8            `wire:"max=5,key=-1..1"`
	Hashes   map[[2]uint64]map[[1]uint32]bool `wire:"max=3,max=2"`
}

// A UUID is an array that is a key.
type UUID [16]byte

// An Order is a union.
//
//gamewire:union Walk Attack Halt
type Order interface{ isOrder() }

// Walk is an Order.
type Walk struct {
	To    [2]float32 `wire:"-100..100,step=0.1"`
	Speed float32
}

// Attack is an Order.
type Attack struct {
	Target wire.Ref[Rider]
	Cry    string `wire:"max=8"`
}

// Halt is an Order with no fields.
type Halt struct{}

func (*Walk) isOrder()   {}
func (*Attack) isOrder() {}
func (*Halt) isOrder()   {}

// Controls is an input, with an exact float in each place that one can be.
//
//gamewire:input
type Controls struct {
	Move     [2]float32 `wire:"-1..1,step=0.1"`
	Throttle float32
	Aim      [3]float32
	Samples  []float64         `wire:"max=2"`
	Axes     map[uint8]float32 `wire:"max=2"`
	Zoom     *Metres
	Order    Order
}

// A Rider is an entity with references, and with each way to blend.
//
//gamewire:entity
type Rider struct {
	Body    Body
	Ride    wire.Ref[Avatar] `wire:"parent"`
	Friends [2]wire.Ref[Rider]
	Yaw     float32    `wire:"angle=degrees,bits=12"`
	Look    [3]float32 `wire:"unit"`
	Fuel    float32    `wire:"0..100,step=0.5"`
	Gear    float32    `wire:"0..5,step=0.5,blend=step"`
	Heat    float32    `wire:"blend=line"`
	Seed    float32
	Health  uint8 `wire:"0..100,blend=line"`
	Team    Team
	Home    Spot
}

// A Body holds the position of the entity around it.
type Body struct {
	At     [2]float32 `wire:"-500..500,step=0.25,position"`
	Facing [4]float32 `wire:"rotation,bits=14"`
}

// A Spot is a vector that is spelled as a struct.
type Spot struct{ X, Y, Z float64 }

// A Beacon has a Spot for its position, and names that generated code leaves free.
//
//gamewire:entity
type Beacon struct {
	Position     Spot `wire:"position"`
	Round, Blend uint8
}

// A Hero is an entity that holds all that varies in size.
//
//gamewire:entity
type Hero struct {
	Title  string `wire:"max=12,default=nobody,private"`
	Groups Groups
	Named  Named
	Maps   Maps
	Order  Order
	Queue  []Order `wire:"max=3,private"`
	Guns   []Gun   `wire:"max=4"`
	Friend wire.Ref[Hero]
	Last   *wire.Ref[Rider]
}
