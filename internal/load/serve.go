package load

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

const (
	usageGap  = 100 * time.Millisecond
	statusGap = 5 * time.Second
)

// A Status describes the server over the last few seconds.
type Status struct {
	Clients  int
	Messages float64 // a second, sent and received
	Cores    float64 // CPU in use
	Memory   int64   // bytes
}

type server struct {
	endpoint *reliable.Endpoint
	rooms    []*reliable.Group
	running  sync.WaitGroup

	messages atomic.Int64
	usage    atomic.Pointer[usage]
}

// Serve runs the workload on an endpoint made with Config, until ctx ends or the
// socket fails, and then closes it. While there is traffic it calls report
// every few seconds, and once more at the end.
func Serve(ctx context.Context, endpoint *reliable.Endpoint, report func(Status)) error {
	s := &server{endpoint: endpoint}
	defer s.running.Wait()
	defer endpoint.Close()

	began := time.Now()
	last := readUsage(began)
	s.usage.Store(new(last))
	status := func() {
		now := readUsage(began)
		if messages := s.messages.Swap(0); messages > 0 {
			rate := float64(messages) / max(now.uptime-last.uptime, time.Millisecond).Seconds()
			report(Status{endpoint.Stats().Conns, rate, now.coresSince(last), now.memory})
		}
		last = now
	}
	defer status()

	for measure, tell := time.Tick(usageGap), time.Tick(statusGap); ; {
		select {
		case <-endpoint.Ready():
			for ev := range endpoint.Poll() {
				if ev.Kind == reliable.Connected {
					s.seat(ev.Conn)
				}
			}
		case <-measure:
			s.usage.Store(new(readUsage(began)))
		case <-tell:
			status()
		case <-endpoint.Done():
			return endpoint.Err()
		case <-ctx.Done():
			return nil
		}
	}
}

// seat moves a client to the first room with space, or to a new one.
func (s *server) seat(conn *reliable.Conn) {
	i := slices.IndexFunc(s.rooms, func(g *reliable.Group) bool { return g.Len() < RoomSize })
	if i < 0 {
		i = len(s.rooms)
		r := &room{server: s, group: s.endpoint.NewGroup()}
		s.rooms = append(s.rooms, r.group)
		s.running.Go(r.run)
	}
	conn.SetUserData(new(player))
	_ = conn.MoveTo(s.rooms[i]) // fails only after Closed
}
