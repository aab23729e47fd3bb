// Package prefetch asks the processor to start loading memory that will soon be needed.
//
// A server touches each connection a few times a tick, and by then thousands
// of others have pushed it out of the cache. Met one by one, those misses are
// waited for in turn; announced, they overlap.
//
// A prefetch reads nothing as far as the program can tell, so it needs no lock.
package prefetch

import "unsafe"

// Of starts loading *p.
func Of[T any](p *T) { lines(unsafe.Pointer(p), unsafe.Sizeof(*p)) }
