package reliable_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// newCrowd connects n clients to one server.
func newCrowd(t *testing.T, n int, cfg reliable.Config) (pairs []*pair) {
	w := newWorld(t, 1)
	srv := w.server(cfg)
	for range n {
		p := &pair{world: w, srv: srv, cli: w.client(cfg, rtt40)}
		p.up, p.down = w.connect(p.cli, srv)
		pairs = append(pairs, p)
	}
	w.Advance(time.Second)
	return pairs
}

// stock has the client's messages from 0 to n-1 wait at the server.
func (p *pair) stock(n int) {
	for i := range n {
		p.say(p.up, 0, numbered(i, 20))
	}
	p.Advance(200 * ms)
}

func TestAStalledGroupHarmsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	cfg := oneChannel(reliable.Channel{Mode: reliable.ReliableOrdered, WindowMessages: 64, SendQueue: 10_000})
	crowd := newCrowd(t, 100, cfg)
	w, srv, stuck := crowd[0].world, crowd[0].srv, crowd[0]
	stalled, accepted := srv.NewGroup(), 0
	require.NoError(t, stuck.down.MoveTo(stalled))
	for tick := range 300 {
		if stuck.up.Send(0, numbered(accepted, 20)) == nil {
			accepted++
		}
		for _, p := range crowd[1:] {
			p.say(p.up, 0, numbered(tick, 20))
		}
		w.Advance(20 * ms)
		require.Equal(t, slices.Repeat([]int{tick}, 99), numbersOf(srv.take(reliable.Message)))
		w.Advance(80 * ms)
	}
	require.NoError(t, w.outcome(srv, cfg, reliable.ConnectOptions{}))
	assert.Less(t, accepted, 300)

	var late []reliable.Event
	w.Every(100*ms, func() { late = append(late, eventsOf(stalled)...) })
	w.Advance(2 * time.Second)
	assert.Equal(t, upTo(accepted), numbersOf(late[1:]))
}

func TestPollYieldsWhatWasQueuedWhenItBegan(t *testing.T) {
	t.Parallel()
	crowd := newCrowd(t, 2, reliable.Config{})
	crowd[0].stock(2)
	crowd[1].stock(2)
	seen := 0
	for ev := range crowd[0].srv.Poll() {
		kept := slices.Clone(ev.Data)
		crowd[0].stock(1)
		crowd[1].stock(1)
		assert.Equal(t, kept, ev.Data)
		seen++
	}
	assert.Equal(t, 4, seen)
	assert.Len(t, crowd[0].srv.take(reliable.Message), 8)
}

func TestAfterABreakTheRestStaysQueued(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.stock(5)
	var got []int
	for range 7 {
		for ev := range p.srv.Poll() {
			got = append(got, numberOf(ev.Data))
			break
		}
	}
	assert.Equal(t, upTo(5), got)
	p.converse()
}

func TestABusyPeerCannotStarveOthersOfAPollThatBreaks(t *testing.T) {
	t.Parallel()
	crowd := newCrowd(t, 2, reliable.Config{})
	crowd[0].stock(100)
	crowd[1].stock(1)
	var heard []*reliable.Conn
	for range 2 {
		for ev := range crowd[0].srv.Poll() {
			heard = append(heard, ev.Conn)
			break
		}
	}
	assert.True(t, slices.Contains(heard, crowd[1].down))
}

func TestDataLastsUntilItsOwnGroupIsPolledAgain(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.stock(3)
	kept := slices.Collect(p.srv.Poll())
	room := p.srv.NewGroup()
	require.NoError(t, p.down.MoveTo(room))
	for range 20 {
		p.say(p.up, 0, make([]byte, 20))
		p.say(p.down, 0, make([]byte, 20))
		p.Advance(100 * ms)
		eventsOf(room)
	}
	for i, ev := range kept {
		assert.Equal(t, numbered(i, 20), ev.Data)
	}
}

func TestUnreadEventsFollowAMoveMadeInsidePoll(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.stock(3)
	p.up.Close(0, "")
	p.Advance(time.Second)
	hall, room, seen := p.srv.NewGroup(), p.srv.NewGroup(), 0
	for ev := range p.srv.Poll() {
		seen++
		require.NoError(t, ev.Conn.MoveTo(hall))
		require.NoError(t, ev.Conn.MoveTo(room))
		require.NoError(t, ev.Conn.MoveTo(room))
	}
	assert.Equal(t, 1, seen)
	assert.Empty(t, eventsOf(hall))
	events := eventsOf(room)
	require.Equal(t, []reliable.Kind{reliable.Joined, reliable.Message, reliable.Message, reliable.Closed}, kindsOf(events))
	assert.Equal(t, []int{1, 2}, numbersOf(events[1:3]))
	assert.Zero(t, room.Len()+hall.Len()+p.srv.DefaultGroup().Len())
	assert.ErrorIs(t, p.down.MoveTo(hall), reliable.ErrClosed)
	assert.Error(t, p.up.MoveTo(hall), "another endpoint's")
	assert.Error(t, p.up.MoveTo(nil))
}

func TestAGroupFlushesOnlyItsOwnAndThoseThatMovedIn(t *testing.T) {
	t.Parallel()
	crowd := newCrowd(t, 2, reliable.Config{})
	srv := crowd[0].srv
	room := srv.NewGroup()
	require.NoError(t, srv.DefaultGroup().Broadcast(1, []byte("hello")))
	require.NoError(t, crowd[1].down.MoveTo(room))
	room.Flush()
	crowd[0].Advance(20 * ms)
	assert.Empty(t, crowd[0].cli.take(reliable.Message))
	assert.Len(t, crowd[1].cli.take(reliable.Message), 1)
}

func TestFlushSendsOneDatagramAClientAndManyToABatch(t *testing.T) {
	t.Parallel()
	crowd := newCrowd(t, 100, reliable.Config{})
	srv := crowd[0].srv
	before, packets := srv.Costs(), crowd[0].record()
	for channel := range 4 {
		require.NoError(t, srv.DefaultGroup().Broadcast(channel%2, make([]byte, 100)))
	}
	srv.Flush()
	assert.EqualValues(t, 2, srv.Costs().BatchesSent-before.BatchesSent)
	require.Len(t, *packets, 100)
	for i, pk := range *packets {
		assert.Equal(t, crowd[i].cli.addr(), pk.To)
	}
}

func TestAGroupListsItsConnectionsInTheOrderTheyJoined(t *testing.T) {
	t.Parallel()
	crowd := newCrowd(t, 4, reliable.Config{})
	room := crowd[0].srv.NewGroup()
	for _, i := range []int{2, 0, 3, 1} {
		require.NoError(t, crowd[i].down.MoveTo(room))
	}
	crowd[3].down.Close(0, "")
	require.NoError(t, room.Broadcast(0, []byte("hello")), "a closing connection is passed over")
	require.ErrorIs(t, room.Broadcast(9, nil), reliable.ErrChannel)
	crowd[0].Advance(time.Second)
	eventsOf(room)
	assert.True(t, slices.Equal([]*reliable.Conn{crowd[2].down, crowd[0].down, crowd[1].down}, slices.Collect(room.Conns())))
	for _, p := range crowd[:3] {
		assert.Len(t, p.cli.take(reliable.Message), 1)
	}
}

func TestReadySignalsWheneverEventsWait(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, netsim.Link{})
	signalled := func() bool {
		select {
		case <-p.srv.Ready():
			return true
		default:
			return false
		}
	}
	signalled()
	p.Advance(20 * time.Second)
	assert.False(t, signalled(), "keep-alives are not events")
	p.stock(2)
	assert.True(t, signalled())
	for range p.srv.Poll() {
		break
	}
	assert.True(t, signalled(), "after a break")
	for range p.srv.Poll() {
		p.stock(1)
	}
	assert.True(t, signalled(), "for what came during a Poll")
}

func TestPollInsidePollPanicsAndTheGroupRecovers(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.stock(2)
	assert.Panics(t, func() {
		for range p.srv.Poll() {
			p.srv.poll()
		}
	})
	assert.Equal(t, []int{1}, numbersOf(p.srv.take(reliable.Message)))
}

func TestAnEndpointListsTheLiveConnectionsOfEveryGroup(t *testing.T) {
	t.Parallel()
	crowd := newCrowd(t, 3, reliable.Config{})
	srv := crowd[0].srv
	require.NoError(t, crowd[0].down.MoveTo(srv.NewGroup()))
	crowd[1].down.Abort(0, "")
	assert.Equal(t, []*reliable.Conn{crowd[0].down, crowd[2].down}, slices.Collect(srv.Conns()))
}

func TestAMoveOrABreakAmidAPacketsMessagesLosesAndSpoilsNone(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	rooms := []*reliable.Group{p.srv.NewGroup(), p.srv.NewGroup()}
	require.NoError(t, p.down.MoveTo(rooms[0]))
	for _, m := range "abcdef" {
		require.NoError(t, p.up.Send(0, []byte{byte(m)}))
	}
	p.up.Flush()
	p.Advance(time.Second)

	var first [][]byte
	for ev := range rooms[0].Poll() {
		if ev.Kind == reliable.Message {
			if first = append(first, ev.Data); len(first) == 2 {
				require.NoError(t, p.down.MoveTo(rooms[1]))
			}
		}
	}
	rest := ""
	for range 5 {
		for ev := range rooms[1].Poll() {
			if rest += string(ev.Data); ev.Kind == reliable.Message {
				assert.Equal(t, 4-len(rest), p.down.Stats().Unread)
				break
			}
		}
	}
	assert.Equal(t, "cdef", rest)
	assert.Equal(t, [][]byte{{'a'}, {'b'}}, first, "the first room has not been polled again")
}
