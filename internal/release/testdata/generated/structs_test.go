package release

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/internal/release/testdata/v1/arena"
	"github.com/gamewire/gamewire/internal/release/testdata/v1/smartfox"
)

func TestCodecsKeepTheirIdentities(t *testing.T) {
	var got strings.Builder
	fmt.Fprintln(&got, arena.Schema.Protocol("arena"))
	fmt.Fprintln(&got, smartfox.Schema.Protocol("smartfox"))
	for _, m := range []message.Message{
		new(arena.Bought), new(arena.Buy), new(arena.News), new(arena.Shot), new(arena.World),
		new(smartfox.FireVolley), new(smartfox.Ping), new(smartfox.Target),
	} {
		w := m.WireType()
		fmt.Fprintf(&got, "message %s: id %d, channel %d, direction %d, layout %016x, up to %d bytes\n",
			w.Name, w.ID, w.Channel, w.Direction, w.Layout, w.MaxBytes)
	}
	fmt.Fprintf(&got, "value Input: up to %d bytes, or %d as a delta\n", arena.InputMaxBytes, arena.InputMaxDeltaBytes)
	for _, f := range new(arena.Tank).Fields() {
		fmt.Fprintf(&got, "entity Tank: %s, %d bits, default %d, float %t, private %t\n", f.Name, f.Bits, f.Default, f.Float, f.Private)
	}
	assert.Equal(t, readText(t, v1+"identities.txt"), got.String())
}

// generated is what gamewire gen gives every struct.
type generated[T any] interface {
	*T
	Encode(*writer)
	Decode(*reader)
	EncodeDelta(*writer, *T)
	DecodeDelta(*reader, *T)
	Equal(*T) bool
	CopyFrom(*T)
}

// checkStruct returns a test of one type's samples. A delta's baseline is the sample before it.
func checkStruct[T any, P generated[T]](t *testing.T) func(s sample, form string) {
	var base T
	return func(s sample, form string) {
		var want, got T
		decoder := json.NewDecoder(strings.NewReader(s.value))
		decoder.DisallowUnknownFields()
		require.NoError(t, decoder.Decode(&want), s.name)
		switch form {
		case "delta":
			s.write(t, func(w *writer) { P(&want).EncodeDelta(w, &base) })
			s.read(t, func(r *reader) { P(&got).DecodeDelta(r, &base) })
		case "compressed": // compressors may improve, so only reading is pinned
			s.read(t, P(&got).Decode)
		default:
			s.write(t, P(&want).Encode)
			s.read(t, P(&got).Decode)
		}
		assert.EqualExportedValues(t, want, got, s.name)
		assert.True(t, P(&got).Equal(&want), s.name)
		P(&base).CopyFrom(&got)
	}
}

func TestCodecsKeepTheirBytes(t *testing.T) {
	checks := map[string]func(sample, string){
		"Shot": checkStruct[arena.Shot](t), "World": checkStruct[arena.World](t), "News": checkStruct[arena.News](t),
		"Input": checkStruct[arena.Input](t), "FireVolley": checkStruct[smartfox.FireVolley](t),
	}
	for _, s := range samples(t, "schemas.txt") {
		name, form, _ := strings.Cut(s.name, " ")
		checks[name](s, form)
	}
}
