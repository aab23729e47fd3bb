package scene_test

import (
	"io"
	"net/http"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable/web"
)

func TestOneSettingServesThePageAndTheWebCarriers(t *testing.T) {
	setting := web.Config{Address: "127.0.0.1:0", Files: fstest.MapFS{"index.html": {Data: []byte("the page")}}}
	srv, err := scene.Listen("127.0.0.1:0", yard.Schema, scene.ServerConfig{Web: setting})
	require.NoError(t, err)
	defer srv.Endpoint.Close()
	for path, want := range map[string]string{"/": "the page", "/gamewire": `"webTransport"`} {
		response, err := http.Get("http://" + srv.WebAddr.String() + path)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Contains(t, string(body), want)
	}

	_, err = srv.Open(scene.Config{Web: setting}, func(*scene.Scene) {})
	require.ErrorContains(t, err, "ServerConfig.Web")
	err = scene.Serve(t.Context(), "127.0.0.1:0", yard.Schema, scene.Config{Web: web.Config{}}, func(*scene.Scene) {})
	require.ErrorContains(t, err, "Address is empty")

	socket, err := netsim.New(1).Listen(address)
	require.NoError(t, err)
	_, err = scene.NewServer(socket, yard.Schema, scene.ServerConfig{Web: setting})
	require.ErrorContains(t, err, "simulated network")
}
