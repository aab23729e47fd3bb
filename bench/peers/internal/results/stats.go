package results

import (
	"math"
	"slices"
)

// Percentile returns the smallest value that p percent of them do not exceed,
// or NaN if there are none.
func Percentile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	rank := int(math.Ceil(p * float64(len(values)) / 100))
	return slices.Sorted(slices.Values(values))[max(rank, 1)-1]
}

// Median returns the middle value, or the mean of the middle two.
func Median(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

// Rounds are a contender's figures by column key, one a round.
type Rounds map[string][]float64

// Add records a round's figure.
func (r Rounds) Add(key string, figure float64) { r[key] = append(r[key], figure) }

// Compare records as key what f makes of each round of a and the same round of
// b, so that the machine's drift cancels. If either is missing it does nothing.
func (r Rounds) Compare(key string, a, b []float64, f func(a, b float64) float64) {
	for i := range min(len(a), len(b)) {
		r.Add(key, f(a[i], b[i]))
	}
}

// Ratio is a function for Compare.
func Ratio(a, b float64) float64 { return a / b }

// Row returns the medians. It leaves out any that is not finite, as a cost for
// each message is when there were none.
func (r Rounds) Row(name string, notes ...string) Row {
	row := Row{Name: name, Values: map[string]float64{}, Notes: notes}
	for key, figures := range r {
		if m := Median(figures); !math.IsNaN(m) && !math.IsInf(m, 0) {
			row.Values[key] = m
		}
	}
	return row
}
