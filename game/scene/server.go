package scene

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/reliable"
)

// shutdownTime is how long a server that is stopping waits for its last messages to arrive.
const shutdownTime = 2 * time.Second

// Serve runs a game of one room, until ctx ends or the game panics. It logs the public
// key that clients need.
func Serve(ctx context.Context, address string, schema *message.Schema, cfg Config, setup func(*Scene)) error {
	srv, err := Listen(address, schema, ServerConfig{Transport: cfg.Transport, Web: cfg.Web, Host: room.HostConfig{Logger: cfg.Logger}})
	if err != nil {
		return err
	}
	cfg.Transport = reliable.Config{} // the endpoint has it
	cfg.Web = nil
	r, err := srv.Open(cfg, setup)
	if err != nil {
		return errors.Join(err, srv.Endpoint.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		<-r.Done()
		stop()
	}()
	return errors.Join(srv.Run(ctx), r.Err())
}

// Web opens an endpoint to browsers. A Config of package reliable/web is one. It is an
// interface so that a game without it does not link QUIC.
type Web interface {
	// Attach serves until the endpoint closes, and returns where.
	Attach(*reliable.Endpoint) (net.Addr, error)
}

// ServerConfig sets up a [Server]. The zero value works.
type ServerConfig struct {
	// Transport has the server's Key, its TokenKeys and the like. [Transport] completes it.
	Transport reliable.Config

	// Web lets browsers join, as web.Config{Address: ":8080", Files: page} does. Nil means UDP alone.
	Web Web

	// Host is as for room.NewHost, but if its Place is nil, newcomers and players whose
	// room has closed go to the first room or zone that was opened.
	Host room.HostConfig
}

// A Server runs the scenes of one endpoint. Its methods are safe from any goroutine.
type Server struct {
	Endpoint *reliable.Endpoint
	Host     *room.Host
	WebAddr  net.Addr // where ServerConfig.Web listens, or nil

	schema      *message.Schema
	logger      *slog.Logger
	demoWriters sync.WaitGroup

	mu    sync.Mutex
	first func(*reliable.Conn) error
}

// Listen returns a server on a UDP socket, with no rooms.
func Listen(address string, schema *message.Schema, cfg ServerConfig) (*Server, error) {
	return newServer(schema, cfg, func(transport reliable.Config) (*reliable.Endpoint, error) {
		return reliable.Listen(address, transport)
	})
}

// NewServer is Listen for a socket of the caller's, such as a simulated one, which it takes over.
func NewServer(socket net.PacketConn, schema *message.Schema, cfg ServerConfig) (*Server, error) {
	return newServer(schema, cfg, func(transport reliable.Config) (*reliable.Endpoint, error) {
		return reliable.NewServer(socket, transport)
	})
}

func newServer(schema *message.Schema, cfg ServerConfig, open func(reliable.Config) (*reliable.Endpoint, error)) (*Server, error) {
	transport, err := Transport(schema, cfg.Transport)
	if err != nil {
		return nil, err
	}
	if cfg.Host.NoticeChannel != 0 {
		return nil, errors.New("scene: leave Host.NoticeChannel at zero, since a scene tells its clients all that a notice would")
	}
	srv := &Server{schema: schema, logger: cmp.Or(cfg.Host.Logger, slog.Default())}
	if srv.Endpoint, err = open(transport); err != nil {
		return nil, err
	}
	if cfg.Host.Place == nil {
		cfg.Host.Place = srv.place
	}
	if srv.Host, err = room.NewHost(srv.Endpoint, cfg.Host); err != nil {
		return nil, errors.Join(err, srv.Endpoint.Close())
	}
	if cfg.Web != nil {
		if srv.WebAddr, err = cfg.Web.Attach(srv.Endpoint); err != nil {
			return nil, errors.Join(err, srv.Endpoint.Close())
		}
	}
	return srv, nil
}

func (srv *Server) place(c *reliable.Conn) error {
	srv.mu.Lock()
	first := srv.first
	srv.mu.Unlock()
	if first == nil {
		return errors.New("scene: no room has been opened")
	}
	err := first(c)
	if errors.Is(err, room.ErrFull) {
		return &reliable.CloseError{Reason: "the room is full"}
	}
	return err
}

func (srv *Server) offer(add func(*reliable.Conn) error) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if srv.first == nil {
		srv.first = add
	}
}

// Open opens a room that runs a scene. To move a player there, give its Add the seat's Conn.
func (srv *Server) Open(cfg Config, setup func(*Scene)) (*room.Room, error) {
	cfg.Demo.writers = &srv.demoWriters
	rooms, err := Room(srv.schema, cfg, setup)
	if err != nil {
		return nil, err
	}
	r, err := srv.Host.Open(rooms)
	if err == nil {
		srv.offer(func(c *reliable.Conn) error { return r.Add(c) })
	}
	return r, err
}

// NewZone returns a zone that opens copies of a scene as they fill, as room.Host's does.
func (srv *Server) NewZone(cfg Config, maxCopies int, setup func(*Scene)) (*room.Zone, error) {
	cfg.Demo.writers = &srv.demoWriters
	rooms, err := Room(srv.schema, cfg, setup)
	if err != nil {
		return nil, err
	}
	zone, err := srv.Host.NewZone(rooms, maxCopies)
	if err == nil {
		srv.offer(func(c *reliable.Conn) error {
			_, err := zone.Add(c)
			return err
		})
	}
	return zone, err
}

// Run logs the server's addresses and public key to Host.Logger, and runs the rooms until
// ctx ends. It then closes them, tells the clients, and closes the socket.
func (srv *Server) Run(ctx context.Context) error {
	where := []any{"address", srv.Endpoint.LocalAddr(), "key", srv.Endpoint.PublicKey()}
	if srv.WebAddr != nil {
		where = append(where, "web", srv.WebAddr)
	}
	srv.logger.Info("scene: serving", where...)
	err := srv.Host.Run(ctx)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	_ = srv.Endpoint.Shutdown(ctx) // a client that does not answer in time is no fault of ours
	srv.waitForDemos()
	return err
}

// Step is Run for a simulated network. Call it at least once a tick.
func (srv *Server) Step() { srv.Host.Step() }
