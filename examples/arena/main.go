// Arena is a small team game, built on all of Gamewire. It starts an embedded
// fleet, a server and some bots, and serves a page on which each tab is a player.
// README.md is a tour of the code.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/examples/arena/server"
	"github.com/gamewire/gamewire/examples/internal/bundle"
)

const (
	maxPlayers   = 2048
	maxNameBytes = 48 // which leaves room for a number in the schema's 64
)

type options struct {
	port int
	lan  bool
	name string
	bots int
	soak time.Duration
	game server.Config
}

// frame is the time between a bot's packets.
func (o options) frame() time.Duration { return time.Duration(o.game.Interval) * rules.Period }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "arena:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if orders := os.Getenv(crowdVariable); orders != "" {
		return runCrowd(ctx, orders)
	}
	o, err := parseFlags(args)
	if err != nil {
		return err
	}
	var page fs.FS
	if o.soak == 0 {
		if page, err = bundle.Page("examples/arena/page"); err != nil {
			return err
		}
	}
	return serve(ctx, o, page, out)
}

func parseFlags(args []string) (o options, err error) {
	flags := flag.NewFlagSet("arena", flag.ContinueOnError)
	flags.IntVar(&o.port, "port", 8080, "the page's port; 0 picks a free one")
	flags.BoolVar(&o.lan, "lan", false, "let other machines play, such as a phone; they get neither the server's truth nor the panel")
	flags.StringVar(&o.name, "name", "player", "the first tab's name; the next ones have a number after it")
	flags.IntVar(&o.bots, "bots", 19, "how many bots play")
	flags.DurationVar(&o.game.Battle, "battle", 3*time.Minute, "how long a battle lasts")
	flags.IntVar(&o.game.Interval, "interval", 1, "ticks between packets, for the server and the bots: 1 or 2")
	flags.BoolVar(&o.game.Plain, "plain", false, "replicate without entropy coding: less CPU, more bytes")
	flags.DurationVar(&o.soak, "soak", 0, "serve no page: run the bots in a second process for this long, and report on the server")
	switch err = flags.Parse(args); {
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	case o.port < 0 || o.port > math.MaxUint16:
		err = fmt.Errorf("-port %d is not from 0 to %d", o.port, math.MaxUint16)
	case o.bots < 0 || o.bots >= maxPlayers:
		err = fmt.Errorf("-bots %d is not from 0 to %d", o.bots, maxPlayers-1)
	case strings.TrimSpace(o.name) == "" || len(o.name) > maxNameBytes || !utf8.ValidString(o.name):
		err = fmt.Errorf("-name %q is not 1 to %d bytes of text", o.name, maxNameBytes)
	case strings.HasPrefix(o.name+" ", "bot "):
		err = fmt.Errorf("-name %q is kept for a bot", o.name)
	case o.game.Battle < time.Second || o.game.Battle > 24*time.Hour:
		err = fmt.Errorf("-battle %v: a battle must last from a second to a day", o.game.Battle)
	case o.game.Interval != 1 && o.game.Interval != 2:
		err = fmt.Errorf("-interval %d is not 1 or 2", o.game.Interval)
	case o.soak != 0 && (o.soak < time.Second || o.bots == 0):
		err = errors.New("-soak needs a second or more, and some bots")
	}
	return o, err
}

// serve runs the arena until ctx ends, or its soak does.
func serve(ctx context.Context, o options, page fs.FS, out io.Writer) error {
	d, err := deploy(ctx, o.game)
	if err != nil {
		return err
	}
	if o.soak > 0 {
		err = soak(ctx, d, o, out)
	} else {
		err = play(ctx, d, o, page, out)
	}
	return errors.Join(err, d.close())
}
