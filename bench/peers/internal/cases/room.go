package cases

import (
	"context"
	"fmt"

	"github.com/gamewire/gamewire/bench/peers/internal/release"
	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
)

// The targets for CPU and memory are set at roomClients, and those against
// other transports at peerClients, where none of them saturates.
const (
	roomClients = 1600
	peerClients = 320
)

// roomSpec describes a server whose clients and rooms all tick at one rate.
func roomSpec(contender string, clients, hz int) worker.Spec {
	return worker.Spec{Role: worker.RoomServer, Contender: contender, Clients: clients, InputHz: hz, StateHz: hz}
}

// counterparts are the kinds of Gamewire that promise what each peer does.
var counterparts = map[string]string{
	"enet": "gamewire", "quic-go": "gamewire", "release": "gamewire",
	"enet-reliable": "gamewire-reliable", "kcp-go": "gamewire-reliable", "kcp-go-50ms": "gamewire-reliable",
}

func roomEven(t trial) (results.Table, error) {
	table, err := room(t, "evenly spread", false)
	checkRoom(&table, t, 0.50)
	return table, err
}

func roomBursts(t trial) (results.Table, error) {
	table, err := room(t, "in bursts", true)
	checkRoom(&table, t, 0.97)
	table.Check("gamewire", "vs_floor", "CPU / the floor's", atSize(t, roomClients, results.AtMost), 1.15)
	table.Check("kcp-go", "vs_gamewire", "kcp-go's CPU / Gamewire's, reliable", atSize(t, peerClients, results.AtLeast), 2.7)
	table.Check("kcp-go-50ms", "vs_gamewire", "kcp-go's CPU with a 50 ms timer / Gamewire's, reliable", results.Reported, 0)
	table.Check("quic-go", "vs_gamewire", "quic-go's CPU / Gamewire's, unreliable", results.AtLeast, 3)
	table.Check("enet-reliable", "vs_gamewire", "ENet's CPU / Gamewire's, reliable", atSize(t, peerClients, results.AtLeast), 1.6)
	return table, err
}

func room(t trial, pace string, bursts bool) (results.Table, error) {
	table := results.Table{
		Title: fmt.Sprintf("Room workload: %d clients at 20 Hz, %s", t.clients, pace),
		Chart: &results.Chart{Keys: []string{"cpu_us"}, Axis: "Server CPU, µs a message (less is better)"},
		Columns: []results.Column{
			column("cpu_us", "CPU, µs a message", 2), column("vs_udp", "/ UDP", 2), column("vs_floor", "/ floor", 2), column("vs_gamewire", "/ Gamewire", 2),
			column("core", "Core, %", 0), column("messages", "Messages/s", 0), column("wakeups", "Wake-ups/s", 0),
			column("rss_mb", "RSS less code, MB", 1), column("goroutines", "Goroutines", 0), column("allocations", "Allocations", 3),
			column("datagrams_down", "Datagrams down", 2), column("datagrams_up", "up", 2), column("delivered", "Delivered, %", 2), column("late", "Inputs late, %", 0),
		},
	}
	var f field
	defer f.kill()
	for _, name := range t.contenders {
		spec := roomSpec(name, t.clients, 20)
		spec.Bursts = bursts
		if name == "release" {
			trees, err := release.Unpack(context.Background(), ".", t.release)
			if err != nil {
				return table, err
			}
			defer trees.Remove()
			spec.Contender = "gamewire"
			if spec.Program, err = trees.Release.Build(context.Background(), "bench/peers"); err != nil {
				return table, err
			}
		}
		if err := f.enter(t, name, spec); err != nil {
			return table, err
		}
	}
	err := f.interleave(t.rounds, (*pair).playRound)
	for _, p := range f {
		p.rounds.Compare("vs_udp", p.rounds["cpu_us"], f.figures("udp", "cpu_us"), results.Ratio)
		p.rounds.Compare("vs_floor", p.rounds["cpu_us"], f.figures("floor", "cpu_us"), results.Ratio)
		p.rounds.Compare("vs_gamewire", p.rounds["cpu_us"], f.figures(counterparts[p.name], "cpu_us"), results.Ratio)
		table.Rows = append(table.Rows, p.row())
	}
	return table, err
}

func checkRoom(table *results.Table, t trial, cpuRatio float64) {
	atFullSize := atSize(t, roomClients, results.AtMost)
	table.Check("gamewire", "vs_udp", "CPU / plain UDP's", atFullSize, cpuRatio)
	table.Check("gamewire-udpconn", "vs_udp", "CPU / plain UDP's, on a caller's socket", atFullSize, 1.15)
	rooms := (t.clients + worker.RoomSize - 1) / worker.RoomSize
	for _, name := range []string{"gamewire", "gamewire-reliable"} {
		table.Check(name, "datagrams_down", "Datagrams a message, down: "+name, results.AtMost, 1.05)
		table.Check(name, "datagrams_up", "Datagrams a message, up: "+name, results.AtMost, 1.05)
		// The whole process is counted, and its replies to us allocate a little.
		table.Check(name, "allocations", "Allocations a message: "+name, results.AtMost, 0.005)
		table.Check(name, "rss_mb", "RSS less code, MB: "+name, atFullSize, 12)
	}
	table.Check("gamewire", "goroutines", "Goroutines: one a room, and a few", results.AtMost, float64(rooms+8))
}
