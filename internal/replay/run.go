// Package replay plays recorded game state from a server to clients, through
// the whole library, and measures what it costs and how it fares.
//
// [NewScene] quantizes a recording. [Run] replicates it over encrypted
// connections and bad links, and checks every state that a client decodes.
package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A session is one run. Its server and clients share the caller's goroutine.
type session struct {
	Options
	scene   *Scene
	net     network
	server  *server
	clients []*client
}

// Run plays a scene to its end. A mismatch is not an error, but a figure in
// the Result.
func Run(ctx context.Context, scene *Scene, opts Options) (*Result, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	if err := opts.checkMemory(scene); err != nil {
		return nil, err
	}
	s := &session{Options: opts, scene: scene, net: &virtualNetwork{net: netsim.New(opts.Seed)}}
	if opts.UDP {
		s.net = newLoopback(opts.Seed)
	}
	var packets *capture
	if opts.Pcap != nil {
		packets = newCapture(opts.Pcap, s.net.now)
		s.net.capture(packets)
	}
	result, err := s.run(ctx)
	s.net.close()
	if err == nil && packets != nil {
		err = packets.flush()
	}
	if err == nil && opts.Dump != nil {
		err = s.clients[0].dump.flush()
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (s *session) run(ctx context.Context) (*Result, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	allIn := func() bool { return len(s.server.peers) == s.Clients }
	if err := s.wait(ctx, s.net.now().Add(2*s.timeout()), allIn); err != nil || !allIn() {
		return nil, s.blameLink(ctx, "could not connect", cmp.Or(err, context.DeadlineExceeded))
	}

	start, m := s.net.now(), newMeter(s)
	for _, c := range s.clients {
		c.start = start.Add(s.Down.Delay)
	}
	for tick := 1; tick <= s.scene.Ticks(); tick++ {
		if err := s.server.play(uint64(tick)); err != nil {
			return nil, err
		}
		if err := s.wait(ctx, start.Add(s.at(tick)), func() bool { return false }); err != nil {
			return nil, s.blameLink(ctx, fmt.Sprintf("stopped after %d of %d ticks", tick, s.scene.Ticks()), err)
		}
		m.observe(tick)
		if s.Progress != nil {
			s.Progress()
		}
	}
	if err := s.drain(ctx); err != nil {
		return nil, s.blameLink(ctx, "stopped after the last tick", err)
	}
	if !slices.ContainsFunc(s.clients, func(c *client) bool { return c.decoded+c.mismatches > 0 }) {
		return nil, fmt.Errorf("no snapshot reached a client whole (the largest had %d bytes); try a better --link, fewer --columns or a coarser --step",
			s.server.largest)
	}
	return m.result(), nil
}

// open starts the server, and each client's handshake.
func (s *session) open() error {
	cfg, err := s.replication(s.scene)
	if err != nil {
		return err
	}
	s.server = &server{scene: s.scene, byConn: map[*reliable.Conn]*peer{}}
	s.server.memory = memoryWatch{start: liveBytes(), limit: maxMemory}
	if s.server.world, err = replicate.NewWorld(cfg); err != nil {
		return err
	}
	if s.server.endpoint, err = s.net.openServer(s.transport()); err != nil {
		return err
	}
	address, key := s.server.endpoint.LocalAddr().String(), s.server.endpoint.PublicKey()
	for range s.Clients {
		c := &client{scene: s.scene, options: &s.Options}
		if c.replica, err = replicate.NewReplica(cfg); err != nil {
			return err
		}
		if c.endpoint, err = s.net.openClient(s.transport(), s.Up, s.Down); err != nil {
			return err
		}
		if c.conn, err = c.endpoint.Connect(address, reliable.ConnectOptions{ServerKey: key}); err != nil {
			return err
		}
		s.clients = append(s.clients, c)
	}
	if s.Dump != nil {
		s.clients[0].dump = newDump(s.Dump, s.scene)
	}
	return nil
}

// wait handles events until done reports true or the deadline comes.
func (s *session) wait(ctx context.Context, deadline time.Time, done func() bool) error {
	var err error
	s.net.wait(ctx, deadline, func() bool {
		for _, c := range s.clients {
			err = cmp.Or(err, c.poll())
		}
		err = cmp.Or(err, s.server.poll())
		return err != nil || done()
	})
	return cmp.Or(context.Cause(ctx), err)
}

// drain waits for the snapshots that are still on their way. A receipt of Lost
// may be wrong, so a client that lacks the last one gets a little longer.
func (s *session) drain(ctx context.Context) error {
	if err := s.wait(ctx, s.net.now().Add(s.timeout()/2), func() bool { return s.server.awaiting == 0 }); err != nil {
		return err
	}
	return s.wait(ctx, s.net.now().Add(s.roundTrip()+100*time.Millisecond), func() bool {
		return !slices.ContainsFunc(s.clients, func(c *client) bool { return c.replica.Tick() < uint64(s.scene.Ticks()) })
	})
}

// blameLink explains a connection's failure, unless the caller gave up.
func (s *session) blameLink(ctx context.Context, what string, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return fmt.Errorf("%s: %w. The link must let packets through both ways within %v; try less loss or a higher rate", what, err, s.timeout())
}
