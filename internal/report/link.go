package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/netsim"
)

// A Link is what each client was played through.
type Link struct {
	Asked    string // in the user's words, which may be only a preset's name
	Up, Down netsim.Link
}

// figures spells out each direction, unless the link is perfect.
func (l Link) figures() []figure {
	switch {
	case l.Up != l.Down:
		return []figure{{"Down", spell(l.Down)}, {"Up", spell(l.Up)}}
	case l.Up != netsim.Link{}:
		return []figure{{"Each way", spell(l.Up)}}
	}
	return nil
}

func spell(l netsim.Link) string {
	var parts []string
	add := func(set bool, format string, value any) {
		if set {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add(l.Delay > 0, "%v delay", l.Delay)
	add(l.Jitter > 0, "%v jitter", l.Jitter)
	add(l.Loss > 0, "%.4g%% loss", 100*l.Loss)
	add(l.Loss > 0 && l.Burst > 1, "bursts of %.4g lost", l.Burst)
	add(l.Loss > 0 && l.Fade > 0, "fades of %v", l.Fade)
	add(l.Duplicate > 0, "%.4g%% duplicated", 100*l.Duplicate)
	add(l.Reorder > 0, "%.4g%% reordered", 100*l.Reorder)
	add(l.Corrupt > 0, "%.4g%% corrupted", 100*l.Corrupt)
	add(l.Rate > 0 && l.Trace == nil, "%s", spellRate(float64(l.Rate)))
	add(l.Trace != nil, "%s", "the trace's rate")
	add(l.Queue > 0, "%v queue", l.Queue)
	add(l.MTU > 0, "MTU %d", l.MTU)
	return cmp.Or(strings.Join(parts, ", "), "perfect")
}

// spellRate gives a slow link in kbit/s, as the state that it may be too slow for is.
func spellRate(bitsPerSecond float64) string {
	if bitsPerSecond < 1e6 {
		return fmt.Sprintf("%g kbit/s", bitsPerSecond/1e3)
	}
	return fmt.Sprintf("%g Mbit/s", bitsPerSecond/1e6)
}
