package replay

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/recording"
	"github.com/gamewire/gamewire/quantize"
)

// A codec turns one column, or the four of a rotation, into fields and back
// into text.
type codec struct {
	columns  []*recording.Column
	fields   []replicate.Field
	encoding string // for people to read
	warning  string

	encode func(codes []uint64, row int)
	format func(dst []byte, codes []uint64, column int) []byte
}

// scalarCodec is a codec of one column and one field.
func scalarCodec(c *recording.Column, encoding string, f replicate.Field, encode func(row int) uint64, format func([]byte, uint64) []byte) *codec {
	f.Name, f.Bits = c.Name, max(f.Bits, 1)
	return &codec{
		columns:  []*recording.Column{c},
		fields:   []replicate.Field{f},
		encoding: encoding,
		encode:   func(codes []uint64, row int) { codes[0] = encode(row) },
		format:   func(dst []byte, codes []uint64, _ int) []byte { return format(dst, codes[0]) },
	}
}

func (c *codec) name() string {
	var names []string
	for _, column := range c.columns {
		names = append(names, column.Name)
	}
	return strings.Join(names, ",")
}

// integerCodec sends each number's distance from the lowest. Like every range
// here it takes in zero, so that no value reaches a client by way of the layout.
func integerCodec(c *recording.Column) *codec {
	var lo, hi uint64
	for row := range c.Len() {
		if v := c.Bits(row); c.Kind == recording.Int && int64(v) < 0 {
			lo = uint64(min(int64(lo), int64(v)))
		} else {
			hi = max(hi, v)
		}
	}
	return scalarCodec(c, "integer", replicate.Field{Bits: bits.Len64(hi - lo), Default: -lo, Levels: hi - lo + 1},
		func(row int) uint64 { return c.Bits(row) - lo },
		func(dst []byte, code uint64) []byte { return c.Kind.Format(dst, code+lo) })
}

// stepCodec rounds a column to multiples of step.
func stepCodec(rec *recording.Recording, c *recording.Column, step float64) (*codec, error) {
	f, err := fitFloat(rec, c, step)
	if err != nil {
		return nil, err
	}
	return fixedCodec(c, f, step), nil
}

func fixedCodec(c *recording.Column, f *quantize.Float, step float64) *codec {
	_, decimals := countDigits(step)
	return scalarCodec(c, "steps of "+strconv.FormatFloat(step, 'f', -1, 64), replicate.Field{Bits: f.Bits(), Default: f.Encode(0), Levels: f.Levels()},
		func(row int) uint64 { return f.Encode(c.Float(row)) },
		func(dst []byte, code uint64) []byte {
			return strconv.AppendFloat(dst, f.Decode(code), 'f', decimals, 64)
		})
}

// fitFloat returns the multiples of step that span a column.
func fitFloat(rec *recording.Recording, c *recording.Column, step float64) (*quantize.Float, error) {
	var lo, hi float64
	for row := range c.Len() {
		if err := checkFinite(rec, c, row); err != nil {
			return nil, err
		}
		lo, hi = min(lo, c.Float(row)), max(hi, c.Float(row))
	}
	f, err := quantize.NewFloat(math.Round(lo/step)*step, math.Round(hi/step)*step, step)
	if err != nil {
		return nil, fmt.Errorf("column %q of %s: %w", c.Name, rec.Name, err)
	}
	return f, nil
}

func checkFinite(rec *recording.Recording, c *recording.Column, row int) error {
	if v := c.Float(row); math.IsNaN(v) || math.IsInf(v, 0) {
		return fmt.Errorf("%s: column %q has %v, which cannot be rounded; correct it, or let the column travel exactly", rec.Place(row), c.Name, v)
	}
	return nil
}
