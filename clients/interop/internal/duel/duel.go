// Package duel is the schema that the C# game layer and the TypeScript router are tested with.
package duel

//go:generate go run ../../../../cmd/gamewire gen --csharp ../../../tests/game --typescript ../../../typescript/test/messages

// Say is a line of chat, from a player.
//
//gamewire:message to=server id=1
type Say struct {
	Text string `wire:"max=40"`
}

// Said is a line of chat, to the players.
//
//gamewire:message to=client id=2
type Said struct {
	Text string `wire:"max=40"`
}

// Buy asks for an item.
//
//gamewire:message to=server reply=Bought id=3
type Buy struct {
	Item uint8
}

// Bought answers a request.
//
//gamewire:message id=4
type Bought struct {
	Gold uint16 `wire:"0..1000"`
}

// Haggle is a request that either side may make, and neither serves.
//
//gamewire:message reply=Bought id=5
type Haggle struct{}

// Offer asks a player for an item.
//
//gamewire:message to=client reply=Bought id=6
type Offer struct {
	Item uint8
}

// Pulse goes either way, unreliably.
//
//gamewire:message channel=1 id=7
type Pulse struct {
	Count uint32
}

// Score is what the server knows and a player does not.
//
//gamewire:message to=client id=300
type Score struct {
	Hits  uint32
	Epoch int64 // when the server's clock read zero, in Unix microseconds
}

// A Target moves.
//
//gamewire:entity
type Target struct {
	Position [3]float32 `wire:"-8192..8192,step=0.125"`
}

// A Chest stands still, and shows its gold to its owner alone.
//
//gamewire:entity
type Chest struct {
	Gold uint16 `wire:"0..1000,private"`
}
