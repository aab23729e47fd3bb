package cases

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestUndeliveredMessagesCannotImproveAPercentile(t *testing.T) {
	arrived := slices.Repeat([]time.Duration{5 * time.Millisecond}, 99)
	assert.Equal(t, 5.0, percentileOfSent(arrived, 100, 99))
	assert.Equal(t, math.Inf(1), percentileOfSent(arrived, 110, 99))
}
