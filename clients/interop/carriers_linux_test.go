package interop

import (
	"net"
	"path/filepath"
	"testing"

	"github.com/gamewire/gamewire/internal/netns"
	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/reliable"
)

func TestCSharpFallsBackBetweenNamespaces(t *testing.T) {
	server, client := netns.Pair(t)
	r := &rig{T: t, runtime: toolchain.Find(t, "dotnet"), host: client, env: []string{"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}}
	r.program = filepath.Join(toolchain.BuildCSharp(t, "../tests/Interop.csproj"), "Interop.dll")

	var srv *reliable.Endpoint
	var listener net.Listener
	server.Inside(func() (err error) {
		if srv, err = reliable.Listen(server.IP+":0", roamConfig); err != nil {
			return err
		}
		t.Cleanup(func() { _ = srv.Close() })
		listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", server.IP+":0")
		return err
	})
	r.roam(srv, r.serveWeb(patientWeb(srv), listener), func(drop bool) {
		for _, h := range []*netns.Host{server, client} {
			if drop {
				h.DropUDP()
			} else {
				h.Restore()
			}
		}
	})
}
