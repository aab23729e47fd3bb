package reliable_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

func TestAPeerThatNeverPollsFillsTheQueueAndLosesNothing(t *testing.T) {
	p := newPair(t, 1, reliable.Config{}, rtt40)
	before, accepted, refused := liveHeap(), 0, 0
	for range 60 * 60 {
		for range 10 {
			if err := p.up.Send(0, numbered(accepted, 1000)); err != nil {
				require.ErrorIs(t, err, reliable.ErrQueueFull)
				refused++
				break
			}
			accepted++
		}
		p.cli.Flush()
		p.Advance(time.Second / 60)
	}
	assert.Positive(t, refused)
	assert.LessOrEqual(t, p.up.Stats().Queued, 4<<20)
	assert.Equal(t, 2<<20/1000, p.down.Stats().Unread)
	assert.Less(t, liveHeap()-before, int64(10<<20), "of the 36 MB offered")

	p.Every(16*ms, p.srv.poll)
	p.Advance(20 * time.Second)
	assert.Equal(t, upTo(accepted), numbersOf(p.srv.take(reliable.Message)))
	p.converse()
}

func TestCreditReturnsAsTheGamePolls(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		channel reliable.Channel
		holds   int
	}{
		"messages":        {reliable.Channel{Mode: reliable.ReliableOrdered, WindowMessages: 3}, 3},
		"bytes":           {reliable.Channel{Mode: reliable.ReliableUnordered, MaxMessage: 2000, Window: 9999}, 4},
		"largest message": {reliable.Channel{Mode: reliable.ReliableOrdered, MaxMessage: 2000, Window: 2000}, 1},
	} {
		p := newPair(t, 1, oneChannel(c.channel), netsim.Link{Delay: 20 * ms, Loss: 0.1})
		for i := range 12 {
			p.say(p.up, 0, numbered(i, 2000))
		}
		for range 12 / c.holds {
			p.Advance(3 * time.Second)
			require.Len(t, p.srv.take(reliable.Message), c.holds, name)
		}
	}
}

func TestAnUnreliableMessageWithoutRoomIsLost(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, oneChannel(reliable.Channel{Mode: reliable.Unreliable, WindowMessages: 3}), rtt40)
	for i := range 5 {
		require.NoError(t, p.up.SendTracked(0, numbered(i, 4), uint64(i)))
		p.Advance(time.Second)
	}
	assert.Equal(t, []int{0, 1, 2}, tagsOf(p.cli.take(reliable.Delivered)))
	assert.Equal(t, []int{3, 4}, tagsOf(p.cli.take(reliable.Lost)))
	assert.Equal(t, []int{0, 1, 2}, numbersOf(p.srv.take(reliable.Message)))
}

func TestAHigherPriorityGoesFirstAndBulkLast(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{Channels: []reliable.Channel{
		{Mode: reliable.ReliableOrdered, Bulk: true, Priority: 9},
		{Mode: reliable.ReliableOrdered, Priority: -1},
		{Mode: reliable.ReliableOrdered},
		{Mode: reliable.ReliableOrdered, Priority: 1},
	}}, rtt40)
	for channel := range 4 {
		require.NoError(t, p.up.Send(channel, make([]byte, 100_000)))
	}
	p.cli.Flush()
	p.Advance(5 * time.Second)
	assert.Equal(t, []int{3, 2, 1, 0}, pluck(p.srv.take(reliable.Message), func(ev reliable.Event) int { return ev.Channel }))
}

func TestAnUnreliableMessageThatWaitsPastItsLifetimeIsDropped(t *testing.T) {
	t.Parallel()
	for lifetime, want := range map[time.Duration]reliable.Kind{50 * ms: reliable.Lost, time.Minute: reliable.Delivered} {
		p := newPair(t, 1, reliable.Config{Channels: []reliable.Channel{
			{Mode: reliable.ReliableOrdered, Priority: 1},
			{Mode: reliable.Unreliable, Lifetime: lifetime},
		}}, rtt40)
		require.NoError(t, p.up.Send(0, make([]byte, 200*fragmentSize)))
		require.NoError(t, p.up.SendTracked(1, make([]byte, 500), 7))
		p.cli.Flush()
		p.Advance(5 * time.Second)
		assert.Equal(t, []reliable.Kind{want}, kindsOf(eventsOf(p.cli.DefaultGroup())))
		assert.Equal(t, want == reliable.Delivered, len(p.srv.take(reliable.Message)) == 2)
	}
}

func TestAGameThatSpendsItsBudgetUsesTheLinkAndBuildsNoBacklog(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, netsim.Link{Delay: 20 * ms, Rate: 1_000_000, Queue: time.Second})
	start, size := p.Now(), 0
	var delays []time.Duration
	for range 600 {
		for budget := p.down.Budget(); budget >= 200; budget -= 200 {
			require.NoError(t, p.down.Send(1, numbered(int(p.Now().Sub(start)/ms), 200)))
		}
		require.Less(t, p.down.Budget(), 200)
		p.srv.Flush()
		p.Advance(33 * ms)
		for ev := range p.cli.Poll() {
			size += len(ev.Data)
			delays = append(delays, ev.At.Sub(start)-time.Duration(numberOf(ev.Data))*ms)
		}
	}
	assert.Greater(t, float64(8*size)/p.Now().Sub(start).Seconds(), 500_000.0)
	assert.Less(t, percentile(delays, 95), 150*ms)
	p.down.Abort(0, "")
	assert.Zero(t, p.down.Budget())
}

func TestOneBufferGoesToManyWithoutCopiesAndWithProgress(t *testing.T) {
	w := newWorld(t, 1)
	srv, level := w.server(reliable.Config{}), numbered(1, 1<<20)
	var clients []*node
	var up *reliable.Conn
	for range 8 {
		clients = append(clients, w.client(reliable.Config{}, netsim.Link{Delay: 20 * ms, Rate: 4_000_000}))
		up, _ = w.connect(clients[len(clients)-1], srv)
	}
	before := liveHeap()
	var last *reliable.Transfer
	for c := range srv.DefaultGroup().Conns() {
		var err error
		last, err = c.SendShared(0, level, 5)
		require.NoError(t, err)
	}
	assert.Less(t, liveHeap()-before, int64(len(level)/2))

	srv.Flush()
	w.Advance(time.Second)
	acked, size := last.Progress()
	received, expected := up.Receiving(0)
	assert.Equal(t, []int{1 << 20, 1 << 20}, []int{size, expected})
	assert.True(t, 0 < acked && acked <= received && received <= 500_000, "%d acknowledged, %d received", acked, received)

	w.Advance(10 * time.Second)
	for _, cli := range clients {
		assert.True(t, bytes.Equal(level, w.await(cli, reliable.Message).Data))
	}
	acked, _ = last.Progress()
	assert.Equal(t, size, acked)
	last.Cancel()
	assert.Equal(t, slices.Repeat([]reliable.Kind{reliable.Delivered}, 8), kindsOf(eventsOf(srv.DefaultGroup())))
}

func TestACancelledTransferIsLostAndItsChannelCarriesOn(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, netsim.Link{Delay: 20 * ms, Rate: 4_000_000, Loss: 0.05})
	_, err := p.down.SendShared(1, nil, 0)
	require.ErrorIs(t, err, reliable.ErrChannel)
	for round := range 5 { // more than the window holds, were it not given back
		level := make([]byte, 1<<20)
		started, err := p.down.SendShared(0, level, 1)
		require.NoError(t, err)
		waiting, err := p.down.SendShared(0, level, 2)
		require.NoError(t, err)
		p.say(p.down, 0, numbered(round, 4))
		p.Advance(300 * ms)
		waiting.Cancel()
		started.Cancel()
		started.Cancel()
		assert.Equal(t, []int{2, 1}, tagsOf(p.srv.take(reliable.Lost)))
		assert.Equal(t, numbered(round, 4), p.await(p.cli, reliable.Message).Data)
		_, size := p.up.Receiving(0)
		assert.Zero(t, size)
	}
	assert.Empty(t, p.srv.take(reliable.Delivered))
}
