package replicate

import (
	"math"
	"sync"
)

// A workspace is the memory that a study needs only within one step. It carries
// nothing from one step to the next, so the studies of all Worlds take turns with it.
type workspace struct {
	builder
	unpacker
	fitter fitter

	// For one column.
	column  int
	known   []bool  // the columns that are coded before it
	coded   []int   // the samples in which it is coded
	symbols []uint8 // its symbol in each of those
	counts  [contexts][maxSymbols]int

	list  []int   // counts for a table of the list
	votes []votes // for each symbol of one table
	kept  []bool  // the samples that pass the screen

	nLogN [128]float64 // n times its logarithm to base 2, for the commonest counts
}

// workspaces holds those that are not in use: as many as there have been steps at one moment.
// A sync.Pool would drop them between studies, which are minutes apart, and a tick would then allocate.
var workspaces struct {
	sync.Mutex
	free []*workspace
}

// borrowWorkspace returns a workspace with room for any study of a World. Release it within the tick.
func borrowWorkspace(parts *store) *workspace {
	workspaces.Lock()
	w := take(&workspaces.free)
	workspaces.Unlock()
	if len(w.list) == 0 {
		w.init()
	}
	if len(w.row) < parts.columns {
		w.unpacker = newUnpacker(parts.columns)
		w.known = make([]bool, parts.columns)
		w.list = make([]int, parts.columns+1)
	}
	w.store = parts
	return w
}

func (w *workspace) init() {
	w.codes = make([]code, 0, maxCodes+1)
	w.nodes = make([]node, 0, 2*(maxCodes+1))
	w.coded = make([]int, 0, maxSamples)
	w.symbols = make([]uint8, 0, maxSamples)
	w.list = make([]int, 1)
	w.votes = make([]votes, 0, maxSymbols)
	w.kept = make([]bool, 0, maxSamples)
	w.fitter.reserve(maxSamples)
	for n := 1; n < len(w.nLogN); n++ {
		w.nLogN[n] = float64(n) * math.Log2(float64(n))
	}
}

// release also drops the workspace's pointers into a World, so that it keeps none alive.
func (w *workspace) release() {
	w.store = nil
	clear(w.inFocus[:cap(w.inFocus)])
	workspaces.Lock()
	workspaces.free = append(workspaces.free, w)
	workspaces.Unlock()
}
