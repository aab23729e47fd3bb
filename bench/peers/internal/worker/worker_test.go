package worker

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScheduleSpreadsOrBunchesEachPeriod(t *testing.T) {
	for burst, want := range map[int][]time.Duration{1: {0, 10, 20, 30, 40, 50}, 2: {0, 0, 20, 20, 40, 40}} {
		for n := range want {
			client, due := schedule{clients: 4, burst: burst, period: 40}.turn(n)
			assert.Equal(t, n%4, client)
			assert.Equal(t, want[n], due)
		}
	}
}

func TestDownloadStopsWhereItsUploadDid(t *testing.T) {
	var wire bytes.Buffer
	for range 2 {
		require.NoError(t, Upload(&wire, func(n int64) bool { return n >= 3*chunkSize }))
	}
	n, err := Download(&wire)
	require.NoError(t, err)
	assert.EqualValues(t, 3*chunkSize, n)
	assert.Equal(t, 3*chunkSize, wire.Len())
}
