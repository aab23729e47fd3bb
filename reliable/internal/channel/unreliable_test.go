package channel

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func TestStaleAndSurplusMessagesAreLost(t *testing.T) {
	l := newLink(t, wire.UnreliableSequenced, func(c *Config) { c.Receive.WindowMessages = 2 })
	var packets []*Packet
	for _, m := range []string{"a", "b", "c", "d"} {
		l.push(m)
		packets = append(packets, l.next())
	}
	l.deliver(packets[1], packets[0], packets[2], packets[3])
	assert.Equal(t, []string{"b", "c"}, poll(&l.to))
	assert.Equal(t, []string{"+b", "-a", "+c", "-d"}, poll(&l.from))
}

func TestEvictedMessageIsLostThoughAllItsFragmentsArrive(t *testing.T) {
	l := newLink(t, wire.Unreliable, func(c *Config) { c.Receive.Window = 2000 })
	var heads, tails []*Packet
	for _, m := range []string{"a", "b", "c"} {
		l.push(strings.Repeat(m, 2*fragmentSize))
		heads, tails = append(heads, l.next()), append(tails, l.next())
	}
	l.deliver(append(heads, tails[1], tails[2], tails[0])...)
	assert.Equal(t, []string{strings.Repeat("b", 1000), strings.Repeat("c", 1000)}, poll(&l.to))
	assert.Equal(t, []string{"+b", "+c", "-a"}, poll(&l.from))
}

func TestMessageThatOutlivesItsLifetimeNeverLeaves(t *testing.T) {
	l := newLink(t, wire.Unreliable, nil)
	l.push("a")
	l.now = l.now.Add(ms)
	l.push("b")
	assert.Equal(t, []string{"b"}, l.contents(l.pack(&l.from, time.Second)))
	assert.Equal(t, []string{"-a"}, poll(&l.from))
}
