package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gamewire/gamewire/internal/recording"
	"github.com/gamewire/gamewire/internal/replay"
	"github.com/gamewire/gamewire/internal/report"
	"github.com/gamewire/gamewire/netsim"
)

// battleSeconds is how long the built-in recording plays.
const battleSeconds = 5

// replayFlags is replay's command line.
type replayFlags struct {
	file, tick, id           string
	columns, steps           []string
	ticks                    int
	link, traceDown, traceUp string
	json                     bool
	dump, pcap, report       string

	precision replay.Precision
	options   replay.Options
}

func (f *replayFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.tick, "tick", "", "the `COLUMN` that numbers the ticks (default tick, or else frame or step)")
	flags.StringVar(&f.id, "id", "", "the `COLUMN` that numbers the entities (default id, or else entity or entity_id)")
	flags.StringArrayVar(&f.columns, "columns", nil, "play only these columns, as in `x,y,z`")
	flags.StringArrayVar(&f.steps, "step", nil, "round columns to multiples of a step, as in `x,y=0.01` (repeatable)")
	flags.IntVar(&f.precision.RotationBits, "rotation-bits", 0, "send qx,qy,qz,qw as a rotation, with `N` bits (4 to 20) for each of three parts")
	flags.Float64Var(&f.options.Hz, "hz", 20, "play `N` ticks a second")
	flags.IntVar(&f.ticks, "ticks", 0, "stop after `N` ticks (default all)")
	flags.IntVar(&f.options.Clients, "clients", 1, "play to `N` clients, each on a link of its own")
	flags.StringVar(&f.link, "link", "", "each client's `LINK`: a preset such as lte, or rtt=100ms,jitter=5ms,loss=5% (loss each way)")
	flags.StringVar(&f.traceDown, "trace-down", "", "take the capacity towards each client from a mahimahi trace `FILE`")
	flags.StringVar(&f.traceUp, "trace-up", "", "take the capacity from each client from a mahimahi trace `FILE`")
	flags.Uint64Var(&f.options.Seed, "seed", 1, "seed the links' randomness with `N`")
	flags.BoolVar(&f.options.UDP, "udp", false, "run in real time over loopback sockets, not in virtual time")
	flags.BoolVar(&f.options.Chain, "chain", false, "code each tick against the one before while the link loses nothing, which saves bytes")
	flags.BoolVar(&f.options.Plain, "plain", false, "pack bits without prediction or entropy coding, which saves CPU")
	flags.BoolVar(&f.json, "json", false, "print one JSON object, not the summary")
	flags.StringVar(&f.dump, "dump", "", "write what the first client decoded to `OUT.csv`, compressed if that ends in .gz")
	flags.StringVar(&f.pcap, "pcap", "", "write every packet to `OUT.pcap`, for Wireshark")
	flags.StringVar(&f.report, "report", "", "write a page of plots to `OUT.html`")
}

// complete checks the flags, and works out what follows from them.
func (f *replayFlags) complete(cmd *cobra.Command, args []string) (err error) {
	if len(args) > 0 {
		f.file = args[0]
	}
	given := cmd.Flags().Changed
	switch {
	case len(args) > 0 && f.file == "":
		return errors.New("FILE is an empty name; leave it out to play the built-in battle")
	case given("tick") && strings.TrimSpace(f.tick) == "", given("id") && strings.TrimSpace(f.id) == "":
		return errors.New("--tick and --id each take a column's name, as in --tick frame --id player")
	case f.file == "" && (given("tick") || given("id")):
		return errors.New("--tick and --id name columns of a FILE, and none is given; for the length of the battle, use --ticks")
	case f.traceDown == "-", f.traceUp == "-":
		return errors.New("a trace cannot come from standard input; give --trace-down or --trace-up a file")
	case f.ticks < 0:
		return fmt.Errorf("--ticks must not be negative, as %d is", f.ticks)
	case given("rotation-bits") && f.precision.RotationBits == 0:
		return errors.New("--rotation-bits cannot be 0; leave it out to send qx,qy,qz,qw exactly")
	}
	if f.columns = splitNames(strings.Join(f.columns, ",")); given("columns") && len(f.columns) == 0 {
		return errors.New("--columns names no column; write it as --columns x,y,z")
	}
	if f.precision.Steps, err = parseSteps(f.steps); err != nil {
		return err
	}
	if f.file == "" && !given("step") && !given("rotation-bits") && !given("columns") {
		f.precision = replay.BattlePrecision()
	}
	o := &f.options
	if o.Up, o.Down, err = netsim.ParseLinks(f.link); err != nil {
		return fmt.Errorf("--link: %w", err)
	}
	if o.Down.Trace, err = loadTrace("--trace-down", f.traceDown); err != nil {
		return err
	}
	if o.Up.Trace, err = loadTrace("--trace-up", f.traceUp); err != nil {
		return err
	}
	return o.Check()
}

func splitNames(list string) []string {
	names := strings.Split(list, ",")
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func parseSteps(flags []string) ([]replay.Step, error) {
	var steps []replay.Step
	for _, text := range flags {
		cut := strings.LastIndexByte(text, '=')
		names := splitNames(text[:max(cut, 0)])
		size, err := strconv.ParseFloat(strings.TrimSpace(text[cut+1:]), 64)
		if len(names) == 0 || err != nil || !(size > 0) || math.IsInf(size, 0) {
			return nil, fmt.Errorf("--step %q must be column names and a positive step, as in x,y=0.01", text)
		}
		for _, name := range names {
			steps = append(steps, replay.Step{Column: name, Size: size})
		}
	}
	return steps, nil
}

func (f *replayFlags) describeLink() report.Link {
	var parts []string
	for _, part := range [][2]string{{"link ", f.link}, {"down trace ", f.traceDown}, {"up trace ", f.traceUp}} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	return report.Link{Asked: cmp.Or(strings.Join(parts, ", "), "perfect link"), Up: f.options.Up, Down: f.options.Down}
}

// loadScene reads and quantizes the recording, and warns of what it skips or assumes.
func (f *replayFlags) loadScene(in io.Reader, warn func(warnings ...string)) (*replay.Scene, error) {
	rec, err := f.loadRecording(in)
	if err != nil {
		return nil, err
	}
	warn(rec.Warnings...)
	if len(rec.State()) == 0 {
		warn(rec.Name + ": no column but tick and id is played, so only which entities exist is sent")
	}
	if f.ticks > 0 {
		rec.Truncate(f.ticks)
	}
	scene, err := replay.NewScene(rec, f.precision)
	if err != nil {
		return nil, err
	}
	warn(scene.Warnings...)
	return scene, nil
}

// source returns what messages call FILE.
func (f *replayFlags) source() string {
	if f.file == "-" {
		return "standard input"
	}
	return f.file
}

func (f *replayFlags) loadRecording(in io.Reader) (*recording.Recording, error) {
	choice := recording.Choice{Tick: strings.TrimSpace(f.tick), ID: strings.TrimSpace(f.id), Only: f.columns}
	if f.file != "" {
		return recording.Read(in, f.source(), choice)
	}
	ticks := f.ticks
	if ticks == 0 {
		ticks = int(math.Ceil(battleSeconds * f.options.Hz))
	}
	rec, err := replay.Battle(ticks, f.options.Hz)
	if err != nil || len(f.columns) == 0 {
		return rec, err
	}
	if err := rec.Keep(f.columns); err != nil {
		return nil, fmt.Errorf("--columns: %w", err)
	}
	return rec, nil
}
