// Package geom stands for a maths library that knows nothing of Gamewire.
package geom

// A Vector is a point or a direction.
type Vector struct{ X, Y, Z float32 }

// A Box is the space between two corners.
type Box struct{ Min, Max Vector }
