package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gamewire/gamewire/internal/demo"
	"github.com/gamewire/gamewire/internal/replay"
	"github.com/gamewire/gamewire/internal/report"
)

// sniffBytes is enough of a gzip stream for its header, its first tables and a few bytes.
const sniffBytes = 4096

// asDemo returns a demo's bytes, plain or gzip, or nil if the input is no demo. It then has read nothing.
func asDemo(in *bufio.Reader, name string) (io.Reader, error) {
	head, _ := in.Peek(sniffBytes) // whoever reads on meets the error again
	unpacked, err := gzip.NewReader(bytes.NewReader(head))
	packed := err == nil
	if packed {
		head, _ = io.ReadAll(io.LimitReader(unpacked, sniffBytes)) // it ends early
	}
	switch named := strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), demo.Extension); {
	case !named && !demo.Begins(head):
		return nil, nil
	case packed:
		return gzip.NewReader(in)
	}
	return in, nil
}

// runDemo reports on a demo. One that is cut short is still worth a report, as after a crash.
func runDemo(cmd *cobra.Command, f *replayFlags, in io.Reader) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "json" && flag.Name != "profile" {
			err = fmt.Errorf("--%s is for a CSV recording, and %s is a demo; of replay's flags it takes only --json", flag.Name, f.source())
		}
	})
	if err != nil {
		return err
	}
	result, err := replay.MeasureDemo(cmd.Context(), in, f.source())
	if err != nil {
		return err
	}
	if f.json {
		err = report.DemoJSON(cmd.OutOrStdout(), result)
	} else {
		err = report.DemoSummary(cmd.OutOrStdout(), result)
	}
	switch {
	case errors.Is(result.Fault, demo.ErrCut):
		fmt.Fprintf(cmd.ErrOrStderr(), "gamewire: warning: %s: %v\n", f.source(), result.Fault)
	case result.Fault != nil:
		return fmt.Errorf("%s: %w", f.source(), result.Fault)
	}
	return err
}
