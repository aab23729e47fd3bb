package room

import (
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/reliable"
)

// A Zone is a place that may exist many times over: when all of its rooms are
// full, it opens another. Its methods are safe from any goroutine.
type Zone struct {
	host      *Host
	cfg       Config
	maxCopies int
	copies    []*Room // oldest first; guarded by the host's lock
}

// NewZone returns a zone whose rooms have the given configuration, which must
// set Capacity. It opens none until it has a player, and at most maxCopies at
// once; zero means no bound. Set CloseAfter, so that empty copies go away.
func (h *Host) NewZone(cfg Config, maxCopies int) (*Zone, error) {
	cfg, err := cfg.withDefaults()
	switch {
	case err != nil:
		return nil, err
	case cfg.Capacity == 0:
		return nil, fmt.Errorf("room: zone %q needs a Capacity, to know when a copy is full", cfg.Name)
	case maxCopies < 0:
		return nil, fmt.Errorf("room: zone %q may not have %d copies", cfg.Name, maxCopies)
	}
	return &Zone{host: h, cfg: cfg, maxCopies: maxCopies}, nil
}

// Add moves players into one copy, together, and returns it. It prefers a copy
// that one of them is already in, or was in before a relaunch, and then the
// oldest with enough seats, so that the newer ones empty when the crowd thins.
// It aborts a user's older connection only if it can open no other copy.
// It fails as [Room.Add] does.
func (z *Zone) Add(conns ...*reliable.Conn) (*Room, error) {
	r, err := z.add(conns)
	if err != nil {
		return nil, fmt.Errorf("zone %q: %w", z.cfg.Name, err)
	}
	return r, nil
}

func (z *Zone) add(conns []*reliable.Conn) (*Room, error) {
	if err := z.cfg.allow(conns); err != nil {
		return nil, err
	}
	z.host.mu.Lock()
	defer z.host.mu.Unlock()
	party, err := z.host.party(conns)
	if err != nil {
		return nil, err
	}
	z.prune()
	for _, r := range z.homes(party) {
		if r.add(party, replaces) == nil {
			return r, nil
		}
	}
	for _, r := range z.copies {
		if r.add(party, replaces) == nil {
			return r, nil
		}
	}
	if len(party) > z.cfg.Capacity {
		return nil, ErrFull
	}
	if z.maxCopies > 0 && len(z.copies) >= z.maxCopies {
		for _, r := range z.copies {
			if r.add(party, succeeds) == nil {
				return r, nil
			}
		}
		return nil, ErrFull
	}
	r, err := z.host.open(z.cfg)
	if err != nil {
		return nil, err
	}
	z.copies = append(z.copies, r)
	return r, r.add(party, replaces)
}

// homes returns the copies in which one of a party has a seat, or an older
// connection of its own has.
func (z *Zone) homes(party []*player) (homes []*Room) {
	for _, p := range party {
		for _, r := range [...]*Room{p.next, p.at} {
			if slices.Contains(z.copies, r) {
				homes = append(homes, r)
			}
		}
	}
	for _, r := range z.copies {
		if len(r.handovers(party, 1, succeeds)) > 0 {
			homes = append(homes, r)
		}
	}
	return homes
}

// Rooms returns the copies that are open, oldest first.
func (z *Zone) Rooms() []*Room {
	z.host.mu.Lock()
	defer z.host.mu.Unlock()
	z.prune()
	return slices.Clone(z.copies)
}

func (z *Zone) prune() {
	z.copies = slices.DeleteFunc(z.copies, func(r *Room) bool { return r.closed })
}
