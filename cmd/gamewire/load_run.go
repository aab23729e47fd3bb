package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamewire/gamewire/internal/load"
)

const (
	maxLoadHz       = 1000
	maxLoadDuration = 24 * time.Hour
)

func newLoadRunCommand() *cobra.Command {
	var (
		plan   load.Plan
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "run ADDR",
		Short: "Drive a load server with many clients",
		Long: `Run connects its clients to the "load serve" at ADDR, all at once, and sends
unreliable inputs for a while. ADDR is host:port, or a port alone for loopback.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(`give one address, the one that "load serve" printed, such as 127.0.0.1:40000`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := completeLoadPlan(&plan, args[0]); err != nil {
				return err
			}
			report, err := load.Run(cmd.Context(), plan)
			if err != nil {
				return err
			}
			warnOfLoad(cmd.ErrOrStderr(), report)
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			}
			printLoadReport(cmd.OutOrStdout(), report)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&plan.Clients, "clients", 100, "clients, each with a socket of its own")
	flags.IntVar(&plan.Hz, "hz", 20, "inputs a second from each client")
	flags.IntVar(&plan.Size, "size", 32, "`bytes` in an input")
	flags.DurationVar(&plan.Duration, "duration", 10*time.Second, "how long to send for, once the clients are in")
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

// completeLoadPlan checks the flags, and aims the plan at the server.
func completeLoadPlan(plan *load.Plan, address string) error {
	for _, f := range []struct {
		name          string
		value, lo, hi int
	}{
		{"--clients", plan.Clients, 1, load.MaxClients},
		{"--hz", plan.Hz, 1, maxLoadHz},
		{"--size", plan.Size, load.MinInput, load.MaxInput},
	} {
		if f.value < f.lo || f.value > f.hi {
			return fmt.Errorf("%s %d is out of range; use %d to %d", f.name, f.value, f.lo, f.hi)
		}
	}
	if plan.Duration <= 0 || plan.Duration > maxLoadDuration {
		return fmt.Errorf("--duration %v is out of range; use more than 0, and at most 24h", plan.Duration)
	}
	server, err := resolveAddress("address", address)
	if err != nil {
		return err
	}
	ip := server.Addr()
	if server.Port() == 0 || ip.IsUnspecified() || ip.IsMulticast() {
		return fmt.Errorf("address %s names no single server; give its host and port, such as 127.0.0.1:40000", address)
	}
	var local *net.UDPAddr // any, unless the run stays on this machine
	if ip.IsLoopback() {
		local = net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, 0))
	}
	plan.Server = server.String()
	plan.Socket = func() (net.PacketConn, error) { return net.ListenUDP("udp", local) }
	return nil
}

func warnOfLoad(w io.Writer, r load.Report) {
	if r.Failure != nil {
		fmt.Fprintf(w, "%d clients failed to connect and %d were dropped, the first with: %v\n", r.Clients-r.Connected, r.Dropped, r.Failure)
	}
	if r.Behind {
		fmt.Fprintln(w, "This machine fell behind, and sent fewer inputs than asked; use fewer clients, or more machines.")
	}
}

func printLoadReport(w io.Writer, r load.Report) {
	spread := func(p load.Percentiles) string {
		return fmt.Sprintf("p50 %g ms, p99 %g ms, max %g ms", p.P50, p.P99, p.Max)
	}
	fmt.Fprintf(w, "Clients:    %d of %d connected, %d dropped\n", r.Connected, r.Clients, r.Dropped)
	fmt.Fprintf(w, "Connect:    %s\n", spread(r.Connect))
	fmt.Fprintf(w, "Inputs:     %d sent, %.2f%% delivered\n", r.Inputs.Sent, 100*r.Inputs.Delivered)
	fmt.Fprintf(w, "States:     %d sent, %.2f%% delivered\n", r.States.Sent, 100*r.States.Delivered)
	fmt.Fprintf(w, "Round trip: %s\n", spread(r.RoundTrip))
	fmt.Fprintf(w, "Server:     %.1f%% of a core, %.1f MB\n", 100*r.ServerCores, float64(r.ServerMemory)/1e6)
}
