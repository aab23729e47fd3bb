package reliable_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

var wretched = netsim.Link{Delay: 25 * ms, Jitter: 5 * ms, Loss: 0.2, Reorder: 0.05, Duplicate: 0.05, Corrupt: 0.02}

func TestOrderedMessagesSurviveEveryFaultAndRepeatFromTheSeed(t *testing.T) {
	t.Parallel()
	run := func(seed uint64) []byte {
		p, sum := &pair{world: newWorld(t, seed)}, sha256.New()
		p.Filter(func(pk netsim.Packet) bool {
			fmt.Fprintln(sum, p.Now().UnixNano(), pk.From, pk.To, len(pk.Data))
			sum.Write(pk.Data)
			return true
		})
		p.srv, p.cli = p.server(reliable.Config{}), p.client(reliable.Config{}, wretched)
		p.up, p.down = p.connect(p.cli, p.srv)
		p.pour(100_000, 40)
		return sum.Sum(nil)
	}
	first := run(1)
	assert.Equal(t, first, run(1))
	assert.NotEqual(t, first, run(2))
}

func TestOrderHoldsWhenPacketsAreLostAtEachWrapOfTheirNumber(t *testing.T) {
	long(t)
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, netsim.Link{Delay: 5 * ms, Loss: 0.05, Reorder: 0.02})
	wraps := 0
	p.Filter(func(pk netsim.Packet) bool {
		if lowNumber(pk) == 0 {
			wraps++
		}
		return (lowNumber(pk)+1)%(1<<15) > 2
	})
	p.pour(200_000, 600) // too large for two to share a packet
	assert.GreaterOrEqual(t, wraps, 3)
}

func TestAFragmentOfALostMessageNeverJoinsALaterOne(t *testing.T) {
	t.Parallel()
	for _, mode := range []reliable.Mode{reliable.Unreliable, reliable.UnreliableSequenced} {
		p := newPair(t, 1, channels(mode), netsim.Link{})
		p.Advance(time.Second)
		var numbers []uint16
		p.Filter(func(pk netsim.Packet) bool {
			if pk.From == p.cli.addr() {
				numbers = append(numbers, lowNumber(pk))
			}
			return pk.From != p.cli.addr() || len(numbers) != 2
		})
		p.say(p.up, 0, bytes.Repeat([]byte{0xaa}, 4000))
		p.Advance(10 * ms)
		require.Empty(t, p.srv.take(reliable.Message))

		// One message a packet, until the packet number's low bytes come round too.
		for numbers[len(numbers)-1]+1 != numbers[0] {
			if err := p.up.Send(0, nil); err != nil {
				t.Fatal(err)
			}
			p.cli.Flush()
			p.Advance(ms)
			for range p.srv.Poll() {
				continue
			}
		}
		second := bytes.Repeat([]byte{0x55}, 4000)
		p.say(p.up, 0, second)
		p.Advance(time.Second)
		got := p.srv.take(reliable.Message)
		require.Len(t, got, 1)
		assert.Equal(t, second, got[0].Data)
	}
}

func TestAPeerThatNeverSendsStillAcknowledges(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	for i := range 60 * 30 {
		p.say(p.up, 0, numbered(i, 100))
		p.Advance(time.Second / 60)
		p.srv.poll()
	}
	p.Advance(200 * ms)
	assert.Equal(t, upTo(60*30), numbersOf(p.srv.take(reliable.Message)))
	assert.Zero(t, p.up.Stats().InFlight)
	assert.Zero(t, p.up.Stats().Queued)
	assert.Zero(t, p.up.Stats().PacketsLost)
}

func TestLosingEverySecondPacketCostsOneResendEach(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, netsim.Link{Delay: 125 * ms})
	packets, full, lost := 0, 0, 0
	p.Filter(func(pk netsim.Packet) bool {
		if pk.From != p.cli.addr() {
			return true
		}
		if packets++; len(pk.Data) > fragmentSize {
			if full++; full%2 == 0 && lost < 1000 {
				lost++
				return false
			}
		}
		return true
	})
	p.pour(2000, fragmentSize)
	assert.Equal(t, 1000, lost)
	assert.Less(t, packets, 3500)
}

func TestAMessageOfAnySizeIsRefusedAtOnceOrArrives(t *testing.T) {
	t.Parallel()
	for _, mode := range allModes {
		p := newPair(t, 1, channels(mode), rtt40)
		largest := 1 << 20
		if mode >= reliable.Unreliable {
			largest = 64 << 10
		}
		require.Equal(t, largest, p.up.MaxMessage(0))
		for _, size := range []int{0, 1, 2, fragmentSize - 1, fragmentSize, fragmentSize + 1, 2 * fragmentSize, largest - 1, largest, largest + 1} {
			message := numbered(size, size)[:size]
			if size > largest {
				require.ErrorIs(t, p.up.Send(0, message), reliable.ErrTooLarge)
			} else {
				p.say(p.up, 0, message)
				require.True(t, bytes.Equal(message, p.await(p.srv, reliable.Message).Data), "%v, %d bytes", mode, size)
			}
			p.say(p.up, 0, []byte("marker"))
			require.Equal(t, "marker", string(p.await(p.srv, reliable.Message).Data))
		}
	}
}

func TestLostAcksAndDuplicatesLeaveOneCopyAndThenQuiet(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, netsim.Link{Delay: 20 * ms, Duplicate: 0.2})
	deafUntil := p.Now().Add(500 * ms)
	p.Filter(func(pk netsim.Packet) bool { return pk.From == p.cli.addr() || p.Now().After(deafUntil) })
	want := [][]byte{numbered(0, 10), numbered(1, 100_000), numbered(2, 10), numbered(3, 10)}
	for _, message := range want {
		p.say(p.up, 0, message)
	}
	p.Advance(5 * time.Second)
	packets := p.record()
	p.Advance(30 * time.Second)
	assert.Equal(t, want, pluck(p.srv.take(reliable.Message), func(ev reliable.Event) []byte { return ev.Data }))
	assert.Less(t, len(*packets), 30, "an exchange every two fifths of the timeout")
	for _, pk := range *packets {
		assert.Less(t, len(pk.Data), 48)
	}
}

func TestAThousandTinyMessagesShareDatagramsWithinTheLimit(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{512, 1200, 1452} {
		w := newWorld(t, 1)
		srv, cli := w.server(reliable.Config{MaxDatagram: limit}), w.client(reliable.Config{MaxDatagram: 1452}, rtt40)
		up, _ := w.connect(cli, srv)
		packets := w.record()
		for i := range 2000 {
			require.NoError(t, up.Send(i%2, []byte{1}))
		}
		cli.Flush()
		w.Advance(time.Second)
		assert.Len(t, srv.take(reliable.Message), 2000)
		assert.Less(t, len(*packets), 50)
		for _, pk := range *packets {
			require.LessOrEqual(t, len(pk.Data), limit)
		}
	}
}

func TestAPacketWithAnAckSpendsFewBytesBeyondItsMessage(t *testing.T) {
	t.Parallel()
	for channel, overhead := range []int{27, 24} {
		p := newPair(t, 1, reliable.Config{}, rtt40)
		p.Advance(time.Second)
		var packets *[]netsim.Packet
		for tick := range 200 {
			if tick == 10 {
				packets = p.record()
			}
			p.say(p.up, channel, make([]byte, 100))
			p.say(p.down, channel, make([]byte, 100))
			p.Advance(16 * ms)
		}
		require.Len(t, *packets, 2*190, "no ack has a packet of its own")
		for _, pk := range *packets {
			require.NotZero(t, pk.Data[0]&0x02, "it carries an ack")
			if pk.From == p.srv.addr() {
				require.LessOrEqual(t, len(pk.Data), 100+overhead)
			} else {
				require.LessOrEqual(t, len(pk.Data), 100+overhead+4)
			}
		}
	}
}

func TestEachModeKeepsItsPromiseAndItsReceiptsAreHonest(t *testing.T) {
	t.Parallel()
	const count = 1500
	for _, mode := range allModes {
		t.Run(mode.String(), func(t *testing.T) {
			p := newPair(t, 3, channels(mode), wretched)
			size := func(i int) int { return []int{8, 8, 100, 8, 3000}[i%5] }
			for i := range count {
				require.NoError(t, p.up.SendTracked(0, numbered(i, size(i)), uint64(i)))
				p.cli.Flush()
				p.Advance(16 * ms)
				p.srv.poll()
			}
			p.up.Close(0, "")
			p.await(p.srv, reliable.Closed)
			p.Advance(5 * time.Second)
			p.cli.poll()
			require.Equal(t, reliable.Closed, p.cli.events[len(p.cli.events)-1].Kind, "receipts come first")

			messages := p.srv.take(reliable.Message)
			for _, ev := range messages {
				require.Equal(t, numbered(numberOf(ev.Data), size(numberOf(ev.Data))), ev.Data)
			}
			got, delivered := numbersOf(messages), tagsOf(p.cli.take(reliable.Delivered))
			assert.Equal(t, upTo(count), slices.Sorted(slices.Values(slices.Concat(delivered, tagsOf(p.cli.take(reliable.Lost))))))
			assert.Subset(t, got, delivered)
			assert.Greater(t, len(delivered), count/20)
			assert.Len(t, slices.Compact(slices.Sorted(slices.Values(got))), len(got), "none twice")
			assert.Equal(t, mode != reliable.ReliableUnordered && mode != reliable.Unreliable, slices.IsSorted(got))
			switch mode {
			case reliable.ReliableOrdered, reliable.ReliableUnordered:
				assert.Len(t, delivered, count)
			case reliable.ReliableLatest:
				assert.Contains(t, delivered, count-1)
			}
		})
	}
}

func TestAStaleMessageIsLostThoughItsPacketArrived(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, channels(reliable.UnreliableSequenced), rtt40)
	p.Advance(time.Second)
	var held []byte
	p.Filter(func(pk netsim.Packet) bool { held = slices.Clone(pk.Data); return false })
	require.NoError(t, p.up.SendTracked(0, numbered(1, 4), 1))
	p.cli.Flush()
	p.Filter(nil)
	require.NoError(t, p.up.SendTracked(0, numbered(2, 4), 2))
	p.cli.Flush()
	p.inject(p.cli.sock, p.srv.addr(), held)
	p.Advance(time.Second)
	assert.Equal(t, []int{2}, numbersOf(p.srv.take(reliable.Message)))
	assert.Equal(t, []int{1}, tagsOf(p.cli.take(reliable.Lost)))
	assert.Equal(t, []int{2}, tagsOf(p.cli.take(reliable.Delivered)))
}

func TestSendRefusesWhatCouldNeverArrive(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	srv := w.server(oneChannel(reliable.Channel{Mode: reliable.ReliableOrdered, MaxInbound: 100}))
	cli := w.client(reliable.Config{}, rtt40)
	up, down := w.connect(cli, srv)
	for _, channel := range []int{-1, 1, 2, 256} {
		assert.ErrorIs(t, up.Send(channel, nil), reliable.ErrChannel)
		assert.Zero(t, up.MaxMessage(channel))
	}
	assert.Equal(t, 100, up.MaxMessage(0))
	assert.ErrorIs(t, up.SendTracked(0, make([]byte, 101), 1), reliable.ErrTooLarge)
	assert.ErrorContains(t, down.Send(0, make([]byte, 1<<20+1)), "message of 1,048,577 bytes exceeds channel 0's MaxMessage of 1,048,576")
	w.say(down, 0, make([]byte, 50_000))
	assert.Len(t, w.await(cli, reliable.Message).Data, 50_000, "the limit is one way")
	up.Abort(0, "")
	assert.ErrorIs(t, up.Send(0, nil), reliable.ErrClosed)
	assert.Equal(t, []reliable.Kind{reliable.Closed}, kindsOf(eventsOf(cli.DefaultGroup())), "a refused message has no receipt")
}

func TestSendCopiesAndAMessageLeavesUnflushedAfter100ms(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.Advance(time.Second)
	sentAt, message := p.Now(), []byte("kept")
	require.NoError(t, p.up.Send(1, message))
	clear(message)
	p.Advance(time.Second)
	ev := p.await(p.srv, reliable.Message)
	assert.Equal(t, "kept", string(ev.Data))
	assert.Equal(t, 1, ev.Channel)
	assert.Equal(t, 120*ms, ev.At.Sub(sentAt), "At is when it arrived, not when it was polled")
}
