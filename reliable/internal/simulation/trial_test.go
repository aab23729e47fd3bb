package simulation

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"time"

	"github.com/gamewire/gamewire/netsim"
)

// A trial is what every kind of run has: dice, a network and a way to fail.
type trial struct {
	dice
	*tally
	net     *netsim.Network
	began   time.Time
	digest  uint32
	scratch []byte
}

func newTrial(seed uint64, total *tally) *trial {
	network := netsim.New(seed)
	return &trial{dice: dice{rand.New(rand.NewPCG(seed, 0))}, tally: total, net: network, began: network.Now()}
}

func (t *trial) now() time.Duration { return t.net.Now().Sub(t.began) }

func (t *trial) failf(format string, args ...any) {
	panic(breach(fmt.Sprintf("at %v: ", t.now()) + fmt.Sprintf(format, args...)))
}

func (t *trial) must(err error) {
	if err != nil {
		t.failf("unexpected error: %v", err)
	}
}

func (t *trial) logf(format string, args ...any) {
	if *narrate {
		fmt.Printf("%12v %s\n", t.now(), fmt.Sprintf(format, args...))
	}
}

// record adds a datagram or an event, and its time, to the run's digest.
func (t *trial) record(data []byte, detail uint64) {
	t.scratch = binary.AppendUvarint(binary.AppendVarint(t.scratch[:0], int64(t.now())), detail)
	t.digest = crc32.Update(crc32.Update(t.digest, crc32.IEEETable, t.scratch), crc32.IEEETable, data)
}
