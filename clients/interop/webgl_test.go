package interop

import (
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

const webGLSource = unityPackage + "/Runtime/Transport/Driver/WebGL"

// An assembly lists the name of each type, namespace and method that it uses, with a zero after it.
func TestAWebGLBuildUsesNoThreadOrSocket(t *testing.T) {
	webGL := readText(t, toolchain.BuildCSharp(t, "../tests/webgl/WebGL.csproj"), "WebGL.dll")
	native := readText(t, toolchain.BuildCSharp(t, "../tests/Interop.csproj"), "Interop.dll")
	for _, name := range []string{"System.Net.Sockets", "System.Net.WebSockets", "System.Threading.Tasks", "Dns", "ThreadStart", "Sleep", "WaitOne"} {
		assert.True(t, strings.Contains(native, name+"\x00"), "a native build has %s", name)
		assert.False(t, strings.Contains(webGL, name+"\x00"), "a WebGL build has %s", name)
	}
	assert.True(t, strings.Contains(webGL, "GamewireOpen\x00"))
}

func TestTheJslibHasWhatCSharpImports(t *testing.T) {
	arities := func(pattern, source string) map[string]int {
		found := map[string]int{}
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(source, -1) {
			found[m[1]] = len(strings.FieldsFunc(m[2], func(c rune) bool { return c == ',' }))
		}
		return found
	}
	imported := arities(`extern \w+ (\w+)\((.*)\)`, readText(t, webGLSource, "BrowserDriver.cs")+readText(t, webGLSource, "BrowserWebSocket.cs"))
	require.NotEmpty(t, imported)
	assert.Equal(t, imported, arities(`(?m)^  (\w+): function \((.*)\)`, readText(t, webGLSource, "Gamewire.jslib")))
}

func TestTheJslibWorksInAHiddenChromiumTab(t *testing.T) {
	toolchain.TypeScript(t) // for puppeteer
	chromium := toolchain.Find(t, "chromium")
	srv := (&rig{T: t}).listen(reliable.Config{})
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html><title>WebGL</title>")
	})
	mux.HandleFunc("/flood", flood)
	site := must(web.Listen(srv, web.Config{Address: "127.0.0.1:0", Page: mux, NoWebTransport: true}))

	seen := toolchain.Run(t, "node", filepath.Join("..", "tests", "webgl", "jslib.mjs"), chromium, fmt.Sprint(site.Addr().(*net.TCPAddr).Port))
	assert.JSONEq(t, `{
		"hidden": true, "emptyQueue": -1, "replies": 10, "pastCapacity": 0, "socketsLeft": 0,
		"key": "`+strings.TrimPrefix(srv.PublicKey().String(), "gw1-public-")+`",
		"tooLarge": 1009, "origin": 4403, "notFound": 1006, "refusedAddress": -1,
		"buffered": 262144, "queued": 1024, "lastQueued": 1999, "endBeforeReading": 0, "endAfterReading": 1001
	}`, seen)
}

// flood waits for a message, sends 2,000 numbered ones and two that are no datagrams, and closes.
func flood(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"gamewire"}})
	if err != nil {
		return
	}
	// The page misses whatever fails here.
	_, _, _ = conn.Read(r.Context())
	for n := range 2000 {
		_ = conn.Write(r.Context(), websocket.MessageBinary, pattern(n, 4))
	}
	_ = conn.Write(r.Context(), websocket.MessageText, []byte("text"))
	_ = conn.Write(r.Context(), websocket.MessageBinary, make([]byte, 1453))
	_ = conn.Close(websocket.StatusGoingAway, "")
}
