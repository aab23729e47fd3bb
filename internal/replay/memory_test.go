package replay

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARunTooLargeForMemoryIsRefusedBeforeItStarts(t *testing.T) {
	for _, c := range []struct {
		ticks, entities, clients int
		link                     string
	}{
		{3, 8000, 500, ""},
		{1, 50_000, 100, ""},
		{100, 500, 1000, "rtt=4s"},
	} {
		opts := over(t, c.link)
		opts.Clients = c.clients
		opts.Progress = func() { t.Fatal("a tick was played") }
		_, err := Run(t.Context(), mustScene(t, crowd(c.entities, c.ticks), Precision{}), opts)
		assert.ErrorContains(t, err, "memory limit of 2 GiB; use fewer --clients", "%+v", c)
	}
}

func TestGrowthPastTheLimitIsNoticed(t *testing.T) {
	runtime.GC()
	watch := memoryWatch{start: liveBytes(), limit: 16 << 20}
	require.NoError(t, watch.check())
	held := make([]byte, 32<<20)
	runtime.GC()
	assert.ErrorContains(t, watch.check(), "outgrown the memory limit")
	runtime.KeepAlive(held)
}

func TestTheMostClientsAllGetIn(t *testing.T) {
	opts := over(t, "")
	opts.Clients = maxClients
	assert.Equal(t, 3, run(t, mustScene(t, crowd(10, 3), Precision{}), opts).TicksDecoded)
}
