package compress_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/gamewire/gamewire/bitstream/compress"
)

func Example() {
	codec, err := compress.NewZstd(nil)
	if err != nil {
		log.Fatal(err)
	}
	level := bytes.Repeat([]byte("grass grass water rock "), 1000)
	payload := codec.Compress(nil, level)
	fmt.Println("under 1% of its size:", len(payload) < len(level)/100)

	received, err := codec.Decompress(nil, payload, 1<<20)
	fmt.Println(bytes.Equal(received, level), err)

	_, err = codec.Decompress(nil, payload, 10_000)
	fmt.Println(err)
	// Output:
	// under 1% of its size: true
	// true <nil>
	// compress: payload too large: 23000 bytes exceed the limit of 10000; send less or raise the limit
}
