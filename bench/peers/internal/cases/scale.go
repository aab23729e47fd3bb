package cases

import (
	"fmt"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
)

// scale compares many slow connections with a tenth as many, ten times as fast.
func scale(t trial) (results.Table, error) {
	const few, many = "gamewire-20hz", "gamewire-2hz"
	tenth := max(t.clients/10, 1)
	table := results.Table{
		Title: fmt.Sprintf("%d connections at 2 Hz, beside %d at 20 Hz", t.clients, tenth),
		Columns: []results.Column{
			column("cpu_us", "CPU, µs a message", 2), column("vs_few", "/ 20 Hz", 2), column("core", "Core, %", 0),
			column("rss_mb", "RSS less code, MB", 1), column("rss_kb", "RSS growth, KB a connection", 1),
			column("heap_kb", "Live heap, KB a connection", 1), column("goroutines", "Goroutines", 0),
			column("datagrams_down", "Datagrams down", 2), column("datagrams_up", "up", 2), column("delivered", "Delivered, %", 2), column("late", "Inputs late, %", 0),
		},
	}
	var f field
	defer f.kill()
	if err := f.enter(t, few, roomSpec("gamewire", tenth, 20)); err != nil {
		return table, err
	}
	if err := f.enter(t, many, roomSpec("gamewire", t.clients, 2)); err != nil {
		return table, err
	}
	err := f.interleave(t.rounds, (*pair).playRound)
	for _, p := range f {
		p.rounds.Compare("vs_few", p.rounds["cpu_us"], f.figures(few, "cpu_us"), results.Ratio)
		table.Rows = append(table.Rows, p.row())
	}
	table.Check(many, "vs_few", "CPU a message / that of a tenth as many", results.AtMost, 1.3)
	table.Check(many, "rss_kb", "RSS growth, KB a connection", results.AtMost, 5)
	return table, err
}
