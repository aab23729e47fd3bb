package channel

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func TestSenderWaitsForCreditAndLostCreditIsSentAgain(t *testing.T) {
	for name, limits := range map[string]wire.Limits{
		"messages": {Mode: wire.ReliableOrdered, MaxMessage: 4, Window: 1000, WindowMessages: 2},
		"bytes":    {Mode: wire.ReliableOrdered, MaxMessage: 4, Window: 5, WindowMessages: 1000},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLink(t, limits.Mode, func(c *Config) { c.Receive = limits })
			l.push("aa", "bb", "cccc")
			l.deliver(l.next())
			assert.Empty(t, l.frames(l.next()))
			assert.False(t, l.to.CreditDue(), "the game has taken nothing")
			require.Equal(t, []string{"aa", "bb"}, poll(&l.to))

			lost := l.pack(&l.to, 0)
			assert.False(t, l.to.CreditDue())
			l.settle(&l.to, lost, recovery.Lost)
			again := l.pack(&l.to, 0)
			require.Equal(t, []wire.Frame{{Kind: wire.FrameCredit, Messages: 2, Bytes: 4}}, l.frames(again))
			l.arrive(&l.from, again)
			assert.Equal(t, []string{"cccc"}, l.contents(l.next()))
		})
	}
}

func TestLatestReturnsTheCreditOfMessagesThatItNeverSaw(t *testing.T) {
	l := newLink(t, wire.ReliableLatest, func(c *Config) { c.Receive.Window = 2000 })
	for range 3 {
		l.push("a")
		l.settle(&l.from, l.next(), recovery.Overdue)
	}
	l.push("b")
	l.deliver(l.next())
	poll(&l.to)
	l.arrive(&l.from, l.pack(&l.to, 0))
	l.push(strings.Repeat("c", 2000))
	assert.Len(t, l.frames(l.next()), 1, "the whole window is free")
}

func TestFramesBeyondTheLimitsAreViolations(t *testing.T) {
	part := func(id uint64, size int) wire.Frame {
		return wire.Frame{Kind: wire.FrameReliableFragment, ID: id, Size: size, Data: make([]byte, fragmentSize)}
	}
	for name, frames := range map[string][]wire.Frame{
		"id past the window":     {part(99, 600), part(100, 600)},
		"bytes past the window":  {part(0, 2000), part(1, 2000), part(2, 2000), part(3, 2000), part(4, 501)},
		"message too large":      {part(0, 2001)},
		"size that changes":      {part(0, 600), part(0, 601)},
		"credit for nothing":     {{Kind: wire.FrameCredit, Messages: 1}},
		"frame of another mode":  {{Kind: wire.FrameUnreliable}},
		"channel that is absent": {{Kind: wire.FrameReliable, Channel: 1}},
	} {
		l := newLink(t, wire.ReliableOrdered, nil)
		for i, f := range frames {
			if _, _, err := l.to.Receive(0, 1, &f); i < len(frames)-1 {
				assert.NoError(t, err, name)
			} else {
				assert.ErrorIs(t, err, ErrViolation, name)
			}
		}
	}
}

func TestUnreadReceiptsCountAgainstTheSendQueue(t *testing.T) {
	l := newLink(t, wire.ReliableOrdered, func(c *Config) { c.SendQueue = 3 * 64 })
	for _, m := range []string{"a", "b"} {
		l.push(m)
		l.deliver(l.next())
	}
	require.ErrorIs(t, l.from.Push(0, 0, &Outgoing{Data: []byte("c")}), ErrQueueFull)
	poll(&l.from)
	assert.NoError(t, l.from.Push(0, 0, &Outgoing{Data: make([]byte, 2000)}), "an empty queue takes any message")
}
