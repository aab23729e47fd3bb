package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

func TestTypeScriptInBrowsers(t *testing.T) {
	script := toolchain.BundleTypeScript(t, filepath.Join(toolchain.TypeScript(t), "test", "browser", "game.ts"), "browser")
	b := newBattlefield()
	page := fstest.MapFS{
		"index.html": {Data: []byte("<!doctype html><title>Battle</title>")},
		"game.mjs":   {Data: must(os.ReadFile(script))},
		"truth.txt":  {Data: []byte(b.truth().String())},
	}
	for _, kind := range []string{"chromium", "firefox"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			browser := toolchain.StartBrowser(t, kind)
			for _, carrier := range []string{"webtransport", "websocket"} {
				srv := must(reliable.Listen("127.0.0.1:0", reliable.Config{
					Channels: []reliable.Channel{{Mode: reliable.UnreliableSequenced}, {Mode: reliable.UnreliableSequenced}},
					Timeout:  patience,
				}))
				t.Cleanup(func() { _ = srv.Close() })
				address := "http://" + must(web.Listen(srv, web.Config{Address: "127.0.0.1:0", Files: page})).Addr().String()
				var serving sync.WaitGroup
				serving.Go(func() { streamBattle(&rig{T: t}, b, srv, carrier) })
				t.Cleanup(serving.Wait)

				tab := browser.Open(address, "")
				var summary string
				tab.Evaluate(fmt.Sprintf(`import("/game.mjs").then((game) => game.watchBattle(%q))`, carrier), &summary)
				t.Log(carrier, ": ", summary)

				var outcomes []string
				tab.Evaluate(fmt.Sprintf(`import("/game.mjs").then((game) => game.dialWithEachSchema(%q, %q))`, serveDepot(t, address), carrier), &outcomes)
				assert.Equal(t, []string{"connected", "protocol"}, outcomes)
				tab.Close()
			}
		})
	}
}

// streamBattle is battle for one client of a web carrier, until that leaves or the test ends.
func streamBattle(r *rig, b *battlefield, srv *reliable.Endpoint, carrier string) {
	var worlds [2]*replicate.World
	var senders [2]*replicate.Sender
	var sizes [2]int
	for channel := range worlds {
		worlds[channel] = must(replicate.NewWorld(replicate.Config{Fields: b.fields, Plain: channel == 1}))
		senders[channel] = worlds[channel].NewSender()
	}
	defer func() { assert.Less(r, sizes[0], sizes[1], "a model was taught and used") }()
	var conn *reliable.Conn
	for ticks := time.Tick(33 * time.Millisecond); r.Context().Err() == nil; <-ticks {
		for ev := range srv.Poll() {
			switch ev.Kind {
			case reliable.Connected:
				conn = ev.Conn
				assert.Equal(r, carrier, conn.Peer().Network())
			case reliable.Delivered:
				senders[ev.Channel].Ack(ev.Tag)
			case reliable.Closed:
				return
			default:
			}
		}
		if conn == nil {
			continue
		}
		for channel, world := range worlds {
			b.advance(r, world)
			for _, m := range must(senders[channel].Encode(replicate.View{All: true}, replicate.Unlimited)) {
				_ = conn.SendTracked(channel, m.Data, m.Tag) // one that is refused is as good as lost
				sizes[channel] += len(m.Data)
			}
		}
		srv.Flush()
	}
}

// serveDepot runs an empty scene for the pages of an origin, and returns its web address.
func serveDepot(t *testing.T, origin string) string {
	srv := must(scene.Listen("127.0.0.1:0", depot.Schema, scene.ServerConfig{Web: web.Config{Address: "127.0.0.1:0", Origins: []string{origin}}}))
	must(srv.Open(scene.Config{}, func(*scene.Scene) {}))
	var running sync.WaitGroup
	running.Go(func() { _ = srv.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return "http://" + srv.WebAddr.String()
}
