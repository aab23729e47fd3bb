package replicate

import "github.com/gamewire/gamewire/bitstream"

// An op is what a message says of a slot. Slots with the same op form a run.
type op uint8

const (
	opEnd     op = iota // every later slot is unchanged
	opStop              // the message says nothing of later slots
	opSame              // unchanged
	opUnknown           // left out
	opUpdate            // a new state, against the baseline of the header's age
	opRebase            // a new state, against a baseline that it names
	opSpawn             // a new entity
	opLeave             // empty from now on
	ops
)

const (
	runClasses = 25 // of a run's length less 1, which is below maxMaxEntities
	runSymbols = int(opSame) + int(ops-opSame)*runClasses
	idSymbols  = 69 // the classes of 64 bits

	// maxRunBits is the most that a run takes, apart from its records.
	maxRunBits = maxLength + 8 + 19
)

// updates reports whether an op needs an entity in the slot. Its runs step over
// empty slots without counting them.
func (o op) updates() bool { return o == opUpdate || o == opRebase }

// A run is an op and its number of slots, which is 0 for opEnd and opStop.
type run struct {
	op op
	n  int
}

func (u run) symbol() int {
	if u.op < opSame {
		return int(u.op)
	}
	return int(opSame) + int(u.op-opSame)*runClasses + classOf(uint64(u.n-1))
}

func (u run) write(w *buffer, t *table) {
	if t.write(w, u.symbol(), runSymbols); u.n > 0 {
		writeExtra(w, uint64(u.n-1))
	}
}

func readRun(r *bitstream.Reader, t *table) run {
	symbol := t.read(r, runSymbols) - int(opSame)
	if symbol < 0 {
		return run{op: op(symbol + int(opSame))}
	}
	return run{opSame + op(symbol/runClasses), int(readExtra(r, symbol%runClasses)) + 1}
}
