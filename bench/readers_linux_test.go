package bench_test

import (
	"context"
	"log/slog"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

// A tripwire is a log handler that stops the goroutine which logs. A server's
// reader logs each connection that a client aborts, so that can stall it, and
// can show how far it has got.
type tripwire struct {
	slog.Handler
	tripped chan struct{}
	resume  chan struct{}
}

func (*tripwire) Enabled(context.Context, slog.Level) bool { return true }

func (w *tripwire) Handle(context.Context, slog.Record) error {
	select {
	case w.tripped <- struct{}{}:
		<-w.resume
	case <-w.resume: // closed, once the benchmark is over
	}
	return nil
}

// BenchmarkReaders times a server that finds its socket full of a crowd's inputs,
// with one core and with two, in turns. "two/one" is the median ratio of the rates.
// "ns/conn-tick" is what the game then spends on a connection, to poll it and send it a message.
func BenchmarkReaders(b *testing.B) {
	const clients = 8000
	if runtime.NumCPU() < 2 {
		b.Skip("it needs two cores")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	wire := &tripwire{slog.DiscardHandler, make(chan struct{}), make(chan struct{})}
	server, err := reliable.Listen("127.0.0.1:0", reliable.Config{MaxConns: 2 * clients, Logger: slog.New(wire)})
	require.NoError(b, err)
	defer server.Close()
	defer close(wire.resume)
	c := newCrowd(b, server)
	c.join(clients)
	input := make([]byte, inputSize)

	var one, two, ratios, ticks []float64
	drain := func(cores int) (perDatagram float64) {
		c.join(2)
		markers := c.clients[len(c.clients)-2:]
		markers[0].conn.Abort(0, "")
		<-wire.tripped
		runtime.GOMAXPROCS(cores)
		first := c.sent
		for _, client := range c.clients[:clients] {
			client.play(input)
		}
		markers[1].conn.Abort(0, "")

		began := time.Now()
		wire.resume <- struct{}{}
		select {
		case <-wire.tripped:
		case <-time.After(time.Second):
			b.Skip("the server's socket overflowed: raise net.core.rmem_max to 4 MiB")
		}
		wire.resume <- struct{}{}
		for server.Stats().PacketsReceived < uint64(c.sent) && time.Since(began) < time.Second {
			runtime.Gosched() // another reader has the last of it
		}
		elapsed := time.Since(began)

		runtime.GOMAXPROCS(2)
		began = time.Now()
		messages := 0
		for ev := range server.Poll() {
			if ev.Kind == reliable.Message {
				messages++
			}
		}
		require.Equal(b, clients, messages)
		require.NoError(b, server.DefaultGroup().Broadcast(unreliable, input)) // it carries the acks
		server.Flush()
		ticks = append(ticks, float64(time.Since(began))/clients)
		for range clients / sweepSize {
			c.pump()
		}
		return float64(elapsed) / float64(c.sent-first)
	}

	for b.Loop() {
		one = append(one, drain(1))
		two = append(two, drain(2))
		ratios = append(ratios, one[len(one)-1]/two[len(two)-1])
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianOf(one), "ns/datagram-one")
	b.ReportMetric(medianOf(two), "ns/datagram-two")
	b.ReportMetric(medianOf(ratios), "two/one")
	b.ReportMetric(medianOf(ticks), "ns/conn-tick")
}

func medianOf(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
