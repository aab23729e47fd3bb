package channel

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func letters(r *rand.Rand, size int) string {
	b := make([]byte, size)
	for i := range b {
		b[i] = 'a' + byte(r.IntN(26))
	}
	return string(b)
}

func TestMessagesArriveWholeHoweverTheirResendsAreCut(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		l := newLink(t, wire.ReliableOrdered, func(c *Config) {
			c.MaxSend, c.Receive.MaxMessage, c.Receive.Window = 1<<17, 1<<17, 1<<20
		})
		var want []string
		for _, size := range []int{r.IntN(fragmentSize), r.IntN(5000), eagerSize + r.IntN(5000), 0} {
			want = append(want, letters(r, size))
			require.NoError(t, l.from.Push(0, 0, &Outgoing{Data: []byte(want[len(want)-1])}))
		}
		var late []*Packet
		for !l.from.Empty() {
			l.from.FragmentSize = 200 + r.IntN(fragmentSize-200)
			switch p := l.next(); r.IntN(3) {
			case 0:
				l.deliver(p)
			case 1:
				late = append(late, p)
				fallthrough
			default:
				l.settle(&l.from, p, recovery.Lost)
			}
			if len(late) > 0 && r.IntN(4) == 0 {
				l.arrive(&l.to, late[0])
				late = late[1:]
			}
		}
		require.Equal(t, want, poll(&l.to), "seed %d", seed)
		require.EqualValues(t, l.to.halves[0].receiver.(*ReliableReceiver).slots.Memory(), l.to.unfinished, "seed %d", seed)
	}
}

func TestTheOldestMessageIsResentFirst(t *testing.T) {
	l := newLink(t, wire.ReliableOrdered, nil)
	l.push(strings.Repeat("a", 400), strings.Repeat("b", 400))
	a, b := l.next(), l.next()
	l.settle(&l.from, b, recovery.Lost)
	l.settle(&l.from, a, recovery.Lost)
	assert.Equal(t, l.contents(a), l.contents(l.next()))
	assert.Equal(t, l.contents(b), l.contents(l.next()))
}

func TestAMessageScatteredInCrumbsIsAViolation(t *testing.T) {
	l := newLink(t, wire.ReliableOrdered, nil)
	const size, allowed = 1280, 16 + 10
	for i := range allowed + 1 {
		_, _, err := l.to.Receive(0, 1, &wire.Frame{Kind: wire.FrameReliableFragment, Size: size, Offset: 2 * i, Data: []byte{1}})
		require.Equal(t, i == allowed, err != nil, i)
	}
}
