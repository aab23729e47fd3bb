package proto

import (
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// The names of the scenes.
const (
	GarageName = "garage"
	BattleName = "battle"
)

// Kind is what a fleet knows the arena's seats by. Another schema has another.
func Kind() string { return Schema.Protocol("arena") }

// Transport returns the configuration that both sides give to package scene.
func Transport() reliable.Config {
	const inbound = 4 << 10 // more than any message needs
	return reliable.Config{
		Protocol: "arena",
		AckDelay: 120 * time.Millisecond, // so that acks ride on states and inputs, even at 10 a second
		Channels: []reliable.Channel{
			{Mode: reliable.ReliableOrdered, MaxMessage: inbound},
			{Mode: reliable.Unreliable, MaxMessage: inbound},
		},
	}
}
