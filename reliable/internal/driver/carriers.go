package driver

import (
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/fallback"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// An Opener makes a carrier for an endpoint.
type Opener func(carrier.Options) (carrier.Carrier, error)

// carriers are an endpoint's, by index. The first is the one that it dials
// through, and the endpoint lasts only as long as that one does.
type carriers struct {
	list       atomic.Pointer[[]*attachment] // never changed in place
	ownSockets atomic.Bool                   // whether any connection has had a web address

	mu     sync.Mutex // for changing the list
	closed bool
}

// An attachment is a carrier in use.
type attachment struct {
	carrier.Carrier
	links    *carrier.Links // to its other peers
	udpLink  *wire.Link     // to its UDP peers
	detached atomic.Bool    // whether we have closed it
}

func (cs *carriers) all() []*attachment {
	if list := cs.list.Load(); list != nil {
		return *list
	}
	return nil
}

func (cs *carriers) first() *attachment { return cs.all()[0] }

// AddCarrier makes the endpoint read and write through one more carrier, which it then owns.
func (e *Endpoint) AddCarrier(open Opener) error { return e.addCarrier(open, wire.Link{}) }

func (e *Endpoint) addCarrier(open Opener, link wire.Link) error {
	cs := &e.carriers
	cs.mu.Lock()
	defer cs.mu.Unlock()
	index := len(cs.all())
	a := &attachment{links: &carrier.Links{Carrier: index}}
	if index > 0 {
		link.Carrier = index
		a.udpLink = &link
	}
	return e.attach(a, open, append(slices.Clone(cs.all()), a))
}

// AddSocket is AddCarrier for the caller's socket, which may be a simulation's.
func (e *Endpoint) AddSocket(pc net.PacketConn) error { return e.AddSocketAs(pc, wire.Link{}) }

// AddSocketAs is AddSocket for a further socket whose UDP peers are reached by a link
// of the given kind. That is how a simulation has a lossless one.
func (e *Endpoint) AddSocketAs(pc net.PacketConn, link wire.Link) error {
	return e.addCarrier(func(opt carrier.Options) (carrier.Carrier, error) { return e.loop.adopt(pc, opt) }, link)
}

// replaceFirstCarrier changes the socket under every path, and closes the old one.
func (e *Endpoint) replaceFirstCarrier(pc net.PacketConn) error {
	cs := &e.carriers
	cs.mu.Lock()
	old := cs.first()
	list := slices.Clone(cs.all())
	list[0] = &attachment{links: old.links}
	err := e.attach(list[0], func(opt carrier.Options) (carrier.Carrier, error) { return e.loop.adopt(pc, opt) }, list)
	cs.mu.Unlock()
	if err == nil {
		_ = old.detach() // most likely it is broken
	}
	return err
}

// attach opens a's carrier, and puts in force a list that has it.
func (e *Endpoint) attach(a *attachment, open Opener, list []*attachment) error {
	if e.carriers.closed {
		return ErrEndpointClosed
	}
	var err error
	a.Carrier, err = open(carrier.Options{Epoch: e.config.Epoch, Server: e.Accepts(), Links: a.links})
	if err != nil {
		return err
	}
	e.carriers.list.Store(&list)
	e.loop.startReading(a)
	return nil
}

func (a *attachment) detach() error {
	if a.detached.Swap(true) {
		return nil
	}
	if err := a.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// carrierFailed gives up on a carrier that will not read. Connections on any but
// the first time out, unless their clients move to another.
func (e *Endpoint) carrierFailed(a *attachment, cause error) {
	if a.links.Carrier == 0 {
		e.fail(cause)
		return
	}
	e.config.Logger.Error("reliable: a socket failed, and the others carry on", "socket", a.LocalAddr(), "err", cause)
	_ = a.detach() // its failure is the news
}

func (cs *carriers) close() error {
	cs.mu.Lock()
	cs.closed = true
	cs.mu.Unlock()
	var errs []error
	for _, a := range cs.all() {
		errs = append(errs, a.detach())
	}
	return errors.Join(errs...)
}

// write sends each datagram of a batch through its carrier. part is spare memory.
func (cs *carriers) write(batch, part *carrier.Batch) (failed int) {
	list := cs.all()
	if cs.ownSockets.Load() {
		part.Select(batch, fallback.Carrier)
		failed = fallback.Write(part)
	} else if len(list) == 1 {
		return list[0].Write(batch)
	}
	for index, a := range list {
		part.Select(batch, index)
		if part.Len() > 0 {
			failed += a.Write(part)
		}
	}
	return failed
}
