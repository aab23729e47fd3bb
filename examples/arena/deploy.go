package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/server"
	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/referee"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/metrics"
)

// A deployment is the game's server with all that stands around it: a fleet's
// directory, a referee and metrics.
type deployment struct {
	signer   reliable.TokenSigner
	fleet    *fleet.Fleet
	referee  *referee.Referee
	endpoint *reliable.Endpoint
	listing  *fleet.Server
	game     *server.Server
	registry *prometheus.Registry

	disconnects, reports atomic.Int64
	undo                 []func() error
}

func deploy(ctx context.Context, cfg server.Config) (*deployment, error) {
	d := &deployment{signer: reliable.GenerateTokenSigner(), registry: prometheus.NewRegistry()}
	err := d.listen(ctx)
	if err == nil {
		err = d.start(ctx, cfg)
	}
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *deployment) listen(ctx context.Context) (err error) {
	if d.fleet, err = fleet.Open(ctx, fleet.Config{Listen: "127.0.0.1:0"}); err != nil {
		return err
	}
	d.undo = append(d.undo, d.fleet.Close)

	// The arena has no accounts, so a ban need not outlast the run. A game with
	// accounts gives the fleet a Dir or a URL, and uses package natsstore.
	store := new(referee.MemoryStore)
	if d.referee, err = referee.New(ctx, referee.Config{Store: store, WaveEvery: time.Hour, OnBan: d.expel}); err != nil {
		return err
	}

	transport, err := scene.Transport(proto.Schema, proto.Transport())
	if err != nil {
		return err
	}
	transport.TokenKeys = []reliable.TokenKey{d.signer.Public()}
	transport.Admit = func(r reliable.Request) error { return d.referee.Admit(time.Now(), r) }
	if d.endpoint, err = reliable.Listen("127.0.0.1:0", transport); err != nil {
		return err
	}
	d.undo = append(d.undo, d.endpoint.Close)

	d.listing, err = d.fleet.Announce(ctx, fleet.ServerConfig{Address: d.endpoint.LocalAddr().String(), Key: d.endpoint.PublicKey()})
	if err == nil {
		d.undo = append(d.undo, d.listing.Close)
	}
	return err
}

func (d *deployment) start(ctx context.Context, cfg server.Config) (err error) {
	collector := metrics.NewCollector(d.endpoint)
	d.registry.MustRegister(collector, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	cfg.OnTick, cfg.Report = collector.ObserveTick, d.report
	cfg.Seat = func(c *reliable.Conn) error {
		_, err := d.listing.Join(c)
		return err
	}
	cfg.OnAway = func(*scene.Seat) { d.disconnects.Add(1) }
	cfg.OnClosed = func(c *reliable.Conn, _ error) {
		d.disconnects.Add(1)
		d.listing.Leave(c)
	}
	if d.game, err = server.New(d.endpoint, cfg); err != nil {
		return err
	}

	var running sync.WaitGroup
	var hostErr error
	background, stop := context.WithCancel(context.Background())
	running.Go(func() { hostErr = d.game.Host.Run(background) })
	running.Go(func() { d.keepReferee(background) })
	d.undo = append(d.undo, func() error {
		stop()
		running.Wait()
		return hostErr
	})

	// Players move between this server's rooms by themselves, so the fleet is
	// offered plain blocks of seats. Small ones are quicker to reserve in.
	const block = 32
	for range maxPlayers / block {
		if _, err := d.listing.Offer(fleet.RoomConfig{Kind: proto.Kind(), Capacity: block}); err != nil {
			return err
		}
	}
	return d.listing.Flush(ctx)
}

func (d *deployment) report(user, signal string) {
	d.reports.Add(1)
	if err := d.referee.Report(time.Now(), user, signal, 1); err != nil {
		slog.Warn("evidence not taken", "err", err)
	}
}

func (d *deployment) keepReferee(ctx context.Context) {
	for tick := time.Tick(5 * time.Second); ; {
		select {
		case now := <-tick:
			if err := d.referee.Sync(ctx, now); err != nil && ctx.Err() == nil {
				slog.Warn("the referee will try again", "err", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (d *deployment) expel(banned referee.Case) {
	for c := range d.endpoint.Conns() {
		if c.Token().User == banned.User {
			c.Close(0, "banned")
		}
	}
}

func (d *deployment) close() (err error) {
	for _, undo := range slices.Backward(d.undo) {
		err = errors.Join(err, undo())
	}
	return err
}
