package site

import (
	"fmt"
	"net/http"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/server"
)

const (
	listedRooms  = 8
	truthBacklog = 20 // ticks that wait for a slow page, before newer ones are dropped
)

// tools show and change what no player should.
type tools struct{ game *server.Server }

// serveTruth sends each tick of a player's battles. It takes a WebSocket, which
// does not count against the six connections that a browser allows a host.
func (t tools) serveTruth(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Query().Get("name")
	if name == "" {
		http.Error(w, "say whose battle to show, as in /truth?name=player", http.StatusBadRequest)
		return
	}
	socket, err := websocket.Accept(w, r, nil) // which refuses another origin
	if err != nil {
		return // it has answered
	}
	defer func() { _ = socket.CloseNow() }()
	ticks := make(chan *proto.Truth, truthBacklog)
	stop := t.game.Watch(name, func(truth *proto.Truth) {
		select {
		case ticks <- truth:
		default:
		}
	})
	defer stop()

	for ctx := socket.CloseRead(r.Context()); err == nil; {
		select {
		case truth := <-ticks:
			var encoded bitstream.Writer
			truth.Encode(&encoded)
			if err = encoded.Err(); err == nil {
				err = socket.Write(ctx, websocket.MessageBinary, encoded.Bytes())
			}
		case <-ctx.Done():
			return
		}
	}
}

func (t tools) serveRooms(w http.ResponseWriter, _ *http.Request) {
	all, listed := t.game.Host.Rooms(), []object{}
	for _, r := range all[:min(len(all), listedRooms)] {
		s := r.Status()
		listed = append(listed, object{
			"name": fmt.Sprint(s.Name, " ", r.ID()), "players": s.Players,
			"periodMs": s.Period.Seconds() * 1000, "load": s.Load, "ticks": s.Ticks, "late": s.Late,
		})
	}
	writeJSON(w, listed)
}

func (t tools) tune(w http.ResponseWriter, r *http.Request) {
	var change struct {
		Class, Value *float64
		Name         string
	}
	if !readJSON(w, r, &change) {
		return
	}
	if !isWhole(change.Class) || !isWhole(change.Value) {
		http.Error(w, "a figure's class and value must be whole numbers", http.StatusBadRequest)
		return
	}
	if err := t.game.Tune(int(*change.Class), change.Name, int(*change.Value)); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func isWhole(n *float64) bool { return n != nil && *n == float64(int(*n)) }

func (t tools) resetTuning(w http.ResponseWriter, _ *http.Request) {
	t.game.ResetTuning()
	w.WriteHeader(http.StatusNoContent)
}
