package carrier

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABufferGrowsAsFarAsASystemThatRefusesWillAllow(t *testing.T) {
	for _, c := range []struct{ have, limit, want int }{
		{have: 64 << 10, limit: 8 << 20, want: 4 << 20},
		{have: 42_080, limit: 1_864_135, want: 1 << 20},
		{have: 786_896, limit: 900_000, want: 786_896},
		{have: 6 << 20, limit: 8 << 20, want: 6 << 20},
		{have: 0, limit: 0, want: 0},
	} {
		size := c.have
		requestBuffer(c.have, 4<<20, func(n int) error {
			if n > c.limit {
				return errors.New("no buffer space available")
			}
			size = n
			return nil
		})
		assert.Equal(t, c.want, size, "%+v", c)
	}
}
