package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamewire/gamewire/internal/relay"
	"github.com/gamewire/gamewire/netsim"
)

// relayReadBuffer keeps the kernel from adding loss of its own to a burst.
const relayReadBuffer = 4 << 20

type relayFlags struct {
	listen, to, link   string
	traceUp, traceDown string
	seed               uint64
	maxClients         int
	idle               time.Duration
}

func newRelayCommand() *cobra.Command {
	var f relayFlags
	cmd := &cobra.Command{
		Use:   "relay --to SERVER",
		Short: "Put a bad link between any UDP client and server",
		Long: `Relay forwards UDP between clients and a server, and gives each client its own
simulated link. Point the clients at the --listen address instead of the server.
It runs until interrupted, then prints what it carried and dropped.

A link is a preset, settings, or a preset and then settings that override it.
  Presets:  ` + strings.Join(netsim.Presets(), ", ") + `
  Settings: rtt, delay, jitter, loss, burst, fade, duplicate, reorder, corrupt,
            rate, queue, mtu. All but rtt apply each way, unless prefixed up.
            or down.`,
		Example: `  gamewire relay --listen 40001 --to 40000 --link lte
  gamewire relay --listen 40001 --to 40000 --link rtt=100ms,jitter=5ms,loss=5%,up.rate=1mbit`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:0", "`address` for clients; a port alone means loopback, and port 0 any free one")
	flags.StringVar(&f.to, "to", "", "the server's `address`; a port alone means loopback")
	flags.StringVar(&f.link, "link", "perfect", "each client's link, as a preset or `settings`")
	flags.StringVar(&f.traceUp, "trace-up", "", "mahimahi `file` that replaces the rate from client to server")
	flags.StringVar(&f.traceDown, "trace-down", "", "mahimahi `file` that replaces the rate from server to client")
	flags.Uint64Var(&f.seed, "seed", 1, "seed of the links' random choices")
	flags.IntVar(&f.maxClients, "max-clients", 64, "most clients at once; packets from others are dropped")
	flags.DurationVar(&f.idle, "idle", time.Minute, "forget a client after this long without traffic")
	return cmd
}

func (f *relayFlags) run(cmd *cobra.Command) error {
	cfg, err := f.config()
	if err != nil {
		return err
	}
	cfg.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	socket, err := f.openSocket(cfg.Server)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Fprintf(cmd.OutOrStdout(), "Relaying %v to %v over link %s. Press Ctrl-C to stop.\n", socket.LocalAddr(), cfg.Server, f.link)
	totals, err := relay.Serve(ctx, socket, cfg)
	printRelayTotals(cmd.OutOrStdout(), totals)
	return err
}

func (f *relayFlags) config() (cfg relay.Config, err error) {
	cfg = relay.Config{Seed: f.seed, MaxClients: f.maxClients, Idle: f.idle}
	switch {
	case f.to == "":
		return cfg, errors.New("--to is missing; give the server's address, such as --to 127.0.0.1:40000")
	case f.maxClients <= 0:
		return cfg, fmt.Errorf("--max-clients %d admits nobody; use 1 or more", f.maxClients)
	case f.idle <= 0:
		return cfg, fmt.Errorf("--idle %v forgets clients at once; use a positive duration, such as 1m", f.idle)
	}
	if cfg.Server, err = resolveAddress("--to", f.to); err != nil {
		return cfg, err
	}
	if cfg.Server.Port() == 0 || cfg.Server.Addr().IsUnspecified() || cfg.Server.Addr().IsMulticast() {
		return cfg, fmt.Errorf("--to %s names no single server; give its host and port, such as 127.0.0.1:40000", f.to)
	}
	if cfg.Up, cfg.Down, err = netsim.ParseLinks(f.link); err != nil {
		return cfg, fmt.Errorf("--link: %w", err)
	}
	if cfg.Up.Trace, err = loadTrace("--trace-up", f.traceUp); err != nil {
		return cfg, err
	}
	cfg.Down.Trace, err = loadTrace("--trace-down", f.traceDown)
	return cfg, err
}

func (f *relayFlags) openSocket(server netip.AddrPort) (*net.UDPConn, error) {
	addr, err := resolveAddress("--listen", f.listen)
	if err != nil {
		return nil, err
	}
	if addr == server || addr.Port() == server.Port() && addr.Addr().IsUnspecified() && server.Addr().IsLoopback() {
		return nil, fmt.Errorf("--listen %s is also --to, so the relay would feed itself; listen on another port", f.listen)
	}
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(addr))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --listen address", err)
	}
	_ = socket.SetReadBuffer(relayReadBuffer) // the default will do if the system refuses
	return socket, nil
}

// resolveAddress reads host:port, :port or port. No host means loopback,
// so that a command faces a network only when told to.
func resolveAddress(flag, text string) (netip.AddrPort, error) {
	full := text
	if port := strings.TrimPrefix(text, ":"); strings.Trim(port, "0123456789") == "" {
		full = "127.0.0.1:" + port
	}
	addr, err := net.ResolveUDPAddr("udp", full)
	if err == nil && addr.IP == nil {
		err = errors.New("the host is empty")
	}
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("%s %s: %w; write host:port, or a port alone for loopback", flag, text, err)
	}
	return netip.AddrPortFrom(addr.AddrPort().Addr().Unmap(), addr.AddrPort().Port()), nil
}

// loadTrace reads the trace that a flag names. No path means no trace.
func loadTrace(flag, path string) (*netsim.Trace, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	defer file.Close()
	trace, err := netsim.ReadTrace(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return trace, nil
}

func printRelayTotals(w io.Writer, t relay.Totals) {
	fmt.Fprintf(w, "Clients: %d served, %d packets from others refused\n", t.Clients, t.Refused)
	fmt.Fprintf(w, "Up:      %d packets sent, %d delivered, %d dropped\n", t.Up.Sent, t.Up.Delivered, t.Up.Dropped)
	fmt.Fprintf(w, "Down:    %d packets sent, %d delivered, %d dropped\n", t.Down.Sent, t.Down.Delivered, t.Down.Dropped)
}
