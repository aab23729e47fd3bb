package fleet_test

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
)

// startNATS runs a lone server on loopback.
func startNATS(t *testing.T, port int, dir string) *server.Server {
	s := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: dir, NoSigs: true}))
	s.Start()
	t.Cleanup(func() { stopNATS(s) })
	require.True(t, s.ReadyForConnections(patience))
	return s
}

func stopNATS(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

// replaceNATS starts a server on another folder, at the same address.
func replaceNATS(t *testing.T, s *server.Server, dir string) {
	port := s.Addr().(*net.TCPAddr).Port
	stopNATS(s)
	startNATS(t, port, dir)
}

func TestReservationsOutliveTheLossOfNATSsData(t *testing.T) {
	for _, backup := range []bool{false, true} {
		t.Run(map[bool]string{false: "all of it", true: "its last writes"}[backup], func(t *testing.T) {
			t.Parallel()
			const rooms, capacity, early = 4, 8, 16
			dir, next := t.TempDir(), filepath.Join(t.TempDir(), "next")
			node := startNATS(t, server.RANDOM_PORT, dir)
			cfg := fleet.Config{URL: node.ClientURL()}
			s := newGameServer(t, open(t, cfg), 4*time.Second)
			for range rooms {
				s.offer("battle", capacity)
			}
			if backup {
				require.NoError(t, os.CopyFS(next, os.DirFS(dir)))
			}
			var seats []fleet.Seat
			a := newAllocator(t, open(t, cfg), time.Minute)
			for i := range early {
				seats = append(seats, reserve(t, a, battle(userName(i))))
			}
			a.Close()

			replaceNATS(t, node, next)
			a = newAllocator(t, open(t, cfg), time.Minute) // it knows nothing of the first
			eventually(t, "the free seats are given", func() bool {
				more, err := a.Reserve(soon(t), battle(userName(len(seats))))
				require.True(t, err == nil || errors.Is(err, fleet.ErrNoRoom), "%v", err)
				seats = append(seats, more...)
				return len(seats) == rooms*capacity
			})
			requireNoRoom(t, a, battle("one too many"))
			for _, seat := range seats {
				s.join(seat)
			}
		})
	}
}

func TestNoTokenIsIssuedOnARecordThatIsOutOfDate(t *testing.T) {
	f, s, a := small(t)
	full, closed := s.offer("battle", 1), s.offer("battle", 1)
	seat := reserve(t, a, inRoom(full.ID(), "ada"))
	closed.Close()
	s.flush()
	for _, r := range []*fleet.Room{full, closed} {
		put(t, f, "dir.room."+r.ID(), `{"v":1,"kind":"battle","capacity":1}`)
	}

	requireNoRoom(t, a, battle("bob"))
	eventually(t, "the server has corrected both records", func() bool {
		requireNoRoom(t, a, battle("eve"))
		rooms := servers(t, a)[0].Rooms
		return len(rooms) == 1 && rooms[0].Reserved == 1
	})
	s.join(seat)
}

func TestAServerWritesItsRoomsAgainOnceItHasReconnected(t *testing.T) {
	t.Parallel()
	hub := open(t, fleet.Config{Listen: "127.0.0.1:0"})
	var game line
	s := newGameServer(t, game.open(t, hub, new(journal)), 2*time.Second)
	r := s.offer("battle", 1)
	put(t, hub, "dir.room."+r.ID(), "") // the room's write is lost, and the lease's is not
	game.setDown(true)
	game.setDown(false)

	a := newAllocator(t, hub, 0)
	eventually(t, "the room is back", func() bool {
		_, err := a.Reserve(soon(t), battle("ada"))
		return err == nil
	})
}

func TestNobodyIsSentToADeadServerWhileItsLeaseRunsOut(t *testing.T) {
	for _, hung := range []bool{false, true} {
		t.Run(map[bool]string{false: "it has gone", true: "it hangs"}[hung], func(t *testing.T) {
			t.Parallel()
			hub := open(t, fleet.Config{Listen: "127.0.0.1:0"})
			doomed := open(t, fleet.Config{URL: hub.EmbeddedURL()})
			dead := newGameServer(t, doomed, 18*time.Second)
			dead.offer("battle", 4)
			a := newAllocator(t, hub, 0)
			reserve(t, a, battle("ada"))
			other := newGameServer(t, hub, 0).offer("battle", 4)
			require.NoError(t, doomed.Close())
			if hung {
				must(hub.JetStream().Conn().SubscribeSync(bucketName + "." + dead.ID()))
			}

			for _, user := range []string{"bob", "ada", "eve"} {
				assert.Equal(t, other.ID(), reserve(t, a, battle(user)).Room)
			}
			assert.Len(t, servers(t, a), 2, "the lease has yet to run out")
		})
	}
}
