package cases

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
)

const downloadLimit = 30 * time.Second

// mapDownload plays rounds that each last until one room has the map.
func mapDownload(t trial) (results.Table, error) {
	table := results.Table{
		Title: fmt.Sprintf("%d clients sending at 60 Hz, while one room downloads a 2 MB map", t.clients),
		Columns: []results.Column{
			column("inputs_delivered", "Inputs delivered, %", 3), column("delivered", "All messages, %", 3),
			column("flush_p50", "Flush p50, ms", 2), column("flush_p99", "p99", 2), column("flush_max", "max", 2),
			column("seconds", "Download, s", 2), column("core", "Core, %", 0), column("messages", "Messages/s", 0),
			column("rss_mb", "RSS less code, MB", 1),
		},
	}
	spec := roomSpec("gamewire", t.clients, 20)
	spec.InputHz, spec.TimeFlush = 60, true
	var f field
	defer f.kill()
	if err := f.enter(t, "gamewire", spec); err != nil {
		return table, err
	}
	err := f.interleave(t.rounds, func(p *pair) error { return p.play(p.shareMap) })

	p := f[0]
	for key, percent := range map[string]float64{"flush_p50": 50, "flush_p99": 99, "flush_max": 100} {
		p.rounds.Add(key, results.Percentile(milliseconds(p.flushes...), percent))
	}
	table.Rows = []results.Row{p.row()}
	table.Check("gamewire", "inputs_delivered", "Inputs delivered, %", results.AtLeast, 99.9)
	table.Check("gamewire", "flush_p99", "Flush p99, ms", results.Reported, 0)
	return table, err
}

func (p *pair) shareMap() error {
	want := p.played.Maps + int64(min(p.spec.Clients, worker.RoomSize))
	began := time.Now()
	p.server.Do(worker.Share)
	for p.clients.Do(worker.Look).Maps < want && p.err() == nil {
		if time.Since(began) > downloadLimit {
			return fmt.Errorf("the map has not arrived after %v", downloadLimit)
		}
		time.Sleep(50 * time.Millisecond)
	}
	p.rounds.Add("seconds", time.Since(began).Seconds())
	return nil
}
