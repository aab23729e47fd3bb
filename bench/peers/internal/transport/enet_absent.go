//go:build !enet

package transport

// HaveENet reports whether the enet build tag was given.
const HaveENet = false

// enet must not be used in this build.
type enet struct {
	Game
	Stream
	reliable bool
}

// ForeignAllocations counts the allocations that Go's runtime does not see.
func ForeignAllocations() int64 { return 0 }
