package driver

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// A crew is the goroutines that read one carrier side by side while it is
// backlogged: its own reader, and helpers. Each calls in another while it cannot
// keep up, and leaves when it finds the carrier empty. So a server that one core
// can serve never has a crew.
//
// Any of them may get any datagram. File order.go keeps a connection's in order.
type crew struct {
	b       *background
	from    *attachment
	source  carrier.Shared
	members []member // one for each core; the first is the carrier's own reader
	helpers atomic.Int32

	mu    sync.Mutex
	holds []hold
	held  atomic.Int32 // the length of holds
}

// A member is one goroutine's place in a crew.
type member struct {
	lane  uint8 // see session.Scratch
	taken atomic.Bool
	since atomic.Int64 // a time before it read the batch in hand, or Never if it has none
	_     cpu.CacheLinePad
}

// drain reads until the backlog is gone and every helper has left.
func (c *crew) drain(ws *workspace) {
	cores := runtime.GOMAXPROCS(0)
	if cores == 1 {
		return
	}
	if len(c.members) != cores {
		c.members = make([]member, cores)
		for i := range c.members {
			c.members[i].lane = uint8(i)
			c.members[i].since.Store(int64(mono.Never))
		}
	}
	c.recruit()
	for {
		c.work(ws, &c.members[0])
		if c.helpers.Load() == 0 {
			return
		}
		time.Sleep(carrier.Nap)
	}
}

// recruit starts a helper, if there is a core for one.
func (c *crew) recruit() {
	if int(c.helpers.Load()) >= len(c.members)-1 {
		return
	}
	for i := 1; i < len(c.members); i++ {
		if m := &c.members[i]; m.taken.CompareAndSwap(false, true) {
			c.helpers.Add(1)
			c.b.e.counters.helpersStarted.Add(1)
			go c.help(m)
			return
		}
	}
}

func (c *crew) help(m *member) {
	ws := c.b.e.borrowWorkspace()
	c.work(ws, m)
	ws.release()
	m.taken.Store(false)
	c.helpers.Add(-1)
}

// work reads until the carrier is empty, or too much is held for a member that has stalled.
func (c *crew) work(ws *workspace, m *member) {
	e := c.b.e
	tap := c.source.Tap()
	defer tap.Release()
	ws.scratch.Lane = m.lane
	defer func() { ws.scratch.Lane = 0 }()
	for more := true; more && c.held.Load() < maxHeld; {
		m.since.Store(int64(c.b.now()))
		var datagrams []carrier.Datagram
		datagrams, more = tap.Take()
		ws.now = c.b.now()
		if tap.Backlogged() {
			c.recruit()
		}
		ws.inCrew = true
		e.receive(ws, c.from, datagrams)
		ws.inCrew = false
		c.addHolds(ws)
		m.since.Store(int64(mono.Never))

		ws.announce()
		c.endHolds(ws)
		if e.timers.Due(ws.now) {
			e.runTimers(ws)
		}
		ws.write()
		// Helpers give way to the game. The carrier's own reader must not: a game
		// that fills every core would leave it one batch in each round of time slices.
		if m != &c.members[0] {
			runtime.Gosched()
		}
	}
}

// announceLater is announce, but leaves it to workspace.announce. The connection is locked.
func (c *Conn) announceLater(ws *workspace) {
	if c.hasNews() {
		ws.news = append(ws.news, news{c, c.group})
	}
}

// news is a connection that has events, and the group that it was in at the time.
type news struct {
	conn  *Conn
	group *Group
}

// announce tells groups of the events that a batch brought. It takes a group's
// lock once for each run of its connections, since a crew would otherwise meet at
// that lock for every packet.
func (ws *workspace) announce() {
	for rest := ws.news; len(rest) > 0; {
		rest = rest[rest[0].group.listAll(rest):]
		if len(rest) > 0 {
			// It is busy or in another group, and must be waited for with no lock held.
			c := rest[0].conn
			c.mu.Lock()
			c.announce()
			c.mu.Unlock()
			rest = rest[1:]
		}
	}
	clear(ws.news)
	ws.news = ws.news[:0]
}

// listAll announces the leading connections that are in g and are not locked, and returns how many.
func (g *Group) listAll(all []news) (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for ; n < len(all) && all[n].group == g; n++ {
		c := all[n].conn
		if !c.mu.TryLock() { // against the order of locks
			break
		}
		ours := c.group == g
		if ours && c.hasNews() {
			g.list(c)
		}
		c.mu.Unlock()
		if !ours {
			break
		}
	}
	return n
}
