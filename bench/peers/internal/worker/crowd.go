package worker

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
	"github.com/gamewire/gamewire/bench/peers/internal/transport"
)

const (
	// joinsAtOnce stays within the shortest accept queue, quic-go's.
	// Crowds too large for it come faster.
	joinsAtOnce = 24

	// tardy is how far behind its time an input counts as late.
	tardy = 5 * time.Millisecond

	// drainGap keeps a spinning generator off the lock that the server's sends need.
	drainGap = 50 * time.Microsecond
)

// A crowd is the room workload's clients. One goroutine sends for all of them.
// It spins, since no timer is fine enough to spread inputs evenly, and so its
// core is equally busy whichever the contender.
type crowd struct {
	spec    Spec
	game    transport.Game
	hub     *hub.Hub
	players []transport.Player
	tally   transport.Tally

	sent, received, maps, late atomic.Int64

	stopping atomic.Bool
	running  sync.WaitGroup
}

func newCrowd(game transport.Game, spec Spec) (*crowd, error) {
	h, err := hub.New()
	if err != nil {
		return nil, err
	}
	c := &crowd{spec: spec, game: game, hub: h, players: make([]transport.Player, spec.Clients)}
	c.switchTo(c.rest)
	return c, nil
}

func (c *crowd) do(op Op) (_ Sample, err error) {
	switch op {
	case Connect:
		err = c.join()
	case Start:
		c.switchTo(c.play)
	case Stop:
		c.switchTo(c.rest)
	case Collect:
		for _, p := range c.players {
			c.poll(p)
		}
	}
	return Sample{
		Sent: c.sent.Load(), Received: c.received.Load(), Maps: c.maps.Load(), Late: c.late.Load(),
		DatagramsIn: c.hub.In.Load(), DatagramsOut: c.hub.Out.Load(),
	}, err
}

func (c *crowd) join() error {
	slots := make(chan struct{}, max(joinsAtOnce, len(c.players)/64))
	if c.spec.AtOnce {
		slots = make(chan struct{}, len(c.players))
	}
	errs := make([]error, len(c.players))
	var joining sync.WaitGroup
	for i := range c.players {
		slots <- struct{}{}
		joining.Go(func() {
			c.players[i], errs[i] = c.game.Join(c.hub, c.spec.Target)
			<-slots
		})
	}
	joining.Wait()
	return cmp.Or(errs...)
}

// switchTo replaces the goroutine that drains the hub.
func (c *crowd) switchTo(loop func()) {
	c.stopping.Store(true)
	c.running.Wait()
	c.stopping.Store(false)
	c.running.Go(loop)
}

// rest lets the transports shake hands, ack and keep alive.
func (c *crowd) rest() {
	for !c.stopping.Load() {
		if c.hub.Drain(hub.MaxDrain) == 0 {
			time.Sleep(time.Millisecond)
		}
		runtime.Gosched()
	}
}

func (c *crowd) play() {
	plan := schedule{clients: len(c.players), burst: 1, period: time.Second / time.Duration(c.spec.InputHz)}
	if c.spec.Bursts {
		plan.burst = RoomSize
	}
	input := make([]byte, transport.InputSize)
	began := time.Now()
	var drainAt time.Duration
	for n := 0; !c.stopping.Load(); runtime.Gosched() {
		now, first := time.Since(began), n
		for ; n < first+RoomSize; n++ {
			client, due := plan.turn(n)
			if due > now {
				break
			}
			if now-due > tardy {
				c.late.Add(1)
			}
			c.poll(c.players[client])
			c.players[client].Send(input)
			c.sent.Add(1)
		}
		// Small drains keep the inputs on time, and larger ones keep up when they are not.
		if now >= drainAt && c.hub.Drain(4+4*(n-first)) == 0 {
			drainAt = now + drainGap
		}
	}
}

func (c *crowd) poll(p transport.Player) {
	p.Poll(&c.tally)
	c.received.Store(c.tally.Messages)
	c.maps.Store(c.tally.Maps)
}
