package route

import (
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnIDMapAgreesWithGosOwnAndShrinksWhenEmptied(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var m idMap[int]
	want := map[uint32]*int{}
	for i := range 50_000 {
		// Few ids, on both sides of zero, so that they collide, wrap and come back.
		id := math.MaxUint32 - 300 + random.Uint32N(600)<<random.UintN(8)
		require.Equal(t, want[id], m.get(id))
		if c := want[id]; c != nil && random.IntN(4) > 0 {
			m.remove(id, c)
			delete(want, id)
		} else {
			want[id] = new(i)
			m.put(id, want[id])
		}
		require.Len(t, want, m.len)
	}
	for id, c := range want {
		m.remove(id, c)
	}
	assert.Len(t, m.table(), minSlots)
}

func TestALookupFindsItsConnectionWhileOthersComeAndGo(t *testing.T) {
	const staying, absent = 7, 8
	var (
		m       idMap[uint32]
		done    atomic.Bool
		readers sync.WaitGroup
	)
	own := new(uint32(staying))
	m.put(staying, own)
	for range 3 {
		readers.Go(func() {
			for !done.Load() {
				if m.get(staying) != own || m.get(absent) != nil {
					t.Error("a lookup went astray")
					return
				}
			}
		})
	}
	for range 50 {
		for id := uint32(100); id < 600; id++ {
			m.put(id, new(id))
		}
		for id := uint32(100); id < 600; id++ {
			m.remove(id, m.get(id))
		}
	}
	done.Store(true)
	readers.Wait()
}
