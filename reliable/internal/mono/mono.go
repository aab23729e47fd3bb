// Package mono is the transport's notion of time: a count that only grows,
// handed to the core as an argument. Steps of the wall clock cannot reach it.
package mono

import (
	"math"
	"time"
)

// A Time is the nanoseconds since an endpoint started.
type Time int64

// Never is the deadline of a timer that is not set.
const Never Time = math.MaxInt64

// Add returns the time d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns how long after u t is.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }
