package load

import (
	"runtime/metrics"
	"time"
)

// usage is what the server's process had consumed at one moment.
type usage struct {
	uptime time.Duration
	cpu    time.Duration
	memory int64 // bytes that Go's runtime holds from the system
}

func readUsage(began time.Time) usage {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(memory)
	return usage{time.Since(began), processCPU(), int64(memory[0].Value.Uint64() - memory[1].Value.Uint64())}
}

// coresSince returns the mean number of cores in use between two moments.
func (u usage) coresSince(earlier usage) float64 {
	return share(u.cpu-earlier.cpu, u.uptime-earlier.uptime)
}

// share divides, and makes zero of a share of nothing.
func share[T ~int64](part, whole T) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
