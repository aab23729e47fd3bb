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

// play sends small messages over a link that loses, delays and repeats packets. It returns all that
// the wire carried and both games were told. With shortcuts, it uses Append and ReceiveSeries.
func play(t *testing.T, mode wire.Mode, seed uint64, shortcuts bool) (log []string) {
	r := rand.New(rand.NewPCG(seed, 0))
	l := newLink(t, mode, func(c *Config) { c.Receive.Window, c.Receive.WindowMessages, c.SendQueue = 2000, 40, 5000 })
	l.oneByOne = !shortcuts
	var late []*Packet
	for range 100 {
		for range r.IntN(12) {
			m := Outgoing{Data: []byte(letters(r, r.IntN(1+r.IntN(1+r.IntN(600))))), Tracked: r.IntN(8) == 0, Tag: 't'}
			if shortcuts && !m.Tracked && l.from.Append(l.now, 0, m.Data) {
				continue
			}
			if err := l.from.Push(l.now, 0, &m); err != nil {
				log = append(log, err.Error())
			}
		}
		p := l.pack(&l.from, 100*ms)
		log = append(log, string(p.Bytes()))
		if r.IntN(3) > 0 {
			l.deliver(p)
		} else {
			late = append(late, p)
			l.settle(&l.from, p, recovery.Lost)
		}
		if len(late) > 0 && r.IntN(4) == 0 {
			l.arrive(&l.to, late[0])
			late = late[1:]
		}
		if r.IntN(3) == 0 {
			log = append(append(log, poll(&l.to)...), poll(&l.from)...)
			l.arrive(&l.from, l.pack(&l.to, 0))
		}
	}
	l.from.Drop(l.now)
	require.Zero(t, l.from.Memory().Outbound)
	require.Zero(t, l.from.LiveUnsent())
	return log
}

func TestTheShortcutsForSmallMessagesChangeNothing(t *testing.T) {
	for mode := wire.ReliableOrdered; mode <= wire.UnreliableSequenced; mode++ {
		for seed := range uint64(30) {
			require.Equal(t, play(t, mode, seed, false), play(t, mode, seed, true), "%v, seed %d", mode, seed)
		}
	}
}

func TestSmallMessagesBeyondWhatTheQueuesShareArriveAllTheSame(t *testing.T) {
	l := newLink(t, wire.ReliableOrdered, func(c *Config) { c.Receive.Window, c.Receive.WindowMessages = 1<<20, 2000 })
	r := rand.New(rand.NewPCG(1, 0))
	var want []string
	for range 1000 { // 100 KB
		want = append(want, letters(r, 100))
		require.NoError(t, l.from.Push(0, 0, &Outgoing{Data: []byte(want[len(want)-1])}))
	}
	for !l.from.Empty() {
		l.deliver(l.next())
	}
	assert.Equal(t, want, poll(&l.to))
}

func TestASeriesBeyondTheLimitsIsLeftToBeJudgedFrameByFrame(t *testing.T) {
	for name, change := range map[string]func(*wire.Limits){
		"messages": func(l *wire.Limits) { l.WindowMessages = 2 },
		"bytes":    func(l *wire.Limits) { l.Window = 13 },
		"size":     func(l *wire.Limits) { l.MaxMessage = 9 },
	} {
		for _, mode := range []wire.Mode{wire.ReliableOrdered, wire.Unreliable} {
			from := newLink(t, mode, nil)
			from.push("aa", strings.Repeat("b", 10), "cc")
			to := newLink(t, mode, func(c *Config) { change(&c.Receive) })
			assert.False(t, to.to.ReceiveSeries(0, 1, new(wire.Series), from.next().Bytes()), "%v, %s", mode, name)
			assert.Empty(t, poll(&to.to))
		}
	}
}
