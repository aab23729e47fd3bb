package interop

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

func TestTransportCarriersInNode(t *testing.T) {
	t.Parallel()
	program := toolchain.BundleTypeScript(t, carrierFile(t, "in-node.ts"), "node")
	assert.Equal(t, map[string]string{"refusals": "server-key token-invalid protocol", "reconnect": "ok"},
		playCarriers(t, program, serveEcho(t, "", netsim.Link{})))
}

func TestTransportCarriersInChromium(t *testing.T) { carriersInBrowser(t, "chromium") }

func TestTransportCarriersInFirefox(t *testing.T) { carriersInBrowser(t, "firefox") }

func carriersInBrowser(t *testing.T, browser string) {
	t.Parallel()
	program := toolchain.Find(t, browser)
	script := toolchain.BundleTypeScript(t, carrierFile(t, "scenarios.ts"), "browser")
	args := []string{carrierFile(t, "in-browser.mjs"), browser, program, serveEcho(t, script, netsim.Link{})}
	if toolchain.Long() { // QUIC slows down at each loss that it sees, so this takes most of a minute
		args = append(args, serveEcho(t, script, netsim.Link{Delay: 50 * time.Millisecond, Loss: 0.05}))
	}
	results := playCarriers(t, args...)
	for name, result := range results {
		t.Logf("%s: %s", name, result)
	}
	for _, carrier := range []string{"webtransport", "websocket"} {
		assert.Equal(t, "server-key token-invalid protocol origin", results["refusals, "+carrier])
		assert.Equal(t, "ok", results["reconnect, "+carrier])
		assert.Regexp(t, "^messages ", results["exchange, "+carrier])
	}
	if toolchain.Long() {
		assert.Regexp(t, "^messages ", results["exchange, loss beneath QUIC"])
	}
	assert.Regexp(t, "^playing ", results["fallback"])
	assert.Regexp(t, "^an unflushed ", results["hidden"])
	assert.Regexp(t, "^an unflushed ", results["hidden, no Worker"])
	assert.Empty(t, results["uncaught"])
}

func carrierFile(t *testing.T, name string) string {
	return filepath.Join(toolchain.TypeScript(t), "test", "carriers", name)
}

// playCarriers runs Node, and returns the result of each scenario.
func playCarriers(t *testing.T, args ...string) (results map[string]string) {
	cmd := toolchain.Command(t, "node", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(out, &results))
	return results
}

// serveEcho starts the server of test/carriers/scenarios.ts on loopback, and returns its description as JSON.
// WebTransport's packets cross the link each way.
func serveEcho(t *testing.T, script string, link netsim.Link) string {
	download := make([]byte, 2_000_000)
	for i := range download {
		download[i] = byte(i % 251)
	}
	signer := reliable.GenerateTokenSigner()
	srv, err := reliable.Listen("127.0.0.1:0", reliable.Config{
		Protocol:  "echo/1",
		Channels:  []reliable.Channel{{Mode: reliable.ReliableOrdered}, {Mode: reliable.ReliableOrdered, Bulk: true, MaxMessage: len(download)}},
		TokenKeys: []reliable.TokenKey{signer.Public()},
		Timeout:   time.Minute,
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = srv.Close() })
	go echoUntilClosed(srv, download)

	gate := newUDPGate(t, link)
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", r.FormValue("policy"))
		_, _ = fmt.Fprint(w, "<!doctype html><title>Carriers</title>")
	})
	mux.HandleFunc("/scenarios.mjs", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, script) })
	mux.HandleFunc("/udp", func(_ http.ResponseWriter, r *http.Request) { gate.shut.Store(r.FormValue("pass") != "true") })
	// A connection replaces one with the same token, so each gets its own.
	var users atomic.Int64
	mux.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) {
		token, err := signer.Issue(reliable.Token{User: fmt.Sprint(users.Add(1)), Server: srv.PublicKey(), Expires: time.Now().Add(time.Hour)})
		assert.NoError(t, err)
		_, _ = w.Write(token)
	})
	site, err := web.Listen(srv, web.Config{Address: "127.0.0.1:0", Page: mux, WebTransportPort: gate.front.LocalAddr().(*net.UDPAddr).Port})
	require.NoError(t, err)
	port := site.Addr().(*net.TCPAddr).Port
	go gate.relay(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})

	description, err := json.Marshal(map[string]string{
		"address":        fmt.Sprint("http://127.0.0.1:", port),
		"foreignAddress": fmt.Sprint("http://localhost:", port),
		"serverKey":      srv.PublicKey().String(),
	})
	require.NoError(t, err)
	return string(description)
}

func echoUntilClosed(srv *reliable.Endpoint, download []byte) {
	for {
		select {
		case <-srv.Done():
			return
		case <-srv.Ready():
		}
		for ev := range srv.Poll() {
			// The client misses what could not be sent.
			if ev.Kind == reliable.Message && ev.Channel == 0 {
				_ = ev.Conn.Send(0, ev.Data)
			} else if ev.Kind == reliable.Message {
				_ = ev.Conn.Send(1, download)
			}
		}
		srv.Flush()
	}
}

// A udpGate relays UDP on loopback, and drops it silently while it is shut, as a firewall does.
type udpGate struct {
	front *netsim.Wrapped
	shut  atomic.Bool
}

func newUDPGate(t *testing.T, link netsim.Link) *udpGate {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	front := netsim.Wrap(socket, 1)
	require.NoError(t, front.SetLinks(link, link))
	t.Cleanup(func() { _ = front.Close() })
	return &udpGate{front: front}
}

// relay gives each client a socket of its own to the server, until the gate's socket closes.
func (g *udpGate) relay(server *net.UDPAddr) {
	backs := map[string]*net.UDPConn{}
	var answering sync.WaitGroup
	defer answering.Wait()
	for buf := make([]byte, 2048); ; {
		n, client, err := g.front.ReadFrom(buf)
		if err != nil {
			return
		}
		back := backs[client.String()]
		if back == nil {
			if back, err = net.DialUDP("udp", nil, server); err != nil {
				return
			}
			defer back.Close()
			backs[client.String()] = back
			answering.Go(func() { g.answer(back, client) })
		}
		if !g.shut.Load() {
			_, _ = back.Write(buf[:n])
		}
	}
}

func (g *udpGate) answer(back *net.UDPConn, client net.Addr) {
	for buf := make([]byte, 2048); ; {
		n, err := back.Read(buf)
		if err != nil {
			return
		}
		if !g.shut.Load() {
			_, _ = g.front.WriteTo(buf[:n], client)
		}
	}
}
