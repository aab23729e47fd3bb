package goback

import (
	"math"

	"github.com/gamewire/gamewire/game/wire"
	"github.com/gamewire/gamewire/internal/schema"
)

// maxTriedLevels keeps the trying of every level to some tens of milliseconds a range.
const maxTriedLevels = 1 << 22

// A storedScale is a scale, and the width of the float that holds its levels.
type storedScale struct {
	schema.Scale
	width int
}

// first returns how many steps the low end is from zero.
func (s storedScale) first() int64 { return int64(math.Round(s.Lo / s.Step)) }

// multiplies reports whether one multiplication gives each level, to the last bit.
// The codec divides, which is slower, and treats the two ends apart.
func (s storedScale) multiplies() bool {
	codec, first := s.Codec(), s.first()
	if codec.Levels() > maxTriedLevels {
		return false
	}
	for code := range codec.Levels() {
		want, got := codec.Decode(code), wire.Level(code, first, s.Step)
		if s.width == 32 {
			want, got = float64(float32(want)), float64(float32(got))
		}
		if math.Float64bits(want) != math.Float64bits(got) {
			return false
		}
	}
	return true
}

// level returns the value of a quantized number's code, for a code that is within its range.
func (g *generator) level(t *schema.Type, code string) string {
	s := storedScale{t.Scale, t.Width}
	if _, tried := g.multiplies[s]; !tried {
		g.multiplies[s] = s.multiplies()
	}
	if !g.multiplies[s] {
		return g.decoded(t, code)
	}
	return g.typed(t, g.helper("Level", code, s.first(), s.Step))
}
