package cases

import (
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
)

const (
	// warmUp passes before a round is measured, or one tick if that is longer.
	warmUp = 150 * time.Millisecond

	// ackTime lets every contender's delayed acks arrive, so that no packet is
	// in flight during a pause, to be taken for a very long round trip.
	ackTime = 80 * time.Millisecond

	// settleLimit bounds the wait for a backlog, in units of ackTime.
	settleLimit = 15

	// A server is saturated above this percentage of its core,
	// and a generator when this percentage of its inputs is late.
	fullCore = 90
	tooLate  = 10
)

// play runs a round of the room workload, which lasts as long as during does.
func (p *pair) play(during func() error) error {
	p.both(worker.Start)
	time.Sleep(max(warmUp, time.Second/time.Duration(p.spec.StateHz)))
	server0, clients0 := p.both(worker.Look)
	err := during()
	server1, clients1 := p.both(worker.Look)
	stopped, _ := p.both(worker.Stop)
	p.served, p.played = p.settle()

	r, span, cpu := p.rounds, server1.At.Sub(server0.At), server1.CPU-server0.CPU
	messages := server1.Sent + server1.Received - server0.Sent - server0.Received
	inputs := clients1.Sent - clients0.Sent
	r.Add("cpu_us", per(cpu, messages)/1e3)
	r.Add("core", 100*per(cpu, span))
	r.Add("messages", float64(messages)/span.Seconds())
	r.Add("wakeups", float64(server1.Wakeups-server0.Wakeups)/span.Seconds())
	r.Add("allocations", per(server1.Allocations-server0.Allocations, messages))
	r.Add("goroutines", float64(server1.Goroutines))
	r.Add("rss_mb", float64(server1.RSS)/1e6)
	r.Add("rss_kb", per(server1.RSS-p.server.First.RSS, p.spec.Clients)/1e3)
	r.Add("datagrams_down", per(clients1.DatagramsIn-clients0.DatagramsIn, clients1.Received-clients0.Received))
	r.Add("datagrams_up", per(clients1.DatagramsOut-clients0.DatagramsOut, inputs))
	r.Add("late", 100*per(clients1.Late-clients0.Late, inputs))
	p.flushes = append(p.flushes, stopped.Timings...)
	return err
}

// playRound plays a round of the usual length.
func (p *pair) playRound() error {
	return p.play(func() error {
		time.Sleep(worker.Round)
		return nil
	})
}

// settle waits until nothing more arrives.
func (p *pair) settle() (server, clients worker.Sample) {
	for range settleLimit {
		before := server.Received + clients.Received
		time.Sleep(ackTime)
		server, clients = p.both(worker.Collect)
		if arrived := server.Received + clients.Received; arrived == before || arrived == server.Sent+clients.Sent {
			break
		}
	}
	return server, clients
}

// row sums up the rounds. Delivery counts them all, since a median would hide a bad one.
func (p *pair) row() results.Row {
	p.rounds.Add("inputs_delivered", 100*per(p.served.Received, p.played.Sent))
	p.rounds.Add("delivered", 100*per(p.served.Received+p.played.Received, p.served.Sent+p.played.Sent))
	row := p.rounds.Row(p.name)
	if p.served.Received == 0 || p.played.Received == 0 {
		return results.Row{Name: p.name, Notes: []string{"nothing was delivered"}}
	}
	if row.Values["core"] > fullCore {
		row.Notes = append(row.Notes, "server saturated")
	}
	if row.Values["late"] > tooLate {
		row.Notes = append(row.Notes, "clients saturated")
	}
	return row
}
