package wire_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/wire"
)

func TestReadStringIsTheGeneralCallAndACheckOfUTF8(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "quick", "\x00", "é", "世", "😀"}
	for range 20_000 {
		var text strings.Builder
		for range rng.IntN(35) {
			text.WriteString(pieces[rng.IntN(1+rng.IntN(len(pieces)))])
		}
		limit, skipped := text.Len()+rng.IntN(20), rng.IntN(8)
		var w bitstream.Writer
		w.WriteBits(0, skipped)
		wire.WriteString(&w, text.String(), limit)
		w.WriteBool(true)
		data := w.Bytes()
		switch at := rng.IntN(len(data)); rng.IntN(3) {
		case 0:
			data = data[:at]
		case 1:
			data[at] ^= 1 << rng.IntN(8)
		}

		var r bitstream.Reader
		r.Reset(data)
		r.ReadBits(skipped)
		general := r
		got := wire.ReadString(&r, []string{"", "other", text.String()}[rng.IntN(3)], limit)
		want := general.ReadString(limit)
		if utf8.ValidString(want) {
			require.Equal(t, want, got)
			require.Equal(t, general.Err(), r.Err())
		} else {
			require.Empty(t, got)
			require.ErrorContains(t, r.Err(), "not UTF-8")
		}
		require.Equal(t, general.Pos(), r.Pos())
	}
}
