package handshake

import (
	"crypto/sha256"
	"hash"
	"sync"

	"github.com/flynn/noise"
)

// digests are Noise's SHA256 function over memory that is used again. The library
// asks for some 25 digests in a handshake. As garbage, they would weigh as much
// as the connection, and the heap that a wave of joins grows stays resident.
type digests struct {
	all  []hash.Hash
	used int
}

var spareDigests = sync.Pool{New: func() any { return new(digests) }}

func (*digests) HashName() string { return noise.HashSHA256.HashName() }

func (d *digests) Hash() hash.Hash {
	if d.used == len(d.all) {
		d.all = append(d.all, sha256.New())
	}
	d.used++
	return d.all[d.used-1]
}

// release gives up every digest that Hash has returned.
func (d *digests) release() {
	for _, digest := range d.all[:d.used] {
		digest.Reset()
	}
	d.used = 0
	spareDigests.Put(d)
}
