package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/reliable"
)

// A player is a real client in a match.
type player struct {
	user   string
	seat   fleet.Seat
	client *reliable.Endpoint
	conn   *reliable.Conn
	inputs int
}

// seatAll has every player ask for a seat at the same moment, and connect.
// It returns those who got one.
func seatAll(t *testing.T, allocators []*fleet.Allocator, players []*player) []*player {
	ctx, begin := soon(t), make(chan struct{})
	var all sync.WaitGroup
	for i, p := range players {
		p.client, p.conn = newClient(t), nil
		all.Go(func() {
			<-begin
			seats, err := allocators[i%len(allocators)].Reserve(ctx, battle(p.user))
			if !errors.Is(err, fleet.ErrNoRoom) && assert.NoError(t, err) {
				p.seat = seats[0]
				p.conn, err = p.client.Dial(ctx, p.seat.Address, p.seat.Options())
				assert.NoError(t, err)
			}
		})
	}
	close(begin)
	all.Wait()
	require.False(t, t.Failed())
	return slices.DeleteFunc(slices.Clone(players), func(p *player) bool { return p.conn == nil })
}

// play has each player send an input and get its answer, on the connection that
// it has had all along, from the room of its seat, which is not overfull.
func play(t *testing.T, players []*player) {
	t.Helper()
	for _, p := range players {
		p.inputs++
		require.NoError(t, p.conn.Send(0, []byte(strconv.Itoa(p.inputs))))
		p.conn.Flush()
	}
	for _, p := range players {
		var input, crowd int
		var room string
		_, err := fmt.Sscan(string(next(t, p.client, reliable.Message).Data), &input, &room, &crowd)
		require.NoError(t, err)
		require.Equal(t, p.inputs, input)
		require.Equal(t, p.seat.Room, room)
		require.LessOrEqual(t, crowd, matchSeats)
	}
}

// A deployment is three NATS processes and three game-server processes, with an allocator in this one.
type deployment struct {
	t         *testing.T
	began     time.Time
	nats      *cluster
	fleet     *fleet.Fleet
	allocator *fleet.Allocator
	games     map[string]*process // by id
}

func deploy(t *testing.T, lease time.Duration) *deployment {
	if testing.Short() {
		t.Skip("starts six processes, and waits for leases and elections")
	}
	t.Parallel()
	d := &deployment{t: t, began: time.Now(), games: map[string]*process{}}
	d.nats = startCluster(t)
	d.fleet = open(t, fleet.Config{URL: d.nats.url})
	var games [3]*process
	for i := range games {
		games[i] = start(t, "game", d.nats.url, lease.String())
	}
	for _, game := range games {
		d.games[game.line(t)] = game
	}
	d.allocator = newAllocator(t, d.fleet, patience)
	return d
}

func (d *deployment) step(what string) { d.t.Logf("%5.1fs %s", time.Since(d.began).Seconds(), what) }

// offer has each game server open more matches.
func (d *deployment) offer(matches int) {
	for _, game := range d.games {
		fmt.Fprintln(game.in, matches)
	}
	for _, game := range d.games {
		game.line(d.t)
	}
}

func (d *deployment) awaitCensus(want int) {
	eventually(d.t, fmt.Sprint("the directory has ", want, " players"), func() bool {
		players, reserved := census(d.t, d.allocator)
		return players == want && reserved == 0
	})
}

// reserve seats a party. Leases may lapse during an election, and the fleet looks full until they are renewed.
func (d *deployment) reserve(users ...string) (seats []fleet.Seat) {
	eventually(d.t, users[0]+" has a seat", func() bool {
		var err error
		if seats, err = d.allocator.Reserve(soon(d.t), battle(users...)); err != nil {
			require.ErrorIs(d.t, err, fleet.ErrNoRoom)
		}
		return err == nil
	})
	return seats
}

func (d *deployment) connect(seats []fleet.Seat) []*player {
	players := make([]*player, len(seats))
	var all sync.WaitGroup
	for i, seat := range seats {
		p := &player{seat: seat, client: newClient(d.t)}
		players[i] = p
		all.Go(func() {
			var err error
			p.conn, err = p.client.Dial(soon(d.t), seat.Address, seat.Options())
			assert.NoError(d.t, err)
		})
	}
	all.Wait()
	require.False(d.t, d.t.Failed())
	return players
}

func TestAFleetOfProcessesSeatsACrowdAndSurvivesAServersDeath(t *testing.T) {
	const lease = 5 * time.Second // it must not lapse under the crowd
	d := deploy(t, lease)
	d.offer(10)
	allocators := []*fleet.Allocator{d.allocator}
	for range 2 {
		allocators = append(allocators, newAllocator(t, open(t, fleet.Config{URL: d.nats.url}), patience))
	}

	d.step("1,000 join at once, through three allocators, and there are seats for 960")
	var players []*player
	for i := range 1000 {
		players = append(players, &player{user: userName(i)})
	}
	players = seatAll(t, allocators, players)
	require.Len(t, players, 3*10*matchSeats)
	play(t, players)
	d.awaitCensus(len(players))

	d.step("a game server is killed")
	dead := players[0].seat.Server
	d.games[dead].kill()
	for _, a := range allocators {
		servers(t, a) // each counts the lease from when it hears of the last renewal
	}
	deadline := time.Now().Add(lease + 250*time.Millisecond) // which may still be on its way to NATS
	delete(d.games, dead)
	var orphans, others []*player
	for _, p := range players {
		if p.seat.Server == dead {
			orphans = append(orphans, p)
			p.client.Close()
		} else {
			others = append(others, p)
		}
	}
	d.offer(6)
	play(t, others)
	for _, a := range allocators {
		eventually(t, "the dead server has left the directory", func() bool {
			asked := time.Now()
			listed := slices.ContainsFunc(servers(t, a), func(s fleet.ServerStatus) bool { return s.ID == dead })
			require.False(t, listed && asked.After(deadline), "it outlived its lease")
			return !listed
		})
	}

	d.step("its players are seated again")
	require.Len(t, seatAll(t, allocators, orphans), 10*matchSeats)
	play(t, players)
	d.awaitCensus(len(players))
	d.step("done")
}

func TestAFleetOfProcessesPlaysOnWithoutOneNATSNodeOrAll(t *testing.T) {
	const lease = 2 * time.Second
	d := deploy(t, lease)
	bans := openCourt(t, d.nats.url)
	d.offer(1)

	d.step("a match begins on each server")
	var seats []fleet.Seat
	for match := range 3 {
		users := make([]string, matchSeats-2)
		for i := range users {
			users[i] = userName(match*matchSeats + i)
		}
		seats = append(seats, d.reserve(users...)...)
	}
	players := d.connect(seats)
	play(t, players)
	d.awaitCensus(len(players))

	d.step("the NATS leader is killed")
	d.nats.leader(d.fleet).kill()
	play(t, players)
	late := d.reserve("late")
	bans.sit()

	d.step("all of NATS is killed, for longer than a lease")
	for _, node := range d.nats.nodes {
		node.kill()
	}
	killed := time.Now()
	players = append(players, d.connect(late)...)
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := d.allocator.Reserve(brief, battle("unlucky"))
	require.ErrorIs(t, err, fleet.ErrUnavailable)
	for lapsed := false; !lapsed; play(t, players) {
		lapsed = time.Since(killed) > lease
	}

	d.step("NATS comes back")
	d.nats.startAll()
	players = append(players, d.connect(d.reserve("unlucky"))...)
	d.awaitCensus(len(players))
	play(t, players)
	bans.sit()
	bans.requireNothingLost()
	d.step("done")
}
