package cases

import (
	"errors"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
)

// keepAliveTime is longer than the default gap between keep-alives.
const keepAliveTime = 5 * time.Second

// idle watches servers whose rooms do not tick. Keep-alives come in waves, so
// it takes the mean of one long round.
func idle(t trial) (results.Table, error) {
	table := results.Table{
		Title:   fmt.Sprintf("An idle server with %d connections, and an empty one", t.clients),
		Columns: []results.Column{column("core", "Core, %", 2), column("wakeups", "Wake-ups/s", 1), column("rss_mb", "RSS less code, MB", 1)},
	}
	for _, server := range []struct {
		name    string
		clients int
	}{{"gamewire-idle", t.clients}, {"gamewire-empty", 0}} {
		row, err := watchIdle(t, server.name, server.clients)
		if err != nil {
			return table, err
		}
		table.Rows = append(table.Rows, row)
	}
	table.Check("gamewire-idle", "core", "Share of a core, %", results.AtMost, 5)
	table.Check("gamewire-empty", "wakeups", "Wake-ups a second when empty: no polling", results.AtMost, 1)
	return table, nil
}

func watchIdle(t trial, name string, clients int) (results.Row, error) {
	spec := roomSpec("gamewire-idle", clients, 0)
	spec.Profile = t.profile(name)
	settle, span := keepAliveTime, time.Duration(t.rounds+3)*worker.Round // by default, three keep-alives
	if clients == 0 {
		spec.Profile = "" // a profiler would wake it
		settle, span = worker.Round, span/3
	}
	p, err := spawnPair(name, spec)
	if err != nil {
		return results.Row{}, err
	}
	defer p.kill()
	p.both(worker.Connect)
	time.Sleep(settle)
	p.server.Do(worker.Start)
	time.Sleep(ackTime)
	before, beforeErr := p.server.Observe()
	time.Sleep(span)
	after, afterErr := p.server.Observe()

	span = after.At.Sub(before.At)
	p.rounds.Add("core", 100*per(after.CPU-before.CPU, span))
	p.rounds.Add("wakeups", float64(after.Wakeups-before.Wakeups)/span.Seconds())
	p.rounds.Add("rss_mb", float64(p.server.Do(worker.Look).RSS)/1e6)
	p.server.Do(worker.Collect) // fails if a connection was lost
	p.server.Do(worker.Finish)
	return p.rounds.Row(name), errors.Join(beforeErr, afterErr, p.err())
}
