//go:build !race

// Under the race detector, a sync.Pool drops items on purpose.

package everytype

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/bitstream"
)

func TestReusedMapsAndUnionsAllocateNothing(t *testing.T) {
	sent := Composites{Order: &Walk{Speed: 2}, Maps: Maps{Counts: map[uint16]uint16{}, Scores: map[Team]float32{Blue: 1}}}
	for key := range uint16(200) {
		sent.Maps.Counts[key] = key
	}
	sent.Maps.Accounts = map[UUID]uint8{{1}: 1, {2}: 2}
	var got Composites
	var w bitstream.Writer
	var r bitstream.Reader
	// It is an average, rounded down, because a pool may drop what it holds.
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		r.Reset(w.Bytes())
		got.Decode(&r)
		got.CopyFrom(&sent)
		w.Reset(w.Bytes())
		sent.Encode(&w)
	}))
}
