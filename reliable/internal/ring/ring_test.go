package ring

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestQueueMatchesASlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var q Queue[int]
		var model []int
		for i, push := range rapid.SliceOfN(rapid.IntRange(0, 2), 0, 600).Draw(t, "steps") {
			if push > 0 || len(model) == 0 {
				q.Push(i)
				model = append(model, i)
			} else {
				require.Equal(t, model[0], q.Pop())
				model = model[1:]
			}
			if i%37 == 0 {
				q.Trim()
				require.LessOrEqual(t, len(q.items), 4*len(model))
			}
			require.Equal(t, len(model), q.Len())
		}
		for i, want := range model {
			require.Equal(t, want, *q.At(i))
		}
	})
}

func TestChangesOfManyItemsMatchASliceAndLeaveTheRestZero(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var q Queue[int]
		var model []int
		for i, n := range rapid.SliceOfN(rapid.IntRange(0, 20), 0, 100).Draw(t, "steps") {
			switch {
			case n >= len(model):
				q.Extend(n)
				model = append(model, make([]int, n-len(model))...)
				q.Push(i + 1)
				model = append(model, i+1)
			case i%2 == 0:
				q.DropN(n + 1)
				model = model[n+1:]
			default:
				q.Delete(n)
				model = slices.Delete(model, n, n+1)
			}
			require.Equal(t, len(model), q.Len())
			for i, want := range model {
				require.Equal(t, want, *q.At(i))
			}
		}
	})
}

func TestPopLetsGoOfTheItem(t *testing.T) {
	var q Queue[*int]
	q.Push(new(1))
	q.Pop()
	assert.Equal(t, []*int{nil}, q.items)
}

func burst(q *Queue[int], n int) {
	for i := range n {
		q.Push(i)
	}
	for range n {
		q.Pop()
	}
}

func TestMemoryIsGivenBackLongAfterABurst(t *testing.T) {
	var q Queue[int]
	burst(&q, 10_000)
	for range 100 {
		burst(&q, 2)
	}
	assert.Len(t, q.items, 2)
}

func TestRegularBurstsAllocateNothing(t *testing.T) {
	var q Queue[int]
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 20 {
			burst(&q, 1000)
			for range 30 {
				burst(&q, 1)
			}
		}
	}))
}
