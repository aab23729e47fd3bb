package buffer

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCapacityIsTheNextPowerOfTwoUpTo256KiB(t *testing.T) {
	for _, c := range []struct{ size, capacity int }{
		{0, 64}, {1, 64}, {64, 64}, {65, 128}, {128, 128}, {129, 256}, {1200, 2048},
		{262_143, 262_144}, {262_144, 262_144}, {262_145, 262_145}, {262_146, 262_146},
	} {
		// The second may be the first again, or one from an earlier row.
		for range 2 {
			b := Get(c.size)
			assert.Len(t, b, c.size)
			assert.Equal(t, c.capacity, cap(b), "size %d", c.size)
			Put(b)
		}
	}
}

func TestCopiesShareNoMemory(t *testing.T) {
	Put(nil)
	Put(Get(5))
	data := []byte("first")
	a := Copy(data)
	copy(data, "other")
	b := Copy(data)
	assert.Equal(t, "first", string(a))
	assert.Equal(t, "other", string(b))
}
