package replay

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A network is where a replay's endpoints live, and its clock.
type network interface {
	now() time.Time

	// capture shows c the packets of endpoints that are opened later.
	capture(c *capture)

	openServer(cfg reliable.Config) (*reliable.Endpoint, error)

	// openClient opens a client behind a pair of links of its own.
	openClient(cfg reliable.Config, up, down netsim.Link) (*reliable.Endpoint, error)

	// wait calls poll once, and again whenever an endpoint may have events,
	// until poll reports true, the deadline comes or ctx ends.
	wait(ctx context.Context, deadline time.Time, poll func() bool)

	// close closes every endpoint.
	close()
}

// A linkedSocket is a socket of package netsim.
type linkedSocket interface {
	net.PacketConn
	SetLinks(out, in netsim.Link) error
}

func newClientEndpoint(socket linkedSocket, cfg reliable.Config, up, down netsim.Link) (*reliable.Endpoint, error) {
	if err := socket.SetLinks(up, down); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	ep, err := reliable.NewClient(socket, cfg)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return ep, nil
}
