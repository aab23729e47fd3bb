package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gamewire/gamewire/examples/arena/bot"
	"github.com/gamewire/gamewire/examples/arena/client"
	"github.com/gamewire/gamewire/examples/arena/page"
	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/netsim"
)

// play runs the bots, and a person's client behind the page, until ctx ends.
func play(ctx context.Context, d *deployment, o options, out io.Writer) error {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", o.port))
	if err != nil {
		return fmt.Errorf("%w; choose another with -port", err)
	}
	defer listener.Close()
	alloc, err := d.fleet.NewAllocator(ctx, fleet.AllocatorConfig{Signer: d.signer})
	if err != nil {
		return err
	}
	defer alloc.Close()

	// The person's socket is real, with a simulated bad link around it.
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	link := netsim.Wrap(socket, 1)
	c, err := client.Join(ctx, alloc, o.name, link)
	if err != nil {
		return err
	}
	defer c.Close()
	p, err := page.New(o.name, c, link, d.game)
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.Handle("/", p)
	mux.Handle("GET /metrics", promhttp.HandlerFor(d.registry, promhttp.HandlerOpts{}))
	web := &http.Server{Handler: page.Guard(mux), ReadHeaderTimeout: 5 * time.Second}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	var botsErr, webErr error
	running.Go(func() { p.Run(ctx) })
	running.Go(func() {
		defer stop()
		botsErr = bot.Crowd(ctx, alloc, o.bots, o.frame())
	})
	running.Go(func() {
		defer stop()
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			webErr = err
		}
	})
	fmt.Fprintf(out, "Open http://%s/ to play. Ctrl-C stops the arena.\n", listener.Addr())

	<-ctx.Done()
	err = web.Close()
	running.Wait()
	return errors.Join(botsErr, webErr, err)
}
