package handshake

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable/internal/mtu"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func TestThePathIsNotBlamedForAnInitNoLargerThanTheHellosThatPassed(t *testing.T) {
	failure := func(initSize int) error {
		var f initFit
		for range minMisfits {
			f.unanswered(initSize)
			for range initTries + 1 {
				f.helloSize()
			}
			f.replied()
		}
		return f.failure()
	}
	assert.NoError(t, failure(wire.HelloSize))
	assert.ErrorIs(t, failure(wire.HelloSize+1), mtu.ErrTooSmall)
}
