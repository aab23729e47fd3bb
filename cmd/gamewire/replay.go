package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gamewire/gamewire/internal/outfile"
	"github.com/gamewire/gamewire/internal/replay"
	"github.com/gamewire/gamewire/internal/report"
)

func newReplayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay [FILE]",
		Short: "Show what game state costs on the wire, and how it fares on a bad link",
		Long: `Replay plays a recording from a server to clients over encrypted UDP, as deltas
against what each client has acknowledged. It checks every state that a client
decodes against the quantized source, and fails on a mismatch.

FILE is CSV, plain or gzip, with a row for each entity in each tick: the columns
tick and id, or those that --tick and --id name, and any others. Columns travel
exactly unless --step or --rotation-bits rounds them. A FILE of - is standard
input. Without FILE, it plays five seconds of a generated 32-vehicle battle.

FILE may also be a demo that a scene has recorded. Replay then needs no schema,
and reports the game's bytes by kind, field and message.`,
		Example: `  gamewire replay --udp
  gamewire replay match.csv --hz 30 --step x,y,z=0.01 --rotation-bits 10
  gamewire replay match.csv --link rtt=100ms,jitter=5ms,loss=5% --report match.html
  gamewire replay demos/match-20260131-190455-7.gwdemo --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.complete(cmd, args); err != nil {
				return err
			}
			return runReplay(cmd, &f)
		},
	}
	f.register(cmd)
	return cmd
}

func runReplay(cmd *cobra.Command, f *replayFlags) (err error) {
	outputs := outfile.NewSet(f.file, f.traceDown, f.traceUp)
	defer outputs.Discard()
	opts := f.options
	if opts.Dump, err = outputs.Create(f.dump); err != nil {
		return fmt.Errorf("--dump: %w", err)
	}
	if opts.Pcap, err = outputs.Create(f.pcap); err != nil {
		return fmt.Errorf("--pcap: %w", err)
	}
	page, err := outputs.Create(f.report)
	if err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	in := cmd.InOrStdin()
	if f.file != "" && f.file != "-" {
		file, err := os.Open(f.file)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	buffered := bufio.NewReaderSize(in, sniffBytes)
	if f.file != "" {
		recorded, err := asDemo(buffered, f.file)
		if err != nil {
			return fmt.Errorf("%s: %w", f.source(), err)
		}
		if recorded != nil {
			return runDemo(cmd, f, recorded)
		}
	}
	var inputWarnings []string
	scene, err := f.loadScene(buffered, func(warnings ...string) {
		inputWarnings = append(inputWarnings, warnings...)
		for _, warning := range warnings {
			fmt.Fprintln(cmd.ErrOrStderr(), "gamewire: warning:", warning)
		}
	})
	if err != nil {
		return err
	}

	bar := newTickBar(cmd.ErrOrStderr(), scene.Ticks())
	opts.Progress = func() { _ = bar.Add(1) }
	result, err := replay.Run(cmd.Context(), scene, opts)
	_ = bar.Clear()
	if err != nil {
		return err
	}

	if page != nil {
		if err := report.Page(page, result, f.describeLink(), inputWarnings); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
	}
	// Files come first, since a closed pipe may end the process as it prints.
	if result.Mismatches == 0 {
		if err := outputs.Commit(); err != nil {
			return err
		}
	}
	return f.print(cmd.OutOrStdout(), result)
}

// print shows a result, and then fails if it has a mismatch.
func (f *replayFlags) print(w io.Writer, r *replay.Result) (err error) {
	if f.json {
		err = json.NewEncoder(w).Encode(r)
	} else {
		err = report.Summary(w, r, f.describeLink())
	}
	if r.Mismatches > 0 {
		return fmt.Errorf("%d decoded states differ from the source, which is a fault in Gamewire. The first: %w", r.Mismatches, r.FirstMismatch)
	}
	return err
}

// newTickBar returns a bar that shows only if w is a terminal.
func newTickBar(w io.Writer, ticks int) *progressbar.ProgressBar {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		w = io.Discard
	}
	return progressbar.NewOptions(ticks,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription("ticks"),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}
