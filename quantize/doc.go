// Package quantize turns numbers and geometry into small integers.
//
// Each codec has the same shape. Encode maps a value to a code and Decode maps
// it back; Write and Read do the same through a bitstream. Bits gives the size
// of a code, and MaxError the furthest that a value can move. Compare codes,
// not values, to learn whether something has changed enough to send.
//
// Encode accepts anything: a value outside the range clamps, and NaN has one
// stated outcome. Decode and Read return only finite values, whatever a peer
// sends. Codes and decoded values are the same on every CPU, and in any
// language that follows docs/quantize-format.md in the repository.
//
// Make codecs with their New or Must functions; zero values are not usable.
// A codec never changes, so any number of goroutines may share it, and it
// keeps no buffer that it is given.
package quantize
