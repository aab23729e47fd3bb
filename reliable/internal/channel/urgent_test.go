package channel

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func newUrgentLink(t *testing.T, mode wire.Mode, copies int) *link {
	l := newLink(t, mode, func(c *Config) { c.Urgent = true })
	l.loss.Rate = map[int]float64{1: 0, 3: 0.05}[copies]
	return l
}

func TestCopiesGrowWithLossFromOneToFive(t *testing.T) {
	for loss, want := range map[float64]int{0: 1, 0.01: 2, 0.05: 3, 0.1: 4, 0.2: 5, 1: 5} {
		assert.Equal(t, want, Loss{loss, loss}.copies(), "loss %v", loss)
	}
}

func TestCopiesOutlastBurstsWithinABudgetOfBytes(t *testing.T) {
	// 0.01 × 0.5⁹ is the first below 1/40,000.
	assert.Equal(t, 10, Loss{0.01, 0.5}.copies())
	assert.Equal(t, 1, Loss{0, 0.9}.copies(), "a link that has healed")
	for size, want := range map[int]string{24: "xxxxxxxxxxxxxxxx....", 100: "x.x.x.x.x.x.........", 256: "x.x.x.x.x..........."} {
		l := newUrgentLink(t, wire.ReliableOrdered, 1)
		l.loss = Loss{0.2, 0.9}
		l.push(strings.Repeat("a", size))
		got := ""
		for range want {
			got += ".x"[len(l.frames(l.pack(&l.from, 16*ms))):][:1]
		}
		assert.Equal(t, want, got, "%d bytes", size)
	}
}

func TestUrgentMessageIsCopiedIntoLaterPackets(t *testing.T) {
	l := newUrgentLink(t, wire.ReliableOrdered, 3)
	l.push("a")
	first := l.next()
	assert.Equal(t, mono.Time(25*ms), l.from.RepeatAt())
	assert.Empty(t, l.contents(l.pack(&l.from, 3*ms)), "the same burst")
	second, third := l.pack(&l.from, ms), l.pack(&l.from, 16*ms)
	assert.Equal(t, []string{"a", "a"}, append(l.contents(second), l.contents(third)...))
	assert.Equal(t, mono.Never, l.from.RepeatAt())

	l.settle(&l.from, first, recovery.Lost)
	l.settle(&l.from, second, recovery.Lost)
	assert.Empty(t, l.contents(l.next()), "a copy may yet arrive")
	l.settle(&l.from, third, recovery.Lost)
	assert.Equal(t, []string{"a"}, l.contents(l.next()))
}

func TestUrgentMakesNoNeedlessCopies(t *testing.T) {
	for _, c := range []struct {
		why          string
		size, copies int
		acked        bool
		want         int
	}{
		{"the largest that is repeated", 256, 3, false, 1},
		{"too large", 257, 3, false, 0},
		{"a clean link", 1, 1, false, 0},
		{"acknowledged", 1, 3, true, 0},
	} {
		l := newUrgentLink(t, wire.ReliableOrdered, c.copies)
		l.push(strings.Repeat("a", c.size))
		if p := l.next(); c.acked {
			l.deliver(p)
		}
		assert.Len(t, l.frames(l.pack(&l.from, 16*ms)), c.want, c.why)
	}
}

func TestUrgentLatestCopiesOnlyTheNewestMessage(t *testing.T) {
	l := newUrgentLink(t, wire.ReliableLatest, 3)
	l.push("a")
	l.next()
	l.push("b")
	assert.Equal(t, []string{"b"}, l.contents(l.pack(&l.from, 16*ms)))
	assert.Equal(t, []string{"b"}, l.contents(l.pack(&l.from, 16*ms)))
}
