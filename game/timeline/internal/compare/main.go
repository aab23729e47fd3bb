// Compare plays a recording over a simulated link, draws it in each of the ways
// that package timeline offers, and measures how far each is from the truth.
// It prints the table of docs/latency.md, and draws its plot.
//
//	go run ./game/timeline/internal/compare -plot docs/charts/latency.svg rl-a.csv.gz
//
// The recording needs the columns x and y, and may have z. Without vx, vy and
// vz, which are per second, velocities are taken from the tick before.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/gamewire/gamewire/game/timeline"
	"github.com/gamewire/gamewire/internal/outfile"
	"github.com/gamewire/gamewire/internal/recording"
)

type options struct {
	path, plot, link string
	columns          []string
	period           time.Duration
	seed             uint64
	policy           timeline.Policy
}

func main() {
	if err := run(os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func parse(args []string, stderr io.Writer) (o options, err error) {
	flags := flag.NewFlagSet("compare", flag.ContinueOnError)
	flags.SetOutput(stderr)
	hz := flags.Float64("hz", 21.5, "the recording's ticks a second")
	flags.StringVar(&o.link, "link", "rtt=100ms,loss=5%", "the link, as netsim writes it")
	flags.StringVar(&o.plot, "plot", "", "draw the plot in this .svg or .png `file`")
	flags.Func("columns", "read only these `names`, such as x,y,z", func(names string) error {
		o.columns = strings.Split(names, ",")
		return nil
	})
	flags.Uint64Var(&o.seed, "seed", 1, "the network's seed")
	flags.Float64Var(&o.policy.SecondOrderBelow, "second-order-below", 30, "the policy's first threshold, in the recording's units")
	flags.Float64Var(&o.policy.HermiteBelow, "hermite-below", 500, "the policy's second threshold; a longer step is a teleport")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() != 1 {
		return o, errors.New("give the flags, and then the path of one recording")
	}
	if !(*hz >= 1 && *hz <= 1000) {
		return o, fmt.Errorf("-hz %v is outside 1..1000", *hz)
	}
	o.path, o.period = flags.Arg(0), time.Duration(float64(time.Second) / *hz)
	return o, nil
}

func run(args []string, stdout, stderr io.Writer) error {
	o, err := parse(args, stderr)
	if err != nil {
		return err
	}
	outputs := outfile.NewSet(o.path)
	defer outputs.Discard()
	plot, err := outputs.Create(o.plot)
	if err != nil {
		return err
	}
	rec, err := recording.ReadFile(o.path, recording.Choice{Only: o.columns})
	if err != nil {
		return err
	}
	for _, warning := range rec.Warnings {
		fmt.Fprintln(stderr, "compare:", warning)
	}
	truth, err := newScene(rec, o)
	if err != nil {
		return err
	}
	res, err := play(truth, o)
	if err != nil {
		return err
	}
	if plot != nil {
		if err := res.draw(plot, o); err != nil {
			return err
		}
	}
	if _, err := io.WriteString(stdout, res.table()); err != nil {
		return err
	}
	return outputs.Commit()
}
