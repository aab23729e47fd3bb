package timer

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

func TestTheEarliestTimerIsAlwaysFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all, want := make([]Timer[int], 200), map[*Timer[int]]mono.Time{}
	var h heap[int]
	for range 20_000 {
		one := &all[random.IntN(len(all))]
		if len(h) > 0 && random.IntN(3) == 0 {
			one = h[0].timer
		}
		if random.IntN(4) == 0 {
			h.remove(one)
			delete(want, one)
		} else {
			want[one] = mono.Time(random.IntN(1000))
			h.put(one, want[one])
		}
		require.Len(t, h, len(want))
		if len(h) > 0 {
			require.Equal(t, slices.Min(slices.Collect(maps.Values(want))), want[h[0].timer])
		}
	}
}
