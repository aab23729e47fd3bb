// Package bitstream packs values into the fewest bits that hold them.
//
// A [Writer] appends fields and a [Reader] takes them back in the same order.
// The stream does not describe itself: both sides must agree on each field's
// kind and bounds. Bits fill each byte from its least significant end, and
// each field goes least significant bit first.
//
// Errors are sticky, so a whole message is written or read and Err is checked
// once, at the end. After the first error writes have no effect, and reads
// return zero, or the low end of their range. No input makes a Reader panic,
// loop, or allocate more than the input could hold.
//
// docs/bitstream-format.md in the repository gives every format.
package bitstream
