package handshake

import (
	"fmt"

	"github.com/gamewire/gamewire/reliable/internal/mtu"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// minMisfits is how often only small hellos must have been answered before the
// path is blamed. Once could be an outage.
const minMisfits = 2

// An initFit finds out whether inits go unanswered because the path is too
// narrow for them, and not because the server is busy. After each round of
// inits, the first few hellos are padded to the same size.
type initFit struct {
	size    int
	hellos  int // since the last init
	misfits int // rounds in which only a small hello was answered
	fits    bool
}

// unanswered notes a round of inits that brought no response.
func (f *initFit) unanswered(size int) {
	f.size = size
	f.hellos = 0
}

// helloSize returns the size to pad the next hello to.
func (f *initFit) helloSize() int {
	f.hellos++
	if f.hellos > initTries {
		return 0
	}
	return f.size
}

// replied notes a reply to the latest hellos.
func (f *initFit) replied() {
	switch {
	case f.size == 0:
	case f.hellos > initTries:
		f.misfits++
	default:
		f.fits = true
	}
}

// failure blames the path, if the evidence does. An init that is no larger than a hello cannot be too large.
func (f *initFit) failure() error {
	if f.fits || f.size <= wire.HelloSize || f.misfits < minMisfits {
		return nil
	}
	return fmt.Errorf("%w: it drops the handshake's datagram of %d bytes; a shorter token would make that smaller",
		mtu.ErrTooSmall, f.size)
}
