package bitstream_test

import (
	"fmt"

	"github.com/gamewire/gamewire/bitstream"
)

func Example() {
	var w bitstream.Writer
	w.WriteRange(37, 0, 100)          // health: 7 bits
	w.WriteBool(true)                 // crouching: 1 bit
	w.WriteRangeDefault(0, 0, 0, 200) // armour, at its default: 1 bit
	w.WriteDelta(90_003, 90_000)      // score, against the last one sent: 7 bits
	fmt.Println(w.Len(), "bits", w.Err())

	var r bitstream.Reader
	r.Reset(w.Bytes())
	health, crouching := r.ReadRange(0, 100), r.ReadBool()
	armour, score := r.ReadRangeDefault(0, 0, 200), r.ReadDelta(90_000)
	fmt.Println(health, crouching, armour, score, r.Err())
	// Output:
	// 16 bits <nil>
	// 37 true 0 90003 <nil>
}

func ExampleWriter_Truncate() {
	const budget = 16 * 8
	var w bitstream.Writer
	for _, name := range []string{"Ada", "Bartholomew the Bold", "Cleo"} {
		mark := w.Len()
		w.WriteString(name, 31)
		if w.Len() > budget {
			w.Truncate(mark)
			fmt.Println("no room for", name)
		}
	}
	fmt.Println(len(w.Bytes()), "bytes")
	// Output:
	// no room for Bartholomew the Bold
	// 9 bytes
}

func ExampleReader_ReadCount() {
	var r bitstream.Reader
	r.Reset([]byte{200, 1, 2}) // announces 200 scores, and holds one

	scores := make([]uint64, r.ReadCount(255, 16))
	for i := range scores {
		scores[i] = r.ReadBits(16)
	}
	fmt.Println(scores, r.Err())
	// Output:
	// [] bitstream: read at bit 0: input ends early: 200 items of 16 bits announced, 16 bits left
}

func ExampleMask() {
	before := []int64{100, 30, 7, 2}
	after := []int64{100, 29, 7, 3}

	changed := bitstream.NewMask(len(after))
	for i := range after {
		if after[i] != before[i] {
			changed.Set(i)
		}
	}
	var w bitstream.Writer
	w.WriteMask(changed, len(after))
	for i := range changed.All() {
		w.WriteDelta(after[i], before[i])
	}

	var r bitstream.Reader
	r.Reset(w.Bytes())
	r.ReadMask(changed, len(before))
	for i := range changed.All() {
		before[i] = r.ReadDelta(before[i])
	}
	fmt.Println(before, "from", w.Len(), "bits")
	// Output: [100 29 7 3] from 11 bits
}
