// Peers measures Gamewire beside plain UDP, kcp-go, quic-go, ENet, bitio,
// protobuf and msgp. It runs on Linux. README.md gives the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/transport"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
)

func main() {
	var err error
	if os.Getenv(worker.Env) != "" {
		err = worker.Main(os.Stdin, os.Stdout)
	} else {
		err = run(os.Args[1:], os.Stdout)
	}
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

// run measures the chosen cases. One that fails does not stop the others, and
// each table is saved as soon as it is known.
func run(args []string, out io.Writer) error {
	p, err := parsePlan(args, out)
	if err != nil {
		return err
	}
	saved, err := p.prepare()
	if err != nil {
		return err
	}
	if !transport.HaveENet {
		fmt.Fprint(out, "ENet is skipped: install libenet-dev, and use run.sh or -tags enet.\n\n")
	}

	began := time.Now()
	var measured []results.Table
	var errs []error
	for _, c := range p.cases {
		caseBegan := time.Now()
		errs = append(errs, c.Run(p.options, func(t results.Table) error {
			for i := range t.Rows {
				t.Rows[i].Measured = began.UTC().Truncate(time.Second)
			}
			fmt.Fprint(out, t.Markdown())
			measured = append(measured, t)
			saved.Machine = describeMachine()
			saved.Merge(t)
			return p.save(&saved)
		}))
		fmt.Fprintf(out, "Case %s took %.0f s.\n\n", c.Name, time.Since(caseBegan).Seconds())
	}
	fmt.Fprint(out, results.Targets(measured...))
	return errors.Join(errors.Join(errs...), p.save(&saved))
}
