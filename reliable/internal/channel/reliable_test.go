package channel

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// startAt puts a link where it would be after that many empty messages.
func (l *link) startAt(id uint64) {
	s, r := l.from.sender(0).(*ReliableSender), l.to.receiver(0).(*ReliableReceiver)
	total := tally{messages: id}
	s.started, s.credited = total, total
	r.next, r.admitted, r.released, r.announced = id, total, total, total
}

func TestIDsWrapWithALossAtTheWrap(t *testing.T) {
	for mode, want := range map[wire.Mode][]string{
		wire.ReliableOrdered:   {"a", "b", "c", "d"},
		wire.ReliableUnordered: {"a", "d", "b", "c"},
		wire.ReliableLatest:    {"a", "d"},
	} {
		for _, wrap := range []uint64{1 << 24, 2 << 24, 1 << 32} {
			t.Run(fmt.Sprint(mode, "/", wrap), func(t *testing.T) {
				l := newLink(t, mode, nil)
				l.startAt(wrap - 2) // b has the last id, and c the first
				var packets []*Packet
				for _, m := range []string{"a", "b", "c", "d"} {
					l.push(m)
					packets = append(packets, l.next())
				}
				require.Equal(t, []uint64{1<<24 - 1, 0}, []uint64{l.frames(packets[1])[0].ID, l.frames(packets[2])[0].ID})

				l.deliver(packets[0], packets[3])
				l.settle(&l.from, packets[1], recovery.Lost)
				l.settle(&l.from, packets[2], recovery.Lost)
				l.deliver(l.next())
				for _, late := range packets {
					l.arrive(&l.to, late)
				}
				assert.Equal(t, want, poll(&l.to))
				assert.True(t, l.from.Empty())
			})
		}
	}
}

func TestOrderedReceiptWaitsForEarlierMessages(t *testing.T) {
	l := newLink(t, wire.ReliableOrdered, nil)
	l.push("a")
	l.next()
	l.push("b")
	l.deliver(l.next())
	assert.Empty(t, poll(&l.from))
	l.from.Drop(l.now)
	assert.Equal(t, []string{"-a", "-b"}, poll(&l.from))
}

func TestCancelledTransferIsSkipped(t *testing.T) {
	l := newLink(t, wire.ReliableOrdered, nil)
	var transfer Transfer
	require.NoError(t, l.from.Push(0, 0, &Outgoing{Data: make([]byte, 2000), Tracked: true, Tag: 'a', Transfer: &transfer}))
	l.push("b")
	l.deliver(l.next())
	l.from.Cancel(l.now, 0, &transfer)
	l.settle(&l.from, l.next(), recovery.Lost)
	l.deliver(l.next())

	assert.Equal(t, fragmentSize, transfer.Acked)
	assert.Equal(t, []string{"b"}, poll(&l.to))
	assert.Equal(t, []string{"-a", "+b"}, poll(&l.from))
	queued, unsent := l.from.Queued(), l.from.LiveUnsent()
	assert.Equal(t, []int{0, 0}, []int{queued, unsent})
}

func TestUnansweredProbesDoNotPileUpResends(t *testing.T) {
	l := newLink(t, wire.ReliableOrdered, nil)
	l.push(strings.Repeat("a", 2*fragmentSize))
	l.deliver(l.next())
	p := l.next()
	for range 100 {
		l.settle(&l.from, p, recovery.Overdue)
		l.settle(&l.from, p, recovery.Abandoned)
		p = l.next()
		require.Len(t, l.frames(p), 1)
	}
	assert.Empty(t, l.frames(l.next()))
}

func TestLatestCallsOnlyAMessageThatTheGameMissedDiscarded(t *testing.T) {
	l := newLink(t, wire.ReliableLatest, nil)
	l.push("a")
	a := l.next()
	l.push("b")
	b := l.next()
	assert.Equal(t, recovery.Acked, l.arrive(&l.to, b))
	assert.Equal(t, recovery.Acked, l.arrive(&l.to, b), "a copy")
	assert.Equal(t, recovery.Discarded, l.arrive(&l.to, a))

	l.push("c")
	c := l.next()
	l.push(strings.Repeat("d", 2*fragmentSize))
	l.arrive(&l.to, l.next())
	assert.Equal(t, recovery.Discarded, l.arrive(&l.to, c), "overtaken by an unfinished message")
	assert.Equal(t, []string{"b"}, poll(&l.to))
}

func TestTheRoomForAGapIsKnownBeforehandAndIsShedAfterwards(t *testing.T) {
	l := newLink(t, wire.ReliableOrdered, nil)
	for range 40 {
		l.push("a")
	}
	frames := l.frames(l.next())
	last := &frames[len(frames)-1]
	growth := l.to.SlotGrowth(last)
	require.LessOrEqual(t, int64(growth), l.to.MostSlotGrowth())
	receive := func(f *wire.Frame) {
		_, _, err := l.to.Receive(l.now, l.number, f)
		require.NoError(t, err)
	}
	receive(last)
	require.InEpsilon(t, growth, l.to.Memory().Unfinished, 0.05)
	require.Zero(t, l.to.SlotGrowth(last))

	for i := range frames {
		receive(&frames[i])
	}
	l.to.Shed()
	require.Zero(t, l.to.Memory().Unfinished)
}
