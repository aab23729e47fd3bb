package worker

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/transport"
)

// RoomSize is the number of clients in a full room.
const RoomSize = 32

// rooms is the room workload's server. Each room ticks on a goroutine of its
// own, and the rooms' ticks are spread evenly over the period.
type rooms struct {
	spec   Spec
	server transport.Server
	rooms  []*room
	level  []byte

	sent, received atomic.Int64
	ended          atomic.Pointer[error]
	stop           chan struct{}
	running        sync.WaitGroup
}

type room struct {
	transport.Room
	tally   transport.Tally
	flushes []time.Duration
}

func newRooms(game transport.Game, spec Spec) (*rooms, error) {
	server, err := game.Listen(spec.Clients)
	return &rooms{spec: spec, server: server}, err
}

func (s *rooms) do(op Op) (sample Sample, err error) {
	switch op {
	case Connect:
		err = s.gather()
	case Start:
		s.start()
	case Share:
		err = s.share()
	case Stop:
		close(s.stop)
		s.running.Wait()
		for _, r := range s.rooms {
			sample.Timings, r.flushes = append(sample.Timings, r.flushes...), r.flushes[:0]
		}
	case Collect:
		for _, r := range s.rooms {
			s.poll(r)
		}
	}
	if ended := s.ended.Load(); ended != nil {
		err = fmt.Errorf("a connection ended: %w", *ended)
	}
	sample.Target, sample.Sent, sample.Received = s.server.Target(), s.sent.Load(), s.received.Load()
	return sample, err
}

func (s *rooms) gather() error {
	for left := s.spec.Clients; left > 0; left -= RoomSize {
		r, err := s.server.Gather(min(left, RoomSize))
		if err != nil {
			return err
		}
		s.rooms = append(s.rooms, &room{Room: r})
	}
	return nil
}

func (s *rooms) start() {
	s.stop = make(chan struct{})
	if s.spec.StateHz == 0 {
		return
	}
	now, period := time.Now(), time.Second/time.Duration(s.spec.StateHz)
	for i, r := range s.rooms {
		first := now.Add(period * time.Duration(i) / time.Duration(len(s.rooms)))
		s.running.Go(func() { s.run(r, first, period) })
	}
}

// run ticks a room, skipping the ticks that it is too late for.
func (s *rooms) run(r *room, next time.Time, period time.Duration) {
	state := make([]byte, transport.StateSize)
	timer := time.NewTimer(time.Until(next))
	for {
		select {
		case <-s.stop:
			return
		case <-timer.C:
		}
		s.poll(r)
		s.sent.Add(int64(r.Broadcast(state)))
		began := time.Now()
		r.Flush()
		now := time.Now()
		if s.spec.TimeFlush {
			r.flushes = append(r.flushes, now.Sub(began))
		}
		next = next.Add(now.Sub(next).Truncate(period) + period)
		timer.Reset(next.Sub(now))
	}
}

func (s *rooms) poll(r *room) {
	r.tally = transport.Tally{}
	r.Poll(&r.tally)
	s.received.Add(r.tally.Messages)
	if r.tally.Ended != nil {
		s.ended.Store(new(r.tally.Ended))
	}
}

func (s *rooms) share() error {
	sharer, ok := s.rooms[0].Room.(transport.Sharer)
	if !ok {
		return errors.New("this contender cannot share a map")
	}
	if s.level == nil {
		s.level = make([]byte, transport.MapSize)
	}
	return sharer.Share(s.level)
}
