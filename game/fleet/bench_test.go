package fleet_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/reliable"
)

// BenchmarkReserve measures how many players one allocator seats in a second, in
// a directory of a million seats: 625 servers of 50 rooms of 32, all renewing their
// leases. Each player comes alone, and its server tells the directory of its arrival.
//
//	go test ./game/fleet -run '^$' -bench Reserve -benchtime 5000x
func BenchmarkReserve(b *testing.B) {
	b.Run("embedded", func(b *testing.B) { benchmarkReserve(b, fleet.Config{}) })
	b.Run("cluster", func(b *testing.B) { benchmarkReserve(b, fleet.Config{URL: startCluster(b).url}) })
}

func benchmarkReserve(b *testing.B, cfg fleet.Config) {
	f, key := open(b, cfg), reliable.GenerateKey().Public()
	games := map[string]*fleet.Server{}
	flush := func() {
		for _, s := range games {
			require.NoError(b, s.Flush(b.Context()))
		}
	}
	for range 625 {
		s, err := f.Announce(b.Context(), fleet.ServerConfig{Address: "127.0.0.1:4000", Key: key})
		require.NoError(b, err)
		for range 50 {
			must(s.Offer(fleet.RoomConfig{Kind: "battle", Capacity: 32}))
		}
		if games[s.ID()] = s; len(games)%25 == 0 {
			flush()
		}
	}
	a := newAllocator(b, f, 0)

	var users atomic.Int64
	for _, callers := range []int{1, 256} {
		b.Run(fmt.Sprint("callers=", callers), func(b *testing.B) {
			waits := make([]time.Duration, b.N)
			var all sync.WaitGroup
			for caller := range callers {
				all.Go(func() {
					for i := caller; i < b.N; i += callers {
						began := time.Now()
						seats, err := a.Reserve(b.Context(), battle(fmt.Sprintf("%016x", users.Add(1))))
						if !assert.NoError(b, err) {
							return
						}
						waits[i] = time.Since(began)
						games[seats[0].Server].Arrive(seats[0])
					}
				})
			}
			all.Wait()
			flush()
			slices.Sort(waits)
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "seats/s")
			b.ReportMetric(waits[b.N/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(waits[b.N*99/100].Seconds()*1000, "p99-ms")
		})
	}
}
