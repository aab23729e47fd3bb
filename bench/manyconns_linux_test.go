package bench_test

import (
	"flag"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/reliable"
)

var manyConns = flag.Int("conns", 0, "run BenchmarkManyConns with this `number` of connections")

// The room workload of bench/peers.
const (
	roomSize  = 32
	inputSize = 32
	stateSize = 200
)

// BenchmarkManyConns holds many connections on one endpoint, with MaxConns
// raised and nothing else. Each sends a message and is sent one every two seconds.
// It reports the server's CPU a message, and its ratio to that of 1,600
// connections: at the same rate each, and at 20 Hz, which is nearly the same load.
// With -conns 100000 it takes over a minute and 2 GB, most of both for the clients.
func BenchmarkManyConns(b *testing.B) {
	const few, slow, fast = 1600, 2 * time.Second, time.Second / 20
	if *manyConns == 0 {
		b.Skip("it is slow, so it runs only with -conns")
	}
	if runtime.NumCPU() < 2 {
		b.Skip("the clients need a core of their own")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for b.Loop() {
		small := newRooms(b, few)
		fewSlow := small.play(slow)
		fewFast := small.play(fast)
		require.NoError(b, small.server.Close())
		began := time.Now()
		large := newRooms(b, *manyConns)
		b.Logf("%d clients joined in %v", *manyConns, time.Since(began).Round(time.Second))
		many := large.play(slow)
		stats := large.server.Stats()
		require.Equal(b, *manyConns, stats.Conns, "%+v", many)
		require.Zero(b, stats.SlowedMemory)
		require.NoError(b, large.server.Close())

		b.ReportMetric(0, "ns/op")
		b.ReportMetric(many.cpu, "cpu-ns/message")
		b.ReportMetric(many.cpu/fewSlow.cpu, "many/few")
		b.ReportMetric(many.cpu/fewFast.cpu, "many/few-at-20Hz")
		b.ReportMetric(many.datagrams, "datagrams/message")
		b.ReportMetric(100*many.carried, "%-of-load")
		b.ReportMetric(float64(stats.Memory)/(1<<20), "MiB-of-MaxMemory")
	}
}

// rooms are a server that has a crowd in groups of roomSize.
type rooms struct {
	*crowd
	groups   []*reliable.Group
	messages atomic.Int64 // that the server has sent or received
}

func newRooms(b *testing.B, clients int) *rooms {
	server, err := reliable.Listen("127.0.0.1:0", reliable.Config{MaxConns: clients})
	require.NoError(b, err)
	b.Cleanup(func() { _ = server.Close() })
	r := &rooms{crowd: newCrowd(b, server)}
	for conns := range slices.Chunk(r.join(clients), roomSize) {
		group := server.NewGroup()
		for _, conn := range conns {
			require.NoError(b, conn.MoveTo(group))
		}
		r.groups = append(r.groups, group)
	}
	return r
}

// A cost is what the server spent on each message, and the share of the workload that it carried.
type cost struct{ cpu, datagrams, carried float64 }

// play runs the workload. The caller's thread plays all the clients, so the rest
// of the process's CPU is the server's.
func (r *rooms) play(period time.Duration) cost {
	const measured = 4 * time.Second
	// Keep-alives double the packets of a connection's first messages. That is more
	// than the clients' core can do for all at once, so rooms begin in waves, one a period.
	const waveSize = 10_000
	waves := 1 + len(r.clients)/waveSize
	stop := make(chan struct{})
	var ticking sync.WaitGroup
	defer ticking.Wait()
	defer close(stop)
	began := time.Now()
	for i, group := range r.groups {
		first := began.Add(period * time.Duration(i) / time.Duration(len(r.groups)))
		first = first.Add(period * time.Duration(i%waves))
		ticking.Go(func() { r.tick(group, first, period, stop) })
	}

	input := make([]byte, inputSize)
	turns := 0
	playUntil := func(end time.Duration) {
		for now := time.Since(began); now < end; now = time.Since(began) {
			due := int(float64(now) / float64(period) * float64(len(r.clients)))
			for last := min(due, turns+roomSize); turns < last; turns++ {
				if i := turns % len(r.clients); i/roomSize%waves <= turns/len(r.clients) {
					r.clients[i].play(input)
				}
			}
			r.pump()
		}
	}
	warmUp := max(time.Duration(waves+2)*period, time.Second)
	playUntil(warmUp)
	cpu := otherThreadsCPU()
	messages := r.messages.Load()
	datagrams := r.sent + r.received
	playUntil(warmUp + measured)
	n := float64(r.messages.Load() - messages)
	return cost{
		cpu:       float64(otherThreadsCPU()-cpu) / n,
		datagrams: float64(r.sent+r.received-datagrams) / n,
		carried:   n / (2 * float64(len(r.clients)) * float64(measured) / float64(period)),
	}
}

func (r *rooms) tick(group *reliable.Group, next time.Time, period time.Duration, stop <-chan struct{}) {
	state := make([]byte, stateSize)
	timer := time.NewTimer(time.Until(next))
	for {
		select {
		case <-stop:
			return
		case <-timer.C:
		}
		messages := group.Len()
		for ev := range group.Poll() {
			if ev.Kind == reliable.Message {
				messages++
			}
		}
		if err := group.Broadcast(unreliable, state); err != nil {
			r.b.Error(err)
			return
		}
		group.Flush()
		r.messages.Add(int64(messages))
		next = next.Add(period)
		timer.Reset(time.Until(next))
	}
}

func otherThreadsCPU() time.Duration {
	var process, thread unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &process) // fails only for an unknown clock
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &thread)
	return time.Duration(process.Nano() - thread.Nano())
}
