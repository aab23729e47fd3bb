package simulation_test

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/interest"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/simulation/second"
	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed")
	seeds     = flag.Uint64("seeds", toolchain.Size[uint64](20, 60), "how many seeds to play")
)

const (
	address = "10.0.0.1:4000"
	timeout = 3 * time.Second
)

// A world is one seed's server, rooms and users.
type world struct {
	t       *testing.T
	network *netsim.Network
	random  *rand.Rand
	server  *scene.Server
	signer  reliable.TokenSigner
	log     strings.Builder
	logger  *slog.Logger

	interval uint64
	seeAll   bool
	calm     bool

	places  []*place
	users   map[string]*user
	crowd   []*user
	emitted []emission // by serial
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{t: t, network: netsim.New(seed), random: rand.New(rand.NewPCG(seed, 0)), signer: reliable.TokenSigner{1}, users: map[string]*user{}}
	w.logger = slog.New(slog.NewTextHandler(&w.log, nil))
	socket, err := w.network.Listen(address)
	require.NoError(t, err)
	cfg := scene.ServerConfig{Transport: reliable.Config{Timeout: timeout, TokenKeys: []reliable.TokenKey{w.signer.Public()}}}
	cfg.Host.Logger = w.logger
	w.server, err = scene.NewServer(socket, second.Schema, cfg)
	require.NoError(t, err)
	t.Cleanup(func() { w.server.Endpoint.Close() })

	w.interval, w.seeAll = 1+w.random.Uint64N(3), w.random.IntN(4) == 0
	for index := range 2 {
		p := &place{
			world: w, index: index, random: rand.New(rand.NewPCG(seed, uint64(1+index))),
			avatars: map[*scene.Seat]scene.ID{}, born: map[scene.ID]uint64{},
			jumped: map[scene.ID]bool{}, removed: map[scene.ID]fact{},
		}
		cfg := scene.Config{Name: strconv.Itoa(index), Interval: int(w.interval), Chain: w.random.IntN(4) == 0, Logger: w.logger}
		if !w.seeAll {
			cfg.Interest = interest.Distance(sight, margin)
		}
		p.room, err = w.server.Open(cfg, p.setup)
		require.NoError(t, err)
		w.places = append(w.places, p)
	}
	w.network.Every(10*time.Millisecond, w.server.Step)

	for i := range 2 + w.random.IntN(3) {
		u := &user{world: w, name: fmt.Sprint("user ", i), newer: i%2 == 0, random: rand.New(rand.NewPCG(seed, uint64(10+i))), heard: map[uint32]bool{}}
		u.link = netsim.Link{
			Delay: time.Duration(5+w.random.IntN(120)) * time.Millisecond, Jitter: time.Duration(w.random.IntN(20)) * time.Millisecond,
			Loss: 0.2 * w.random.Float64() * w.random.Float64(), Burst: 2, Reorder: 0.02, Duplicate: 0.02,
		}
		w.users[u.name] = u
		w.crowd = append(w.crowd, u)
		u.launch()
	}
	return w
}

// upset does something to one user.
func (w *world) upset() {
	u := w.crowd[w.random.IntN(len(w.crowd))]
	switch w.random.IntN(6) {
	case 0, 1:
		if u.seat != nil {
			// It fails for a connection that has just been replaced.
			if err := w.places[w.random.IntN(len(w.places))].room.Add(u.seat.Conn()); err != nil {
				require.ErrorIs(w.t, err, reliable.ErrClosed)
			}
		}
	case 2:
		u.socket.Outage(time.Duration(w.random.IntN(1500)) * time.Millisecond)
	case 3:
		u.socket.Outage(timeout + time.Duration(w.random.IntN(3000))*time.Millisecond)
	case 4:
		u.stop()
		u.socket.Outage(time.Hour)
		u.launch()
	}
}

func TestClientsDrawOnlyWhatTheServerHadAndTheyMaySeeAndAllConverge(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, seed)
			for range 16 {
				w.network.Advance(time.Duration(w.random.IntN(2500)) * time.Millisecond)
				w.upset()
			}
			w.network.Advance(4 * timeout)
			w.calm = true
			w.network.Advance(2 * timeout)

			// From here on nothing is in anyone's way, so every reliable event must arrive.
			serial := uint32(len(w.emitted)+1) &^ 1
			for _, u := range w.crowd {
				u.checkConverged()
				for uint32(len(w.emitted)) <= serial {
					u.place.emit(u.seat.Controlled())
				}
				w.network.Advance(timeout)
				require.True(t, u.heard[serial], "%s missed an event", u.name)
				serial += 2
			}
			require.Empty(t, w.log.String())
		})
	}
}
