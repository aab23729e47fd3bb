package cases

import (
	"fmt"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/transport"
)

func carriers(t trial) (results.Table, error) {
	table := results.Table{
		Title: fmt.Sprintf("Carriers: %d clients at 20 Hz, evenly spread", t.clients),
		Columns: []results.Column{
			column("cpu_us", "CPU, µs a message", 2), column("vs_udp", "/ over UDP", 2), column("core", "Core, %", 0),
			column("rss_kb", "RSS, KB a client", 1), column("allocations", "Allocations", 2), column("delivered", "Delivered, %", 2),
		},
	}
	var f field
	defer f.kill()
	for _, name := range t.contenders {
		if err := f.enter(t, name, roomSpec(name, t.clients, 20)); err != nil {
			return table, err
		}
	}
	err := f.interleave(t.rounds, (*pair).playRound)
	for _, p := range f {
		p.rounds.Compare("vs_udp", p.rounds["cpu_us"], f.figures(string(transport.OverUDP), "cpu_us"), results.Ratio)
		table.Rows = append(table.Rows, p.row())
	}
	return table, err
}
