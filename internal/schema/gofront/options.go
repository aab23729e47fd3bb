package gofront

import (
	"errors"
	"fmt"
	"math"

	"github.com/gamewire/gamewire/internal/schema"
)

// defaultBits serves angles, unit vectors and rotations. It is on the wire.
const defaultBits = 10

// bound takes the next max, for a string or a list.
func (t *tag) bound(of string) (int, error) {
	text, ok := t.take("max")
	if !ok {
		return 0, fmt.Errorf("a %s needs a bound; give max=N for each list, map or string, outermost first", of)
	}
	n, err := parseUint(text, 31)
	return int(n), err
}

func (t *tag) bits() (int, error) {
	text, ok := t.take("bits")
	if !ok {
		return defaultBits, nil
	}
	n, err := parseUint(text, 31)
	return int(n), err
}

func (t *tag) integer(into *schema.Type) (err error) {
	if text, ok := t.take(rangeKey); ok {
		into.Ranged = true
		into.Lo, into.Hi, err = parseRange(text, parseInt)
		return err
	}
	into.Varint = t.flag("varint")
	return nil
}

func (t *tag) float(width int) (_ *schema.Type, err error) {
	result := &schema.Type{Kind: schema.Float, Width: width}
	if text, ok := t.take("angle"); ok {
		result.Kind = schema.Angle
		if result.Turn, err = parseTurn(text); err == nil {
			result.Bits, err = t.bits()
		}
		return result, err
	}
	scales, err := t.scales("")
	if scales != nil {
		result.Kind, result.Scale = schema.Quantized, scales[0]
	}
	return result, err
}

func parseTurn(text string) (float64, error) {
	switch text {
	case "degrees":
		return 360, nil
	case "radians":
		return 2 * math.Pi, nil
	}
	turn, err := parseFloat(text)
	if err != nil {
		return 0, fmt.Errorf("angle=%s must be degrees, radians, or the size of a whole turn", text)
	}
	return turn, nil
}

// geometry returns the type of n float32s, or nil if they are only an array.
func (t *tag) geometry(n int) (*schema.Type, error) {
	switch {
	case n == 4 && t.flag("rotation"):
		bits, err := t.bits()
		return &schema.Type{Kind: schema.Rotation, Bits: bits}, err
	case n == 3 && t.flag("unit"):
		bits, err := t.bits()
		return &schema.Type{Kind: schema.UnitVec, Bits: bits}, err
	case t.has("rotation") || t.has("unit"):
		return nil, errors.New("a rotation is a [4]float32, and a unit vector a [3]float32")
	case (n == 2 || n == 3) && !t.has("angle"):
		axes, err := t.scales([]string{"x", "y", "z"}[:n]...)
		return &schema.Type{Kind: schema.Vector, Len: n, Axes: axes}, err
	}
	return nil, nil
}

// scales returns a scale for each axis, from its own range or the common one.
// It returns none if the floats are exact.
func (t *tag) scales(axes ...string) ([]schema.Scale, error) {
	common, anyRange := t.take(rangeKey)
	ranges := make([]string, len(axes))
	for i, axis := range axes {
		ranges[i] = common
		if own, ok := t.take(axis); ok {
			ranges[i], anyRange = own, true
		}
	}
	stepText, anyStep := t.take("step")
	if !anyRange && !anyStep {
		return nil, nil
	}
	scales := make([]schema.Scale, len(axes))
	for i, text := range ranges {
		if text == "" || !anyStep {
			return nil, errors.New("a quantized float needs both a range and a step, as in -100..100,step=0.1")
		}
		var err error
		if scales[i].Lo, scales[i].Hi, err = parseRange(text, parseFloat); err != nil {
			return nil, err
		}
		if scales[i].Step, err = parseFloat(stepText); err != nil {
			return nil, err
		}
	}
	return scales, nil
}
