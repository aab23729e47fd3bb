// Package demotest helps to test readers of demos.
package demotest

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// Reseal returns a demo with its checksums made right, so that a fuzzer's changes get past them.
func Reseal(file []byte) []byte {
	const start, checksum = 9, 4
	file = bytes.Clone(file)
	for rest := file[min(start, len(file)):]; len(rest) > 1; {
		size, n := binary.Uvarint(rest[1:])
		if n <= 0 || size > uint64(len(rest)) || 1+n+int(size)+checksum > len(rest) {
			break
		}
		end := 1 + n + int(size)
		binary.LittleEndian.PutUint32(rest[end:], crc32.ChecksumIEEE(rest[:end]))
		rest = rest[end+checksum:]
	}
	return file
}
