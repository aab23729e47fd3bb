package idiomatic

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/internal/schema/idiomatic/geom"
	"github.com/gamewire/gamewire/internal/schema/idiomatic/roster"
)

func pass(sent, got *Report) (writing, reading error) {
	var w bitstream.Writer
	sent.Encode(&w)
	var r bitstream.Reader
	r.Reset(w.Bytes())
	got.Decode(&r)
	return w.Err(), r.Err()
}

func TestEmbeddedAndForeignFieldsArrive(t *testing.T) {
	noon := time.Date(2030, 1, 2, 12, 0, 0, 999_999_999, time.UTC)
	member := &roster.Member{ID: roster.UUID{15: 9}, Rank: roster.General, Level: 60}
	member.Created = noon
	sent := Report{
		base: base{Owner: roster.UUID{1}}, extra: &extra{Note: "hi"}, Header: &Header{Sent: noon}, Point: image.Pt(-3, 4),
		Seen: Stamp(noon.In(time.FixedZone("", 3600))), Until: new(time.Time{}), Members: []*roster.Member{member, nil},
		Bounds: geom.Box{Max: geom.Vector{X: 1.4, Y: 50}}, Day: time.Friday, Present: map[Grade]struct{}{0: {}, 2: {}},
	}
	var got Report
	writing, reading := pass(&sent, &got)
	require.NoError(t, writing)
	require.NoError(t, reading)

	sent.WireRound()
	assert.Equal(t, sent, got)
	assert.Equal(t, Stamp(noon), got.Seen, "a time arrives in UTC")
	assert.Equal(t, geom.Vector{X: 1.5, Y: 10}, got.Bounds.Max, "a field's options reach the struct inside it")
}

func TestATimeThatTheWireCannotHoldIsAnError(t *testing.T) {
	writing, _ := pass(&Report{Seen: Stamp(time.Date(20_000, 1, 1, 0, 0, 0, 0, time.UTC))}, new(Report))
	assert.ErrorIs(t, writing, bitstream.ErrRange)
}

func FuzzDecode(f *testing.F) {
	f.Add(make([]byte, 128))
	f.Fuzz(func(t *testing.T, data []byte) {
		var r bitstream.Reader
		r.Reset(data)
		var got, again Report
		if got.Decode(&r); r.Err() != nil {
			return
		}
		writing, reading := pass(&got, &again)
		require.NoError(t, writing)
		require.NoError(t, reading)
		require.True(t, again.Equal(&got))
	})
}
