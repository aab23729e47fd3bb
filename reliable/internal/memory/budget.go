// Package memory shares one budget among an endpoint's connections.
//
// A connection may grow while it holds less than a fraction of what is still
// free, as a port of a switch with a shared buffer may. So the largest holders
// are the first to be slowed, and no call needs to look at another connection.
// If slowing does not help, the driver closes the largest holders.
package memory

import (
	"sync/atomic"
	"time"
)

const (
	// A connection is slowed once it holds more than one part in freeShare of
	// the free memory. Eight such connections then leave half of it free.
	freeShare = 8

	// One part in reserveShare of the budget is kept for small holders.
	reserveShare = 16

	// maxSmall is the most that a small holder has: a second of a busy game,
	// and the tables that go with it.
	maxSmall = 64 << 10

	// The budget is under pressure while less than one part in pressureShare is free.
	pressureShare = 4

	// Patience is how long a large holder has, under pressure, to free one part
	// in drainShare of what it holds. A megabyte gets through a link of 1 Mbit/s
	// in that time.
	Patience   = 10 * time.Second
	drainShare = 8

	// step is how far an account runs ahead of what its connection holds, so
	// that most messages do not touch the shared total.
	step = 2 << 10
)

// A Budget bounds the sum of its accounts. It is safe for concurrent use, and
// refers to no connection.
type Budget struct {
	limit    int64
	shared   int64 // the part that is not kept for small holders
	used     atomic.Int64
	accounts atomic.Int64 // that are open
	refusals atomic.Uint64
}

// NewBudget returns a budget of that many bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit, shared: limit - limit/reserveShare} }

// Used returns the sum of all accounts.
func (b *Budget) Used() int64 { return b.used.Load() }

// Refusals counts the times that Allows said no.
func (b *Budget) Refusals() uint64 { return b.refusals.Load() }

// Small returns how much a connection may hold and never be slowed or closed.
// All of them together take at most half of the budget.
func (b *Budget) Small() int64 { return min(maxSmall, b.limit/2/max(b.accounts.Load(), 1)) }

// Fits reports whether a connection that holds so many bytes may take more.
func (b *Budget) Fits(held, more int64) bool {
	free := b.shared - b.used.Load()
	return held*freeShare <= free && more <= free || held+more <= b.Small()
}

// Allows is Fits, and counts a refusal.
func (b *Budget) Allows(held, more int64) bool {
	fits := b.Fits(held, more)
	if !fits {
		b.refusals.Add(1)
	}
	return fits
}

// Excess returns how many bytes must be freed to end the pressure. It is not
// positive if there is none.
func (b *Budget) Excess() int64 { return b.used.Load() - (b.limit - b.limit/pressureShare) }

// Overdrawn reports whether the accounts exceed the whole budget.
func (b *Budget) Overdrawn() bool { return b.used.Load() > b.limit }

// Usage is what one connection holds, in bytes.
type Usage struct {
	Held   int64
	Unread int64 // the part of Held that waits for the game, and that closing does not free
	Freed  int64 // a running total of what has been delivered, either way
}

// Stuck reports whether slowing a connection for Patience has done no good.
func Stuck(before, after Usage) bool {
	return after.Freed-before.Freed < (before.Held-before.Unread)/drainShare
}

// An Account is one connection's part of a budget. The zero value is closed.
// It is not safe for concurrent use.
type Account struct{ charged int64 }

// Covers reports whether Update would change nothing.
func (a *Account) Covers(held int64) bool { return held < a.charged && a.charged-held <= 2*step }

// Update records what the connection holds now, and reports whether that raised the total.
func (a *Account) Update(b *Budget, held int64) (grew bool) {
	if a.Covers(held) {
		return false
	}
	if a.charged == 0 {
		b.accounts.Add(1)
	}
	change := held + step - a.charged
	a.charged += change
	b.used.Add(change)
	return change > 0
}

// Close takes the account out of the budget.
func (a *Account) Close(b *Budget) {
	if a.charged > 0 {
		b.accounts.Add(-1)
		b.used.Add(-a.charged)
		a.charged = 0
	}
}
