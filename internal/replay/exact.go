package replay

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/recording"
)

// exactCodec returns the first encoding from which every number of a column
// comes back as the file has it: integer, float32, fixed point or float64.
func exactCodec(rec *recording.Recording, c *recording.Column) *codec {
	if c.Kind != recording.Float {
		return integerCodec(c)
	}
	digits, decimals := 1, 0
	for row := range c.Len() {
		n, d := countDigits(c.Float(row))
		digits, decimals = max(digits, n), max(decimals, d)
	}
	// 0.1 is no float32, but it is how one gets printed. These are the ways in
	// which programs print them: shortest, %.9g, %.6f, and widened to a double.
	for _, style := range []floatStyle{{'g', -1, 32}, {'g', digits, 32}, {'f', decimals, 32}, {'g', -1, 64}} {
		if everyValue(c, style.reproduces) {
			return scalarCodec(c, "float32", replicate.Field{Bits: 32, Float: true},
				func(row int) uint64 { return uint64(math.Float32bits(float32(c.Float(row)))) },
				func(dst []byte, code uint64) []byte { return style.format(dst, math.Float32frombits(uint32(code))) })
		}
	}
	wide := fixedPointCodec(rec, c, math.Pow10(-decimals))
	if wide == nil {
		wide = scalarCodec(c, "float64", replicate.Field{Bits: 64}, c.Bits, c.Kind.Format)
	}
	wide.warning = fmt.Sprintf("%s: column %q has numbers that float32 cannot hold, so it travels as %s; --step makes it cheaper",
		rec.Name, c.Name, wide.encoding)
	return wide
}

// fixedPointCodec returns nil unless every number is a multiple of step.
func fixedPointCodec(rec *recording.Recording, c *recording.Column, step float64) *codec {
	f, err := fitFloat(rec, c, step)
	if err != nil || !everyValue(c, func(v float64) bool { return f.Decode(f.Encode(v)) == v }) {
		return nil
	}
	return fixedCodec(c, f, step)
}

func everyValue(c *recording.Column, holds func(float64) bool) bool {
	for row := range c.Len() {
		if v := c.Float(row); v != 0 && !holds(v) {
			return false
		}
	}
	return true
}

// A floatStyle is a way to print a float32, as arguments of [strconv.AppendFloat].
type floatStyle struct {
	verb            byte
	precision, size int
}

func (s floatStyle) format(dst []byte, v float32) []byte {
	return strconv.AppendFloat(dst, float64(v), s.verb, s.precision, s.size)
}

// reproduces reports whether the float32 nearest to v prints as v.
func (s floatStyle) reproduces(v float64) bool {
	var buf [32]byte
	back, err := strconv.ParseFloat(string(s.format(buf[:0], float32(v))), 64)
	return err == nil && (back == v || math.IsNaN(v))
}

// countDigits returns the significant digits and the decimal places that v needs.
func countDigits(v float64) (digits, decimals int) {
	var buf [32]byte
	mantissa, exponent, finite := bytes.Cut(strconv.AppendFloat(buf[:0], math.Abs(v), 'e', -1, 64), []byte("e"))
	if !finite {
		return 0, 0
	}
	digits = max(len(mantissa)-1, 1) // all but the point, if there is one
	power, _ := strconv.Atoi(string(exponent))
	return digits, max(digits-1-power, 0)
}
