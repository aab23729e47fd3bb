package cases

import (
	"fmt"
	"slices"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
)

// connect times a crowd's arrival at a new server in each round. The time
// includes the clients' own sockets and key arithmetic, on their one core.
func connect(t trial) (results.Table, error) {
	table := results.Table{
		Title: fmt.Sprintf("%d clients connecting at once", t.clients),
		Columns: []results.Column{
			column("seconds", "All in, s", 2), column("worst", "Worst round, s", 2), column("cpu_us", "Server CPU, µs a client", 0),
		},
	}
	spec := roomSpec("gamewire", t.clients, 0)
	spec.AtOnce, spec.Profile = true, t.profile("gamewire")
	r := results.Rounds{}
	for range t.rounds {
		p, err := spawnPair("gamewire", spec)
		if err != nil {
			return table, err
		}
		began := time.Now()
		server, _ := p.both(worker.Connect)
		r.Add("seconds", time.Since(began).Seconds())
		r.Add("cpu_us", per(server.CPU-p.server.First.CPU, t.clients)/1e3)
		p.server.Do(worker.Finish)
		if p.kill(); p.err() != nil {
			return table, p.err()
		}
	}
	r.Add("worst", slices.Max(r["seconds"]))
	table.Rows = []results.Row{r.Row("gamewire")}
	table.Check("gamewire", "worst", "Seconds until all are in, worst round", results.AtMost, 3)
	return table, nil
}
