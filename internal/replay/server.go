package replay

import (
	"errors"
	"fmt"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/reliable"
)

// The channels of a replay.
const (
	snapshotChannel = iota
	answerChannel
)

// A server plays a scene to whoever connects.
type server struct {
	endpoint *reliable.Endpoint
	scene    *Scene
	world    *replicate.World
	peers    []*peer
	byConn   map[*reliable.Conn]*peer
	memory   memoryWatch

	stateBytes uint64 // to all clients
	largest    int    // snapshot so far, in bytes
	awaiting   int    // messages without a receipt
}

// A peer is the server's side of one client.
type peer struct {
	conn   *reliable.Conn
	sender *replicate.Sender
	acked  bool // a snapshot, so its RTT is measured and no longer a first guess
}

// poll turns delivery receipts into acks.
func (s *server) poll() error {
	for ev := range s.endpoint.Poll() {
		switch ev.Kind {
		case reliable.Connected:
			p := &peer{conn: ev.Conn, sender: s.world.NewSender()}
			s.peers, s.byConn[ev.Conn] = append(s.peers, p), p
		case reliable.Delivered:
			p := s.byConn[ev.Conn]
			p.sender.Ack(ev.Tag)
			p.acked = true
			s.awaiting--
		case reliable.Lost:
			s.awaiting--
		case reliable.Closed:
			return fmt.Errorf("the server lost a client: %w", ev.Err)
		}
	}
	return nil
}

// play sends every client a tick, counted from 1.
func (s *server) play(tick uint64) error {
	s.world.Clear()
	for id, codes := range s.scene.Entities(tick) {
		if err := s.world.SetCodes(id, codes); err != nil {
			return err
		}
	}
	s.world.Commit()
	for _, p := range s.peers {
		if err := s.send(p); err != nil {
			return fmt.Errorf("cannot send snapshot %d: %w; play fewer --columns or entities, or round them with --step", tick, err)
		}
		// All senders tend to grow in the same tick.
		if err := s.memory.check(); err != nil {
			return fmt.Errorf("stopped at tick %d: %w", tick, err)
		}
	}
	s.endpoint.Flush()
	return nil
}

// send gives a client the whole tick, whatever its link can take: a replay
// measures what the state costs.
func (s *server) send(p *peer) error {
	p.sender.SetMaxMessage(p.conn.FragmentSize())
	messages, err := p.sender.Encode(replicate.View{All: true}, replicate.Unlimited)
	if err != nil {
		return err
	}
	size := 0
	for _, m := range messages {
		size += len(m.Data)
		switch err := p.conn.SendTracked(snapshotChannel, m.Data, m.Tag); {
		case err == nil:
			s.awaiting++
		case !errors.Is(err, reliable.ErrQueueFull): // a full queue is one more way to lose a message
			return err
		}
	}
	s.stateBytes += uint64(size)
	s.largest = max(s.largest, size)
	return nil
}
