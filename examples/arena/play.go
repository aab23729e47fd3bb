package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gamewire/gamewire/examples/arena/bot"
	"github.com/gamewire/gamewire/examples/arena/site"
	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/reliable/web"
)

// play lets browsers join, and runs the bots, until ctx ends.
func play(ctx context.Context, d *deployment, o options, page fs.FS, out io.Writer) error {
	alloc, err := d.fleet.NewAllocator(ctx, fleet.AllocatorConfig{Signer: d.signer})
	if err != nil {
		return err
	}
	defer alloc.Close()

	host := "127.0.0.1"
	if o.lan {
		host = "0.0.0.0"
	}
	// This is what a scene's Web setting does. It closes with the endpoint.
	browsers, err := web.Listen(d.endpoint, web.Config{
		Address: fmt.Sprint(host, ":", o.port),
		Page: site.New(site.Config{
			Files: page, Game: d.game, Allocator: alloc, Metrics: promhttp.HandlerFor(d.registry, promhttp.HandlerOpts{}),
			Name: o.name, Battle: o.game.Battle, LAN: o.lan,
		}),
	})
	if err != nil {
		return fmt.Errorf("%w; choose another with -port", err)
	}
	port := browsers.Addr().(*net.TCPAddr).Port
	invitation := fmt.Sprintf("Open http://127.0.0.1:%d/ to play. Each tab is a player. Ctrl-C stops the arena.\n", port)
	if o.lan {
		addresses, err := net.InterfaceAddrs()
		if err != nil {
			return err
		}
		invitation += inviteOthers(addresses, port)
	}
	fmt.Fprint(out, invitation)
	return bot.Crowd(ctx, alloc, o.bots, o.frame())
}

// inviteOthers says where other machines find this one.
func inviteOthers(addresses []net.Addr, port int) (lines string) {
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && !network.IP.IsLoopback() {
			lines += fmt.Sprintf("On another machine, open http://%s:%d/\n", network.IP, port)
		}
	}
	if lines == "" {
		return "No other machine can join yet: this one has no IPv4 address but loopback.\n"
	}
	return lines
}
