package timer

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

func TestATimerFiresOnceAtItsLatestDeadline(t *testing.T) {
	var (
		q                         Queue[string]
		receded, advanced, lifted Timer[string]
		wake                      mono.Time
		fired                     []string
	)
	run := func(now mono.Time) []string {
		fired = nil
		q.Run(now, func(owner string) { fired = append(fired, owner) })
		return fired
	}
	q.Init(1, func(at mono.Time) { wake = at })
	receded.Init("receded")
	advanced.Init("advanced")
	lifted.Init("lifted")
	q.Set(&receded, 10)
	q.Set(&receded, 30)
	q.Set(&advanced, 40)
	q.Set(&advanced, 20)
	q.Set(&lifted, 15)
	q.Set(&lifted, mono.Never)

	assert.False(t, q.Due(9))
	assert.Empty(t, run(19))
	assert.EqualValues(t, 20, wake)
	assert.Equal(t, []string{"advanced", "receded"}, run(30))
	assert.Empty(t, run(100))
	assert.Equal(t, mono.Never, wake)
	assert.Zero(t, q.Len())
}

func TestRecededTimersCostFewWakeUps(t *testing.T) {
	var q Queue[int]
	var wake mono.Time
	q.Init(1, func(at mono.Time) { wake = at })
	timers := make([]Timer[int], 1000)
	for i := range timers {
		timers[i].Init(i)
		q.Set(&timers[i], mono.Time(1+i))
		q.Set(&timers[i], 5000)
	}
	runs := 0
	for ; wake < 5000; runs++ {
		q.Run(wake, func(int) { t.Error("a timer fired early") })
	}
	assert.LessOrEqual(t, runs, len(timers)/maxEarlyMoves+1)
}

func TestTidyingPutsOffTheWakeUpAndFiresNothing(t *testing.T) {
	var q Queue[int]
	var receded, due Timer[int]
	var wake mono.Time
	q.Init(2, func(at mono.Time) { wake = at })
	receded.Init(1)
	due.Init(2)
	q.Set(&receded, 10)
	q.Set(&receded, 30)
	q.Set(&due, 15)
	q.Tidy(20)
	assert.EqualValues(t, 15, wake)
	assert.Equal(t, 2, q.Len())
}

// Only the queue's own requests move the clock here, so a lost one leaves a timer unfired.
func TestNoWakeUpIsLostBetweenGoroutines(t *testing.T) {
	const owners, rounds = 8, 2000
	var (
		q        Queue[chan struct{}]
		wake     atomic.Int64
		finished atomic.Bool
		setters  sync.WaitGroup
		runners  sync.WaitGroup
	)
	wake.Store(int64(mono.Never))
	q.Init(3, func(at mono.Time) { wake.Store(int64(at)) })
	for range 2 {
		runners.Go(func() {
			for ; !finished.Load(); runtime.Gosched() {
				if at := mono.Time(wake.Load()); at != mono.Never {
					q.Run(at, func(fired chan struct{}) { fired <- struct{}{} })
				}
			}
		})
	}
	for range owners {
		setters.Go(func() {
			var timer Timer[chan struct{}]
			fired := make(chan struct{})
			timer.Init(fired)
			for i := range rounds {
				q.Set(&timer, mono.Time(i))
				select {
				case <-fired:
				case <-time.After(time.Minute):
					t.Error("a timer never fired")
					return
				}
			}
		})
	}
	setters.Wait()
	finished.Store(true)
	runners.Wait()
	assert.Zero(t, q.Len())
}
