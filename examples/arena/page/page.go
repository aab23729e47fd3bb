// Package page lets a person play through a real client, from a browser. The
// browser only draws and reads keys: all of the networking is the Go client's.
package page

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"github.com/gamewire/gamewire/examples/arena/client"
	"github.com/gamewire/gamewire/examples/arena/server"
	"github.com/gamewire/gamewire/netsim"
)

//go:embed static
var static embed.FS

const (
	framePeriod  = time.Second / 60
	panelsPeriod = time.Second / 5
)

// A Page is an http.Handler for one player.
type Page struct {
	http.Handler
	name string
	link *netsim.Wrapped
	game *server.Server

	mu       sync.Mutex
	client   *client.Client
	controls controls
	view     *client.View // nil outside a battle
	truth    truth
	figures  figures
	streams  int
}

// New returns the page of a client whose socket is link. The server is there to show the truth.
func New(name string, c *client.Client, link *netsim.Wrapped, game *server.Server) (*Page, error) {
	files, err := fs.Sub(static, "static")
	if err != nil {
		return nil, err
	}
	p := &Page{name: name, client: c, link: link, game: game}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /field", p.serveField)
	mux.HandleFunc("GET /events", p.serveEvents)
	p.routeActions(mux)
	p.Handler = mux

	game.Watch(name, func(t server.Truth) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.truth.add(t, time.Now())
	})
	return p, p.setControls(controls{RTT: 100, Interpolation: true, Prediction: true, Rewind: true})
}

// Run gives the client its frames until ctx ends.
func (p *Page) Run(ctx context.Context) {
	for tick := time.Tick(framePeriod); ctx.Err() == nil; <-tick {
		p.mu.Lock()
		p.view = p.client.Update()
		p.figures.observe(p.view, p.client.Stats().Corrections, time.Now())
		p.mu.Unlock()
	}
}

// serveEvents streams frames and panels, as server-sent events.
func (p *Page) serveEvents(w http.ResponseWriter, r *http.Request) {
	p.countStream(+1)
	defer p.countStream(-1)
	w.Header().Set("Content-Type", "text/event-stream")
	frames, panels := time.Tick(framePeriod), time.Tick(panelsPeriod)
	for err := error(nil); err == nil; {
		select {
		case <-frames:
			err = p.send(w, "frame", func() any { return p.frame(time.Now()) })
		case <-panels:
			err = p.send(w, "panels", func() any { return p.panels() })
		case <-r.Context().Done():
			return
		}
	}
}

// countStream lets go of the keys when the last browser goes.
func (p *Page) countStream(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.streams += change; p.streams == 0 {
		p.client.Controls = client.Controls{}
	}
}

func (p *Page) send(w http.ResponseWriter, event string, value func() any) error {
	data, err := p.marshal(value)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, data); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

// marshal holds the lock only for as long as it must: a slow browser may not hold up the client.
func (p *Page) marshal(value func() any) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return json.Marshal(value())
}
