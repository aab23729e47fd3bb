package replay

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const (
	minHz, maxHz = 0.1, 1000
	maxClients   = 1000

	// A client keeps from replication's default to its maximum of baselines.
	minHistory, maxHistory = 64, 1024

	// maxEntities is the most that replication lets a client hold. A replay asks
	// for all, so that no entity waits for another's leave to be acknowledged.
	maxEntities = 1 << 20

	// timeout is how long a connection may be silent, beyond a few round trips.
	timeout = 10 * time.Second
)

// Options say how to play a scene.
type Options struct {
	Hz       float64 // ticks a second
	Clients  int
	Seed     uint64
	Up, Down netsim.Link // each client has a pair of its own
	UDP      bool        // real loopback sockets in real time, not a virtual network
	Plain    bool        // no prediction or entropy coding
	Chain    bool        // code against the previous tick while the link is clean

	// These may be nil.
	Dump     io.Writer // for what the first client decodes, as CSV
	Pcap     io.Writer // for every packet
	Progress func()    // called after each tick is sent
}

// Check reports the first option that is out of range, by its flag.
func (o *Options) Check() error {
	switch {
	case !(o.Hz >= minHz && o.Hz <= maxHz):
		return fmt.Errorf("--hz must be from %v to %v, not %v", minHz, maxHz, o.Hz)
	case o.Clients < 1 || o.Clients > maxClients:
		return fmt.Errorf("--clients must be from 1 to %d, not %d", maxClients, o.Clients)
	case o.Up.Loss >= 1 || o.Down.Loss >= 1:
		return errors.New("--link: at 100% loss no client can connect; give a lower loss")
	}
	return nil
}

// at returns when a tick is due, counted from 0.
func (o *Options) at(tick int) time.Duration {
	return time.Duration(float64(tick) / o.Hz * float64(time.Second))
}

// roundTrip is the longest that the links take there and back, without queues.
func (o *Options) roundTrip() time.Duration {
	return o.Up.Delay + o.Up.Jitter + o.Down.Delay + o.Down.Jitter
}

func (o *Options) timeout() time.Duration { return timeout + 4*o.roundTrip() }

func (o *Options) transport() reliable.Config {
	return reliable.Config{
		Protocol: "gamewire-replay/1",
		Channels: []reliable.Channel{
			snapshotChannel: {Mode: reliable.UnreliableSequenced},
			answerChannel:   {Mode: reliable.Unreliable},
		},
		Timeout:  o.timeout(),
		MaxConns: o.Clients,

		MaxConnsPerAddress: -1, // the clients share one
	}
}

// replication keeps baselines for a second more than three round trips, within
// what a game would spend on them.
func (o *Options) replication(s *Scene) (replicate.Config, error) {
	entities := s.mostEntities()
	if entities > maxEntities/2 {
		return replicate.Config{}, fmt.Errorf("a tick of %d entities exceeds the limit of %d; play fewer", entities, maxEntities/2)
	}
	history := math.Ceil((time.Second + 3*o.roundTrip()).Seconds() * o.Hz)
	return replicate.Config{Fields: s.fields, MaxEntities: maxEntities, History: int(min(max(history, minHistory), maxHistory)), Plain: o.Plain, Chain: o.Chain}, nil
}
