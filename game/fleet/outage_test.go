package fleet_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
)

// A line is a way to NATS that a test can cut.
type line struct {
	mu   sync.Mutex
	down bool
	conn net.Conn
}

func (l *line) Dial(network, address string) (_ net.Conn, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.down {
		return nil, errors.New("the line is down")
	}
	l.conn, err = net.Dial(network, address)
	return l.conn, err
}

func (l *line) setDown(down bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.down = down; down && l.conn != nil {
		l.conn.Close()
	}
}

func (l *line) open(t *testing.T, to *fleet.Fleet, log *journal) *fleet.Fleet {
	logger := slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	return open(t, fleet.Config{URL: to.EmbeddedURL(), Options: []nats.Option{nats.SetCustomDialer(l)}, Logger: logger})
}

func TestAnOutageDoesNotLookLikeAnEmptyFleetWhileServersReconnect(t *testing.T) {
	t.Parallel()
	const lease = 2 * time.Second
	hub := open(t, fleet.Config{Listen: "127.0.0.1:0"})
	var game, backend line
	var log journal
	s := newGameServer(t, game.open(t, hub, &log), lease)
	r := s.offer("battle", 2)
	f := backend.open(t, hub, &log)
	a := newAllocator(t, f, 0)

	game.setDown(true)
	backend.setDown(true)
	time.Sleep(lease)
	eventually(t, "the outage is noticed", func() bool { return strings.Contains(log.String(), "cannot watch") })
	backend.setDown(false)
	eventually(t, "the allocator is back", f.JetStream().Conn().IsConnected)

	brief, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	var all sync.WaitGroup
	all.Go(func() {
		_, err := a.Servers(brief)
		assert.ErrorIs(t, err, fleet.ErrUnavailable)
	})
	for _, req := range []fleet.Request{battle("ada"), {Room: r.ID(), Users: []string{"bob"}}} {
		all.Go(func() {
			_, err := a.Reserve(brief, req)
			assert.ErrorIs(t, err, fleet.ErrUnavailable)
		})
	}
	all.Wait()

	assert.Empty(t, servers(t, a), "a server that does not come back is given up")
	game.setDown(false)
	eventually(t, "the server is back", func() bool { return len(servers(t, a)) == 1 })
	reserve(t, a, battle("ada"))
}

func TestAnAllocatorThatStartsJustAfterAnOutageWaitsForServersToo(t *testing.T) {
	t.Parallel()
	const lease = 2 * time.Second
	hub := open(t, fleet.Config{Listen: "127.0.0.1:0"})
	var game line
	newGameServer(t, game.open(t, hub, new(journal)), lease).offer("battle", 1)
	game.setDown(true)
	time.Sleep(lease + lease/4)

	a := newAllocator(t, hub, 0)
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := a.Reserve(brief, battle("ada"))
	require.ErrorIs(t, err, fleet.ErrUnavailable)
	requireNoRoom(t, a, battle("ada")) // once the server has had its time
}

func TestAFleetWithNoServersOutlivesTheLossOfItsDirectory(t *testing.T) {
	t.Parallel()
	t.Run("an allocator", func(t *testing.T) {
		t.Parallel()
		f := open(t, fleet.Config{})
		a := newAllocator(t, f, 0)
		require.NoError(t, f.JetStream().DeleteKeyValue(soon(t), bucketName))
		assert.Empty(t, servers(t, a))
	})
	t.Run("a new server", func(t *testing.T) {
		t.Parallel()
		f := open(t, fleet.Config{})
		require.NoError(t, f.JetStream().DeleteKeyValue(soon(t), bucketName))
		newGameServer(t, f, 0)
	})
}
