package driver

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
)

// A backlog is a carrier that has so many empty batches waiting.
type backlog int

func (b *backlog) Tap() carrier.Tap { return b }
func (*backlog) Backlogged() bool   { return false }
func (*backlog) Release()           {}

func (b *backlog) Take() (datagrams []carrier.Datagram, more bool) {
	*b--
	return nil, *b > 0
}

// gameTurns returns how often a busy game gets the only core while a member reads some batches.
func gameTurns(index, batches int) int {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	e := New(Config{})
	b := newBackground(e)
	e.setLoop(b)
	c := &crew{b: b, source: new(backlog(batches)), members: make([]member, 2)}
	ws := e.borrowWorkspace()
	defer ws.release()

	var game sync.WaitGroup
	var over atomic.Bool
	turns := 0
	game.Go(func() {
		for ; !over.Load(); runtime.Gosched() {
			turns++
		}
	})
	c.work(ws, &c.members[index])
	over.Store(true)
	game.Wait()
	return turns
}

func TestOnlyHelpersGiveWayToTheGame(t *testing.T) {
	const batches = 1000
	assert.Less(t, gameTurns(0, batches), batches/2, "the carrier's own reader")
	assert.Greater(t, gameTurns(1, batches), batches/2, "a helper")
}
