// Weblatency measures how late a server's messages are under loss, over UDP, WebTransport and
// WebSocket. TCP must meet the loss in the kernel, so the program runs in a network namespace of
// its own, where every IP packet crosses a simulated link. It needs Linux and /dev/net/tun.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/transport"
	"github.com/gamewire/gamewire/netsim"
)

const (
	// insideVariable is set in the copy of the program that has the namespace.
	insideVariable = "GAMEWIRE_WEBLATENCY_INSIDE"

	delay   = 50 * time.Millisecond
	players = 4 // for each carrier
)

func main() {
	span := flag.Duration("time", 20*time.Second, "how long to play at each rate of loss")
	flag.Parse()
	var err error
	switch {
	case *span < time.Second || flag.NArg() > 0:
		err = errors.New("the only argument is -time, of a second or more")
	case os.Getenv(insideVariable) == "":
		err = runInNamespace()
	default:
		err = compare(*span)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "weblatency:", err)
		os.Exit(1)
	}
}

func runInNamespace() error {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), insideVariable+"=1", "QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING=true")
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
	}
	return cmd.Run()
}

func compare(span time.Duration) error {
	link, err := openMirror()
	if err != nil {
		return err
	}
	carriers := []transport.Carrier{transport.OverUDP, transport.OverWebTransport, transport.OverWebSocket}
	for _, loss := range []float64{0, 0.01, 0.05, 0.20} {
		// Handshakes have the delay and no loss.
		if err := link.set(netsim.Link{Delay: delay}); err != nil {
			return err
		}
		pairs := make([]*pair, len(carriers)*players)
		err := forEach(len(pairs), func(i int) (err error) {
			pairs[i], err = connect(carriers[i/players])
			return err
		})
		if err != nil {
			return err
		}
		if err := link.set(netsim.Link{Delay: delay, Loss: loss}); err != nil {
			return err
		}
		if err := forEach(len(pairs), func(i int) error { return pairs[i].play(span) }); err != nil {
			return err
		}
		table := newTable(loss)
		for i, carrier := range carriers {
			table.Rows = append(table.Rows, row(carrier, pairs[i*players:][:players]))
		}
		fmt.Print(table.Markdown())
	}
	return nil
}

// forEach calls f with 0 to n-1, all at once.
func forEach(n int, f func(int) error) error {
	errs := make([]error, n)
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() { errs[i] = f(i) })
	}
	running.Wait()
	return errors.Join(errs...)
}

func newTable(loss float64) results.Table {
	return results.Table{
		Title: fmt.Sprintf("%v round trip, %g%% loss each way", 2*delay, 100*loss),
		Columns: []results.Column{
			{Key: "age_p50", Heading: "Age of the newest state, ms: median"},
			{Key: "age_p99", Heading: "p99"},
			{Key: "event_p50", Heading: "Reliable event, ms: median"},
			{Key: "event_p99", Heading: "p99"},
		},
	}
}

func row(carrier transport.Carrier, pairs []*pair) results.Row {
	var ages, latencies []float64
	for _, p := range pairs {
		ages = append(ages, p.ages...)
		latencies = append(latencies, p.latencies...)
	}
	return results.Row{Name: string(carrier), Values: map[string]float64{
		"age_p50":   results.Percentile(ages, 50),
		"age_p99":   results.Percentile(ages, 99),
		"event_p50": results.Percentile(latencies, 50),
		"event_p99": results.Percentile(latencies, 99),
	}}
}
