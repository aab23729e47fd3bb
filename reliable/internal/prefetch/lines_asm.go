//go:build (amd64 || arm64) && !purego

package prefetch

import "unsafe"

// lines starts loading each 64-byte line of the n bytes at p.
//
//go:noescape
func lines(p unsafe.Pointer, n uintptr)
