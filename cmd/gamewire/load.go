package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gamewire/gamewire/internal/load"
	"github.com/gamewire/gamewire/reliable"
)

func newLoadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load",
		Short: "Find how many players a machine and its network can carry",
		Long: fmt.Sprintf(`Load measures a machine with a typical game's traffic. "load serve" seats its
clients in rooms of %d, and sends each %d bytes %d times a second. "load run"
is the clients.`, load.RoomSize, load.StateSize, load.TickRate),
		Example: `  gamewire load serve --listen 40000
  gamewire load run 127.0.0.1:40000 --clients 1600`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newLoadServeCommand(), newLoadRunCommand())
	return cmd
}

func newLoadServeCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server, and report its CPU and memory",
		Long: `Serve runs until interrupted, and prints a line every few seconds while it has
traffic. It admits anyone, so face it only to a network that you trust.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serveLoad(cmd, listen) },
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:0", "`address` for clients; a port alone means loopback, and port 0 any free one")
	return cmd
}

func serveLoad(cmd *cobra.Command, listen string) error {
	addr, err := resolveAddress("--listen", listen)
	if err != nil {
		return err
	}
	endpoint, err := reliable.Listen(addr.String(), load.Config())
	if err != nil {
		return fmt.Errorf("%w; choose another --listen address", err)
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Serving %v until Ctrl-C.\n", endpoint.LocalAddr())
	return load.Serve(cmd.Context(), endpoint, func(s load.Status) {
		each := ""
		if s.Messages >= 1000 { // with fewer, the figure is mostly the idle cost
			each = fmt.Sprintf(" (%.1f µs a message)", 1e6*s.Cores/s.Messages)
		}
		fmt.Fprintf(out, "%d clients, %.0f messages a second, %.1f%% of a core%s, %.1f MB\n",
			s.Clients, s.Messages, 100*s.Cores, each, float64(s.Memory)/1e6)
	})
}
