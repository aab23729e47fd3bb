package channel

import (
	"cmp"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Plan is an endpoint's channels, and the order in which they fill a packet.
// It is immutable, and shared by the endpoint's connections.
type Plan struct {
	Channels   []Config
	live, bulk [][]int // tiers of equal rank, highest first
	liveMask   uint32
	urgentMask uint32 // the reliable ones
	timed      [wire.MaxChannels]bool
	mostSlots  int64 // the bytes that all tables of slots can come to
}

// NewPlan ranks channels by Priority, then Urgent ones first.
func NewPlan(channels []Config) *Plan {
	p := &Plan{Channels: channels}
	order := make([]int, len(channels))
	for i, c := range channels {
		order[i] = i
		if c.Receive.Mode.Reliable() {
			p.mostSlots += 2 * int64(c.Receive.WindowMessages) * int64(slotBytes)
		}
		p.timed[i] = c.Receive.Mode == wire.ReliableLatest || !c.Receive.Mode.Reliable()
		if !c.Bulk {
			p.liveMask |= 1 << i
		}
		if c.Urgent && c.Receive.Mode.Reliable() {
			p.urgentMask |= 1 << i
		}
	}
	haste := map[bool]int{true: 1}
	rank := func(i, j int) int {
		a, b := &channels[i], &channels[j]
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), haste[b.Urgent]-haste[a.Urgent])
	}
	slices.SortStableFunc(order, rank)
	for _, i := range order {
		tiers := &p.live
		if channels[i].Bulk {
			tiers = &p.bulk
		}
		if n := len(*tiers); n > 0 && rank((*tiers)[n-1][0], i) == 0 {
			(*tiers)[n-1] = append((*tiers)[n-1], i)
		} else {
			*tiers = append(*tiers, []int{i})
		}
	}
	return p
}

// Timed reports whether Push uses the time on a channel: for a lifetime, or for the receipt of a replaced message.
func (p *Plan) Timed(index int) bool { return p.timed[index&(wire.MaxChannels-1)] }
