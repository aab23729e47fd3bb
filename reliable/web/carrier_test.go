//go:build !js

package web

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func TestMessagesCrossEachCarrierBothWays(t *testing.T) {
	for _, carrier := range carriers {
		t.Run(carrier, func(t *testing.T) {
			r := newRig(t, reliable.Config{}, Config{})
			client, near, far := r.connect(r.socket(carrier))
			random := rand.NewChaCha8([32]byte{})
			for _, size := range []int{1, 1000, 50_000} {
				message := make([]byte, size)
				_, _ = random.Read(message)
				require.NoError(t, near.Send(0, message))
				client.Flush()
				require.Equal(t, message, r.next(r.endpoint).Data)
				require.NoError(t, far.Send(0, message))
				r.endpoint.Flush()
				require.Equal(t, message, r.next(client).Data)
			}
			require.NoError(t, r.endpoint.Close())
			require.ErrorIs(t, r.next(client).Err, reliable.ErrShutdown)
		})
	}
}

func TestAConnectionMovesBetweenCarriersAndLosesNothing(t *testing.T) {
	r := newRig(t, reliable.Config{}, Config{})
	client, _, far := r.connect(r.socket("udp"))
	for _, carrier := range []string{"websocket", "websocket", "webtransport", "websocket", "udp"} {
		before := far.Peer().String()
		for n := range 50 {
			require.NoError(t, far.Send(0, []byte{byte(n), 999: 0}))
		}
		require.NoError(t, client.Rebind(r.socket(carrier)))
		r.endpoint.Flush()
		for n := range 50 {
			require.Equal(t, []byte{byte(n), 999: 0}, r.next(client).Data)
		}
		r.eventually(func() bool { return far.Peer().String() != before })
		require.Equal(t, carrier, far.Peer().Network())
		require.Equal(t, "127.0.0.1", far.RemoteAddr().Addr().String())
	}
}

func TestAClientThatStopsReadingHoldsLittleAndBlocksNobody(t *testing.T) {
	r := newRig(t, reliable.Config{Timeout: time.Minute}, Config{})
	slow := r.overWebSocket(r.webSocket(nil))
	var deaf sync.Mutex
	receive := slow.receive
	slow.receive = func() ([]byte, error) {
		deaf.Lock()
		deaf.Unlock() //nolint:staticcheck // it is a gate
		return receive()
	}
	slowClient, _, slowEnd := r.connect(slow)
	client, _, far := r.connect(r.socket("websocket"))

	deaf.Lock()
	hear := sync.OnceFunc(deaf.Unlock)
	defer hear()
	const rounds, size = 200, 10_000
	for n := range rounds {
		require.NoError(t, slowEnd.Send(0, []byte{byte(n), size: 0}))
		require.NoError(t, far.Send(0, []byte{byte(n)}))
		r.endpoint.Flush()
		require.Equal(t, []byte{byte(n)}, r.next(client).Data)
	}
	assert.Less(t, slowEnd.Stats().BytesSent, uint64(rounds*size/10))
	hear()
	for n := range rounds {
		require.Equal(t, []byte{byte(n), size: 0}, r.next(slowClient).Data)
	}
}

// A stuckPipe takes nothing, as a socket whose kernel buffer is full.
type stuckPipe struct {
	context.Context
	cancel context.CancelFunc
	first  chan []byte
}

func (p stuckPipe) read() ([]byte, closeCode) {
	select {
	case datagram := <-p.first:
		return datagram, 0
	case <-p.Done():
		return nil, closeGoingAway
	}
}

func (p stuckPipe) write([]byte)    { <-p.Done() }
func (p stuckPipe) close(closeCode) { <-p.Done() }
func (p stuckPipe) abort()          { p.cancel() }

func TestASocketThatTakesNothingHasAShortQueueAndStillCloses(t *testing.T) {
	h := newHub(newPending(4), time.Hour)
	h.options.Links = new(carrier.Links)
	p := stuckPipe{first: make(chan []byte, 1)}
	p.Context, p.cancel = context.WithCancel(t.Context())
	p.first <- []byte{1}
	require.True(t, h.begin())
	go func() {
		defer h.end()
		h.carry(p, "stuck", unknownAddr, wire.Link{})
	}()
	arrived, _, err := h.Read()
	require.NoError(t, err)
	path := arrived[0].Path
	var batch carrier.Batch
	for range 1000 {
		batch.Add(make([]byte, 1200), path)
	}
	taken := batch.Len() - h.Write(&batch)
	assert.LessOrEqual(t, taken, maxQueuedUnconnected+1)
	path.Socket().Retain()
	taken += batch.Len() - h.Write(&batch)
	assert.InDelta(t, maxQueued, taken, 1)
	assert.True(t, path.Socket().Backlogged())
	require.NoError(t, h.Close())
}

func TestClosingTheEndpointEndsEverySocketAndGoroutine(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Run("with a socket at each stage", func(t *testing.T) {
		r := newRig(t, reliable.Config{}, Config{HandshakeTimeout: time.Hour})
		silent := r.tcp()
		idle := r.webSocket(nil)
		conn := r.quic()
		session, err := r.session(nil)
		require.NoError(t, err)
		r.connect(r.socket("websocket"))
		r.connect(r.socket("webtransport"))

		require.NoError(t, r.endpoint.Close())
		r.expectClosed(silent)
		assert.EqualValues(t, 1001, r.closeCode(idle))
		r.eventually(func() bool { return conn.Context().Err() != nil && session.Context().Err() != nil })
		tcp, udp, err := listenBoth(r.host, true)
		require.NoError(t, err)
		require.NoError(t, errors.Join(tcp.Close(), udp.Close()))

		_, err = Listen(r.endpoint, Config{Address: r.host})
		require.ErrorIs(t, err, reliable.ErrEndpointClosed)
	})
	goleak.VerifyNone(t, before)
}

func get(t *testing.T, client *http.Client, url string, header http.Header) (*http.Response, string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header = header
	request.Close = true
	response, err := client.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response, string(body)
}

func TestAHandlerServesOnAMuxOfTheCallers(t *testing.T) {
	r := newEndpoint(t, reliable.Config{})
	handler, err := NewHandler(r.endpoint, Config{})
	require.NoError(t, err)
	own := httptest.NewServer(handler)
	defer own.Close()
	r.host = own.Listener.Addr().String()

	response, body := get(t, own.Client(), own.URL, nil)
	assert.JSONEq(t, `{"gamewire": 1}`, body)
	assert.Equal(t, "no-store", response.Header.Get("Cache-Control"))
	assert.Equal(t, "*", response.Header.Get("Access-Control-Allow-Origin"))
	r.connect(r.socket("websocket"))

	require.NoError(t, r.endpoint.Close())
	response, _ = get(t, own.Client(), own.URL, nil)
	assert.Equal(t, http.StatusServiceUnavailable, response.StatusCode)
}

func TestAPageOnTheCallersPortMayUseWebTransportOnAnother(t *testing.T) {
	r := newEndpoint(t, reliable.Config{})
	handler, err := NewHandler(r.endpoint, Config{Address: "127.0.0.1:0"})
	require.NoError(t, err)
	own := httptest.NewServer(handler)
	defer own.Close()
	r.host = own.Listener.Addr().String()
	_, err = r.session(http.Header{"Origin": {own.URL}})
	require.NoError(t, err)
	_, err = r.session(http.Header{"Origin": {"http://127.0.0.1:1"}})
	require.ErrorContains(t, err, "403")
}

func TestARealCertificateServesBothCarriersAndHasNoHashes(t *testing.T) {
	trusted := httptest.NewTLSServer(nil) // only for its certificate
	trusted.Close()
	client := trusted.Client()
	r := newRig(t, reliable.Config{}, Config{TLS: &tls.Config{Certificates: trusted.TLS.Certificates}, HandshakeTimeout: 2 * time.Second})
	silent := r.tcp()
	_, port, _ := net.SplitHostPort(r.host)
	_, body := get(t, client, "https://"+r.host+Path, nil)
	assert.JSONEq(t, `{"gamewire": 1, "webTransport": {"port": `+port+`}}`, body)

	conn, _, err := websocket.Dial(r.ctx, "wss://"+r.host+Path, &websocket.DialOptions{HTTPClient: client})
	require.NoError(t, err)
	r.connect(r.overWebSocket(conn))

	dialer := &webtransport.Transport{
		TLSClientConfig: &tls.Config{RootCAs: client.Transport.(*http.Transport).TLSClientConfig.RootCAs},
		QUICConfig:      &quic.Config{EnableDatagrams: true, EnableStreamResetPartialDelivery: true},
	}
	defer dialer.Close()
	_, session, err := dialer.Dial(r.ctx, "https://"+r.host+Path, http.Header{"Origin": {"https://" + r.host}})
	require.NoError(t, err)
	require.NoError(t, session.CloseWithError(0, ""))
	r.expectClosed(silent)
}

func TestOwnCertificatesSuitBrowsersAndArePublishedAhead(t *testing.T) {
	var own certificates
	var published [][]byte
	serials := map[string]bool{}
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	check := func() []byte {
		present, hashes, err := own.at(now)
		require.NoError(t, err)
		leaf, err := x509.ParseCertificate(present.Certificate[0])
		require.NoError(t, err)
		require.Equal(t, elliptic.P256(), leaf.PublicKey.(*ecdsa.PublicKey).Curve)
		require.NotEmpty(t, leaf.Extensions)
		require.Less(t, leaf.NotAfter.Sub(leaf.NotBefore), 14*24*time.Hour)
		require.WithinRange(t, now, leaf.NotBefore.Add(24*time.Hour), leaf.NotAfter.Add(-24*time.Hour))
		serials[leaf.SerialNumber.String()] = true
		sum := sha256.Sum256(leaf.Raw)
		require.Contains(t, hashes, sum[:])
		published = hashes
		return sum[:]
	}
	check()
	for range 30 * 24 {
		now = now.Add(time.Hour)
		earlier := published
		require.Contains(t, earlier, check())
	}
	assert.Len(t, serials, 7)
	for _, jump := range []time.Duration{1000 * time.Hour, -5000 * time.Hour} {
		now = now.Add(jump)
		check()
	}
}

func TestFilesAreServedButNotDotFilesOrLists(t *testing.T) {
	files := fstest.MapFS{"index.html": {Data: []byte("page")}, ".env": {}, "art/.git/config": {}, "art/ship.png": {}}
	r := newRig(t, reliable.Config{}, Config{Files: files})
	for path, want := range map[string]int{"/": 200, "/art/ship.png": 200, "/.env": 404, "/art/.git/config": 404, "/art/": 404} {
		response, _ := get(t, http.DefaultClient, "http://"+r.host+path, nil)
		assert.Equal(t, want, response.StatusCode, path)
	}
}

func TestPageGetsWhatFilesLacksOrHides(t *testing.T) {
	files := fstest.MapFS{"index.html": {Data: []byte("file")}, ".env": {Data: []byte("secret")}, "art/ship.png": {Data: []byte("file")}}
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("page")) })
	r := newRig(t, reliable.Config{}, Config{Files: files, Page: page})
	for path, want := range map[string]string{
		"/": "file", "/index.html": "file", "/art/ship.png": "file",
		"/login": "page", "/.env": "page", "/art/../.env": "page", "/../.env": "page", "/art/": "page",
	} {
		_, body := get(t, http.DefaultClient, "http://"+r.host+path, nil)
		assert.Equal(t, want, body, path)
	}
}

func TestABadConfigNamesItsFault(t *testing.T) {
	r := newEndpoint(t, reliable.Config{})
	const free = "127.0.0.1:0"
	for want, cfg := range map[string]Config{
		"Address is empty":    {},
		"UDP port of its own": {Address: r.endpoint.LocalAddr().String()},
		"in Origins":          {Address: free, Origins: []string{"example.com"}},
		"with no path":        {Address: free, Origins: []string{"https://*example.com"}},
		"in Proxies":          {Address: free, Proxies: []string{"localhost"}},
		"no certificate":      {Address: free, TLS: new(tls.Config)},
		"MaxPending":          {Address: free, MaxPending: -1},
		"HandshakeTimeout":    {Address: free, HandshakeTimeout: 10},
	} {
		_, err := Listen(r.endpoint, cfg)
		assert.ErrorContains(t, err, want)
	}
}

func TestNoOtherLibraryPackageLinksQUICOrWebSocket(t *testing.T) {
	list := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
		command.Dir = "../.."
		out, err := command.Output()
		require.NoError(t, err)
		return string(out)
	}
	others := list("-deps", "./reliable", "./reliable/metrics", "./netsim", "./game/scene", "./game/room", "./game/fleet")
	ours := list("-deps", "./reliable/web")
	for _, library := range []string{"github.com/quic-go/", "github.com/coder/websocket"} {
		assert.Contains(t, ours, library)
		assert.NotContains(t, others, library)
	}
}
