package report

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/replay"
)

// A figure is one line of a report's overview.
type figure struct{ Label, Value string }

func figures(r *replay.Result, link Link) []figure {
	network := "virtual time"
	if r.UDP {
		network = "real time on loopback UDP"
	}
	rate := func(bytes float64) string {
		return fmt.Sprintf("%.1f bytes a tick, %.1f kbit/s", bytes, r.Kbps(bytes))
	}
	state := rate(r.StateBytesPerTick) + " to each client"
	wire := rate(r.WireBytesPerTick) + " of encrypted UDP payload"
	if r.TooSlow { // so a tick's bytes took longer than a tick
		state = rate(r.StateBytesPerTick) + " needed for each client"
		wire = fmt.Sprintf("%.1f bytes a tick sent, %.1f kbit/s of encrypted UDP payload received", r.WireBytesPerTick, r.ReceivedKbps)
	}
	list := []figure{
		{"Played", fmt.Sprintf("%s at %v Hz, %.1f entities a tick", count(r.Ticks, "tick", "ticks"), r.Hz, r.EntitiesPerTick)},
		{"Network", fmt.Sprintf("%s, %s, %s", count(r.Clients, "client", "clients"), network, plain(link.Asked))},
	}
	list = append(list, link.figures()...)
	list = append(list,
		figure{"State", state},
		figure{"Wire", wire},
		figure{"Link", fmt.Sprintf("%.1f ms RTT, %.1f%% loss, at most %.0f ms without a state", r.RTTMillis, 100*r.Loss, r.LongestGapMillis)},
		figure{"Decoded", fmt.Sprintf("%d of %d ticks (%.1f%%), %s", r.TicksDecoded, r.Ticks,
			100*float64(r.TicksDecoded)/float64(r.Ticks), count(r.Mismatches, "mismatch", "mismatches"))},
	)
	if r.Ticks < 2*r.StartUpTicks {
		list = append(list, figure{"Note", fmt.Sprintf(
			"so short a run is mostly start-up, which takes more bytes; play %d ticks or more for a steady figure", steadyFactor*r.StartUpTicks)})
	}
	return list
}

// steadyFactor is how many times as long as its start-up a run should be.
const steadyFactor = 10

func warnings(r *replay.Result) []string {
	if !r.TooSlow {
		return nil
	}
	return []string{fmt.Sprintf("the link is too slow for the state, so ticks queue (%.0f ms on average) or go unsent.\n"+
		"Try a lower --hz, fewer --columns, a coarser --step, or a link with more rate and less loss.", r.WaitMillis)}
}
