package timer

import (
	"testing"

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
	q.Init(func(at mono.Time) { wake = at })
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
