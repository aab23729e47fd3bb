package quantize

import (
	"errors"
	"fmt"
	"math"
)

// maxReach bounds how many steps from the origin a segment or plane may lie,
// which keeps float32's rounding well below a step.
const maxReach = 1 << 21

// A span divides an edge into equal steps, and places points along it.
type span struct {
	steps *Float // 0 to count, by 1
	count float64
	edge  vector
	gauge vector // an offset's dot product with this is its number of steps
}

// newSpan divides edge into the fewest equal steps no longer than step.
func newSpan(edge vector, step float64) span {
	length := edge.length()
	if length == 0 {
		return span{steps: MustFloat(0, 0, 1), count: 1}
	}
	n := max(math.Ceil(mul(length/unrounded(step), 1-floatNoise)), 1)
	return span{
		steps: MustFloat(0, n, 1),
		count: n,
		edge:  edge,
		gauge: edge.times(n / edge.dot(edge)),
	}
}

func (s *span) encode(offset vector) uint64 {
	return s.steps.Encode(offset.dot(s.gauge))
}

func (s *span) offset(code uint64) vector {
	return s.edge.times(s.steps.Decode(code) / s.count)
}

// stride returns one step.
func (s *span) stride() vector {
	return s.edge.times(1 / s.count)
}

// reach returns how far the furthest of a shape's corners is from the origin.
func reach(corners ...vector) float64 {
	var furthest float64
	for _, corner := range corners {
		furthest = max(furthest, corner.length())
	}
	return furthest
}

func checkStep(step, reach float64) error {
	switch {
	case !(reach <= math.MaxFloat32):
		return errors.New("every point must be finite, and within float32's range of the origin")
	case !(step >= 1e-30 && step <= maxMagnitude):
		return fmt.Errorf("the step must be a positive number, from 1e-30 to %g, not %v", maxMagnitude, step)
	case reach/step > maxReach:
		return fmt.Errorf("a step of %v is too fine for float32 this far from the origin; use one above %.3g", step, reach/maxReach)
	}
	return nil
}
