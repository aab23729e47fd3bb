// Package load is the room workload: a server that seats its clients in rooms
// and sends each a state every tick, and a crowd of clients that measures it.
package load

import (
	"encoding/binary"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// The workload's shape.
const (
	RoomSize  = 32
	TickRate  = 20  // states a second, to each client
	StateSize = 200 // bytes

	MinInput   = 8 // bytes: an input begins with the time that it was sent
	MaxInput   = 1024
	MaxClients = 32768
)

// Config returns the settings of both sides. Its Protocol keeps a crowd from
// loading any server but this package's.
func Config() reliable.Config {
	return reliable.Config{
		Protocol: "gamewire-load/1",
		Channels: []reliable.Channel{{Mode: reliable.Unreliable, MaxMessage: MaxInput}},
		MaxConns: MaxClients,

		MaxConnsPerAddress: -1, // a crowd comes from one machine
	}
}

// A state tells a client what the server has seen of it.
type state struct {
	number int64         // of states sent to this client, counting this one
	inputs int64         // received from it
	stamp  time.Duration // of the latest input, on the client's clock
	held   time.Duration // how long that input waited for this tick
	usage  usage
}

func (s *state) fields() [7]*int64 {
	return [...]*int64{
		&s.number, &s.inputs, (*int64)(&s.stamp), (*int64)(&s.held),
		(*int64)(&s.usage.uptime), (*int64)(&s.usage.cpu), &s.usage.memory,
	}
}

func (s *state) encode(buf *[StateSize]byte) {
	for i, field := range s.fields() {
		binary.LittleEndian.PutUint64(buf[8*i:], uint64(*field))
	}
}

func decodeState(data []byte) (s state, ok bool) {
	if len(data) != StateSize {
		return s, false
	}
	for i, field := range s.fields() {
		*field = int64(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return s, true
}
