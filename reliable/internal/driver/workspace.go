package driver

import (
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A workspace is what one goroutine needs to drive connections: a recent reading
// of the clock, scratch memory, and a batch that gathers their datagrams.
type workspace struct {
	e       *Endpoint
	now     mono.Time
	batch   carrier.Batch
	part    carrier.Batch // of batch, for one carrier
	conns   []*Conn       // spare memory for a group's list
	inCrew  bool          // whether other goroutines are reading the same carrier
	holds   []hold        // of a crew member's batch
	news    []news        // the same
	arrival session.Arrival
	scratch session.Scratch
	inbound [carrier.ReadSize]byte // for a loop that has no buffers of its own
}

// workspaces are shared by the whole process, for the reason that package buffer gives.
var workspaces sync.Pool

// borrowWorkspace returns a workspace to use until its release.
func (e *Endpoint) borrowWorkspace() *workspace {
	ws, ok := workspaces.Get().(*workspace)
	if !ok {
		ws = new(workspace)
	}
	ws.e = e
	ws.now = e.loop.now()
	return ws
}

// release writes the batch, and gives the workspace back.
func (ws *workspace) release() {
	ws.write()
	ws.e = nil
	workspaces.Put(ws)
}

// send adds a datagram that no connection made. The caller holds no lock.
func (ws *workspace) send(datagram []byte, to wire.Path) {
	ws.batch.Add(datagram, to)
	if ws.batch.Full() {
		ws.write()
	}
}

// write empties the batch. The caller holds no lock.
func (ws *workspace) write() {
	if ws.batch.Len() == 0 {
		return
	}
	counters := &ws.e.counters
	if failed := ws.e.carriers.write(&ws.batch, &ws.part); failed > 0 {
		counters.sendErrors.Add(uint64(failed))
	}
	counters.batchesSent.Add(1)
	counters.packetsSent.Add(uint64(ws.batch.Len()))
	counters.bytesSent.Add(uint64(ws.batch.Size()))
	ws.batch.Reset()
	ws.now = ws.e.loop.now()
}
