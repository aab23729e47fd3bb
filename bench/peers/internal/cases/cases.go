// Package cases holds the measurements, and their targets.
package cases

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/transport"
)

// Options narrow a run.
type Options struct {
	Rounds     int
	Contenders []string // empty means all
	Clients    []int    // empty means each case's own
	ProfileDir string   // where Gamewire's servers write CPU profiles, if anywhere
	Release    string   // the commit that "release" is built from
}

// A Case is one measurement.
type Case struct {
	Name       string
	Contenders []string
	Clients    []int // it runs at each of these sizes, or once if there are none
	measure    func(trial) (results.Table, error)
}

// All lists the cases in the order that they run.
var All = []Case{
	{"even", []string{"udp", "floor", "gamewire", "gamewire-reliable", "gamewire-udpconn", "release"}, []int{1600, 320}, roomEven},
	{"bursts", []string{
		"udp", "floor", "gamewire", "gamewire-reliable", "gamewire-udpconn", "release",
		"enet", "enet-reliable", "kcp-go", "kcp-go-50ms", "quic-go",
	}, []int{1600, 320}, roomBursts},
	{"carriers", []string{"over-udp", "over-webtransport", "over-websocket"}, []int{320}, carriers},
	{"scale", []string{"gamewire"}, []int{16000}, scale},
	{"idle", []string{"gamewire"}, []int{5000}, idle},
	{"connect", []string{"gamewire"}, []int{1600}, connect},
	{"map", []string{"gamewire"}, []int{1600, 320}, mapDownload},
	{"stream", []string{"gamewire-bulk", "quic-go"}, nil, loopbackBulk},
	{"echo", []string{"udp", "gamewire"}, nil, echo},
	{"loss", []string{"gamewire-urgent", "gamewire", "kcp-go", "kcp-go-fec", "quic-go", "enet-reliable"}, nil, latencyUnderLoss},
	{"link", []string{"gamewire-bulk", "kcp-go", "quic-go", "enet-reliable"}, nil, linkBulk},
	{"messages", []string{"release"}, nil, smallMessages},
	{"replicate", []string{"release"}, nil, replication},
	{"arena", []string{"release"}, []int{1600}, arena},
	{"bits", []string{"gamewire", "bitio"}, nil, bitFields},
	{"entity", []string{"gamewire", "hand-written", "protobuf", "msgp"}, nil, entities},
}

// A trial is a case at one size.
type trial struct {
	id         string
	contenders []string
	clients    int
	rounds     int
	profileDir string
	release    string
}

// Chosen returns those of the case's contenders that are wanted, and built in.
func (c Case) Chosen(o Options) []string {
	return slices.DeleteFunc(slices.Clone(c.Contenders), func(name string) bool {
		return len(o.Contenders) > 0 && !slices.Contains(o.Contenders, name) || strings.HasPrefix(name, "enet") && !transport.HaveENet
	})
}

// Run measures the case, and reports a table for each size.
func (c Case) Run(o Options, report func(results.Table) error) error {
	sizes := c.Clients
	switch {
	case sizes == nil:
		sizes = []int{0}
	case len(o.Clients) > 0:
		sizes = o.Clients
	}
	for _, clients := range sizes {
		t := trial{c.Name, c.Chosen(o), clients, o.Rounds, o.ProfileDir, o.Release}
		if clients > 0 {
			t.id += "-" + strconv.Itoa(clients)
		}
		table, err := c.measure(t)
		if err != nil {
			return fmt.Errorf("%s: %w", t.id, err)
		}
		table.ID = t.id
		if err := report(table); err != nil {
			return err
		}
	}
	return nil
}

// profile names the file for a server's CPU profile, or is empty.
func (t trial) profile(name string) string {
	if t.profileDir == "" || !strings.HasPrefix(name, "gamewire") && !strings.HasPrefix(name, "over-") {
		return ""
	}
	return filepath.Join(t.profileDir, t.id+"-"+name+".pprof")
}

// atSize returns bound if the trial is of the size that a target is set for.
func atSize(t trial, clients int, bound results.Bound) results.Bound {
	if t.clients != clients {
		return results.Reported
	}
	return bound
}

func column(key, heading string, decimals int) results.Column {
	return results.Column{Key: key, Heading: heading, Decimals: decimals}
}

func milliseconds(timings ...time.Duration) (ms []float64) {
	for _, d := range timings {
		ms = append(ms, d.Seconds()*1e3)
	}
	return ms
}

func per[A, B ~int | ~int64](a A, b B) float64 { return float64(a) / float64(b) }
