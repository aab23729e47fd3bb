package cases

import (
	"slices"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
)

// streams interleaves rounds on one connection. It gives record the client's
// sample, and the CPU that the server used.
func (f *field) streams(t trial, bulk bool, record func(results.Rounds, worker.Sample, time.Duration)) error {
	for _, name := range t.contenders {
		if err := f.enter(t, name, worker.Spec{Role: worker.StreamServer, Contender: name, Bulk: bulk}); err != nil {
			return err
		}
	}
	return f.interleave(t.rounds, func(p *pair) error {
		before := p.server.Do(worker.Start)
		client := p.clients.Do(worker.Start)
		time.Sleep(ackTime)
		if cpu := p.server.Do(worker.Look).CPU - before.CPU; p.err() == nil {
			record(p.rounds, client, cpu)
		}
		return nil
	})
}

func loopbackBulk(t trial) (results.Table, error) {
	table := results.Table{
		Title: "One bulk stream on loopback",
		Chart: &results.Chart{Keys: []string{"mb_s"}, Axis: "MB/s (more is better)"},
		Columns: []results.Column{
			column("mb_s", "MB/s", 0), column("vs_quic", "/ quic-go", 2), column("cpu_ms", "Sender's CPU, ms a MB", 2),
		},
	}
	var f field
	defer f.kill()
	err := f.streams(t, true, func(r results.Rounds, client worker.Sample, cpu time.Duration) {
		r.Add("mb_s", float64(client.Received)/1e6/slices.Max(client.Timings).Seconds())
		r.Add("cpu_ms", per(cpu, client.Received))
	})
	for _, p := range f {
		p.rounds.Compare("vs_quic", p.rounds["mb_s"], f.figures("quic-go", "mb_s"), results.Ratio)
		table.Rows = append(table.Rows, p.rounds.Row(p.name))
	}
	table.Check("gamewire-bulk", "vs_quic", "Throughput / quic-go's", results.AtLeast, 1)
	return table, err
}

func echo(t trial) (results.Table, error) {
	table := results.Table{
		Title: "Echo round trip on loopback, with one client",
		Columns: []results.Column{
			column("p50", "Median, ms", 3), column("p99", "p99, ms", 3), column("over_udp", "Median above UDP's, ms", 3),
		},
	}
	var f field
	defer f.kill()
	err := f.streams(t, false, func(r results.Rounds, client worker.Sample, _ time.Duration) {
		r.Add("p50", results.Median(milliseconds(client.Timings...)))
		r.Add("p99", results.Percentile(milliseconds(client.Timings...), 99))
	})
	for _, p := range f {
		p.rounds.Compare("over_udp", p.rounds["p50"], f.figures("udp", "p50"), func(a, b float64) float64 { return a - b })
		table.Rows = append(table.Rows, p.rounds.Row(p.name))
	}
	table.Check("gamewire", "over_udp", "Round trip above plain UDP's, ms", results.AtMost, 0.3)
	return table, err
}
