package scene

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/reliable"
)

// A connection's channels. The schema's follow the scene's own.
const (
	tickChannel    = iota // snapshots and inputs
	clockChannel          // pings and pongs
	controlChannel        // the schema's channel 0, which also carries the scene's own word
	maxChannels    = 32
)

var errNoSchema = errors.New("scene: the schema is nil; give the generated package's Schema")

// Transport completes a configuration for a scene's endpoint, on either side. [Serve],
// [Listen] and [Dial] call it for you.
//
// Protocol is the game's name, and gets the schema's fingerprint. A server accepts
// every version of the schema, unless AlsoAccept is set. Channels are the schema's:
// by default 1 is Unreliable, and the others are ReliableOrdered, as 0 must be.
func Transport(schema *message.Schema, cfg reliable.Config) (reliable.Config, error) {
	if schema == nil {
		return cfg, errNoSchema
	}
	game := cmp.Or(cfg.Protocol, "scene")
	cfg.Protocol = schema.Protocol(game)
	if cfg.AlsoAccept == nil {
		cfg.AlsoAccept = schema.Protocols(game)
	}

	channels := append([]reliable.Channel{
		tickChannel:  {Mode: reliable.UnreliableSequenced},
		clockChannel: {Mode: reliable.Unreliable},
	}, cfg.Channels...)
	for len(channels) < controlChannel+max(schema.Channels(), 1) {
		mode := reliable.ReliableOrdered
		if len(channels) == controlChannel+1 {
			mode = reliable.Unreliable
		}
		channels = append(channels, reliable.Channel{Mode: mode})
	}
	switch {
	case len(channels) > maxChannels:
		return cfg, fmt.Errorf("scene: a game has channels 0 to %d, and this one uses %d", maxChannels-controlChannel-1, len(channels)-controlChannel-1)
	case channels[controlChannel].Mode != reliable.ReliableOrdered:
		return cfg, fmt.Errorf("scene: channel 0 must be ReliableOrdered, and is %v", channels[controlChannel].Mode)
	}
	cfg.Channels = channels
	return cfg, nil
}

func isReliable(mode reliable.Mode) bool {
	return mode != reliable.Unreliable && mode != reliable.UnreliableSequenced
}
