package replay

import (
	"context"
	"time"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A virtualNetwork runs as fast as it can, and repeats from its seed.
type virtualNetwork struct {
	net       *netsim.Network
	endpoints []*reliable.Endpoint
}

func (v *virtualNetwork) now() time.Time { return v.net.Now() }

func (v *virtualNetwork) capture(c *capture) {
	v.net.Filter(func(p netsim.Packet) bool {
		c.add(p.From, p.To, p.Data)
		return true
	})
}

func (v *virtualNetwork) openServer(cfg reliable.Config) (*reliable.Endpoint, error) {
	socket, err := v.net.Listen("10.0.0.1:40000")
	if err != nil {
		return nil, err
	}
	return v.keep(reliable.NewServer(socket, cfg))
}

func (v *virtualNetwork) openClient(cfg reliable.Config, up, down netsim.Link) (*reliable.Endpoint, error) {
	socket, err := v.net.Listen("10.0.0.2:0")
	if err != nil {
		return nil, err
	}
	return v.keep(newClientEndpoint(socket, cfg, up, down))
}

func (v *virtualNetwork) keep(ep *reliable.Endpoint, err error) (*reliable.Endpoint, error) {
	if err == nil {
		v.endpoints = append(v.endpoints, ep)
	}
	return ep, err
}

func (v *virtualNetwork) wait(ctx context.Context, deadline time.Time, poll func() bool) {
	v.net.AdvanceUntil(deadline.Sub(v.now()), func() bool { return poll() || ctx.Err() != nil })
}

func (v *virtualNetwork) close() {
	for _, ep := range v.endpoints {
		ep.Close()
	}
}
