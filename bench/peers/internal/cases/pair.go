package cases

import (
	"errors"
	"slices"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
)

// A pair is a server and its clients, on a core each.
type pair struct {
	name            string
	spec            worker.Spec
	server, clients *worker.Process
	rounds          results.Rounds

	served, played worker.Sample // each side's totals, after the last round of the room workload
	flushes        []time.Duration
}

// spawnPair starts the server that spec describes, and its clients unconnected.
func spawnPair(name string, spec worker.Spec) (*pair, error) {
	serverCore, clientCore, err := worker.Cores()
	if err != nil {
		return nil, err
	}
	p := &pair{name: name, spec: spec, rounds: results.Rounds{}}
	if p.server, err = worker.Spawn(spec, serverCore); err != nil {
		return nil, err
	}
	spec.Role, spec.Target, spec.Profile = spec.Role.Clients(), p.server.First.Target, ""
	if p.clients, err = worker.Spawn(spec, clientCore); err != nil {
		p.server.Kill()
		return nil, err
	}
	return p, nil
}

// both runs a command on the two sides at once.
func (p *pair) both(op worker.Op) (server, clients worker.Sample) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if clients = p.clients.Do(op); p.clients.Err() != nil {
			p.server.Kill() // it may be waiting for them
		}
	}()
	server = p.server.Do(op)
	<-done
	return server, clients
}

func (p *pair) err() error { return errors.Join(p.clients.Err(), p.server.Err()) }

func (p *pair) pause() {
	p.clients.Pause()
	p.server.Pause()
}

func (p *pair) resume() {
	p.server.Resume()
	p.clients.Resume()
	p.quieten()
}

// quieten waits for a wave of datagrams to pass: the last of the handshakes,
// or the keep-alives that all fall due after a pause.
func (p *pair) quieten() {
	const gap, limit = 20 * time.Millisecond, 50
	datagrams := func() int64 {
		s := p.clients.Do(worker.Look)
		return s.DatagramsIn + s.DatagramsOut
	}
	for waited, calm := 0, 0; waited < limit && calm < 2; waited++ {
		before := datagrams()
		time.Sleep(gap)
		if calm++; datagrams()-before > int64(p.spec.Clients/10) {
			calm = 0
		}
	}
}

func (p *pair) kill() {
	p.clients.Kill()
	p.server.Kill()
}

// A field is the pairs that a trial compares.
type field []*pair

// enter connects a new pair, and leaves it paused.
func (f *field) enter(t trial, name string, spec worker.Spec) error {
	spec.Profile = t.profile(name)
	p, err := spawnPair(name, spec)
	if err != nil {
		return err
	}
	*f = append(*f, p)
	p.both(worker.Connect)
	time.Sleep(ackTime)
	p.quieten()
	p.pause()
	return p.err()
}

// interleave gives each pair a turn in every round while the others are paused,
// and changes direction each round so that no pair always follows another.
func (f field) interleave(rounds int, turn func(*pair) error) error {
	order := slices.Clone(f)
	for round := range rounds {
		for _, p := range order {
			p.resume()
			err := turn(p)
			if round == rounds-1 {
				p.weigh()
			}
			p.pause()
			if err := errors.Join(err, p.err()); err != nil {
				return err
			}
		}
		slices.Reverse(order)
	}
	return nil
}

// weigh finishes the server's work, and records what it holds on to.
func (p *pair) weigh() {
	live := p.server.Do(worker.Finish).Heap - p.server.First.Heap
	p.rounds.Add("heap_kb", per(live, p.spec.Clients)/1e3)
}

// figures returns a pair's figures of one kind, or nil if it is not in the field.
func (f field) figures(name, key string) []float64 {
	for _, p := range f {
		if p.name == name {
			return p.rounds[key]
		}
	}
	return nil
}

func (f *field) kill() {
	for _, p := range *f {
		p.kill()
	}
}
