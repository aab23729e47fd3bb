package quantize_test

import (
	"fmt"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/quantize"
)

func Example() {
	ground, height := quantize.MustFloat(-2000, 2000, 0.1), quantize.MustFloat(0, 100, 0.1)
	position := quantize.MustVec3(ground, height, ground)
	rotation := quantize.MustRotation(10)

	var w bitstream.Writer
	position.Write(&w, [3]float32{12.34, 5.67, -890.12})
	rotation.Write(&w, [4]float32{0.1, 0.2, 0.3, 0.92736})
	fmt.Println(w.Len(), "bits in place of", 7*32)

	var r bitstream.Reader
	r.Reset(w.Bytes())
	fmt.Printf("%v %.3f\n", position.Read(&r), rotation.Read(&r))
	fmt.Println(r.Err())
	// Output:
	// 74 bits in place of 224
	// [12.3 5.7 -890.1] [0.100 0.201 0.300 0.927]
	// <nil>
}

func ExampleFloat() {
	f := quantize.MustFloat(-2000, 2000, 0.1)
	code := f.Encode(0.32)
	fmt.Println(f.Levels(), "levels in", f.Bits(), "bits")
	fmt.Println(code, f.Decode(code))
	// Output:
	// 40001 levels in 16 bits
	// 20003 0.3
}

func ExampleNewTorus() {
	board := quantize.MustTorus(801, 801)
	from, to := [2]int{799, 1}, [2]int{1, 798}
	fmt.Println(board.Bits(), "bits a cell")
	fmt.Println(board.Offset(from, to), board.Distance(from, to))
	// Output:
	// 20 bits a cell
	// [3 -4] 5
}

func ExamplePolygon() {
	axis := quantize.MustFloat(-50, 50, 0.1)
	square := quantize.MustPolygon(4, quantize.MustVec2(axis, axis))

	centre := [2]float32{0.5, 3.5}
	code := square.Encode([2]float32{0, 0}, [2]float32{4, 3}, centre)
	fmt.Println(square.Decode(nil, code), "from", square.Bits(), "bits")
	// Output: [[0 0] [4 3] [1 7] [-3 4]] from 41 bits
}
