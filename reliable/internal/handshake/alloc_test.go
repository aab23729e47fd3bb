//go:build !race

// Under the race detector, a sync.Pool drops items on purpose.

package handshake

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func TestGateDoesNotAllocate(t *testing.T) {
	g := NewGate(pairOf(t, 1), Key{1})
	init := knock(g, 0)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		g.Reply(0, here, &wire.Hello{})
		g.Admits(0, here, init)
		g.Reset(7)
	}))
}
