// Package site is the arena's HTTP side: the page's files, what a tab needs in
// order to join, and tools that only this machine may use. The game itself does
// not pass through it.
package site

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/gamewire/gamewire/examples/arena/server"
	"github.com/gamewire/gamewire/game/fleet"
)

// Config sets up the site. Only LAN may be left out.
type Config struct {
	Files     fs.FS
	Game      *server.Server
	Allocator *fleet.Allocator
	Metrics   http.Handler

	// Name is the first player's. The next ones have a number after it.
	Name string

	// Battle is how long a battle lasts.
	Battle time.Duration

	// LAN lets other machines load the page and play.
	LAN bool
}

// New returns the site's handler.
func New(cfg Config) http.Handler {
	desk := &desk{allocator: cfg.Allocator, name: cfg.Name, guests: map[string]*guest{}}
	tools := tools{cfg.Game}

	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(cfg.Files))
	mux.HandleFunc("GET /world", func(w http.ResponseWriter, r *http.Request) { writeJSON(w, describeWorld(cfg.Battle, isLocal(r))) })
	mux.HandleFunc("POST /seat", desk.serveSeat)
	mux.Handle("GET /truth", localOnly(tools.serveTruth))
	mux.Handle("GET /rooms", localOnly(tools.serveRooms))
	mux.Handle("POST /figures", localOnly(tools.tune))
	mux.Handle("DELETE /figures", localOnly(tools.resetTuning))
	mux.Handle("GET /metrics", localOnly(cfg.Metrics.ServeHTTP))
	return guard(mux, cfg.LAN)
}

// readJSON answers a bad request itself, and returns false.
func readJSON(w http.ResponseWriter, r *http.Request, into any) bool {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<10))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		http.Error(w, fmt.Sprint("the request is not understood: ", err), http.StatusBadRequest)
		return false
	}
	return true
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // it fails only if the browser has gone
}
