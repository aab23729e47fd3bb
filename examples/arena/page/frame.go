package page

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/gamewire/gamewire/examples/arena/client"
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/examples/arena/server"
)

// An object is part of the JSON that static/types.d.ts describes.
type object = map[string]any

// truth is the server's latest tick, and its recent shots.
type truth struct {
	vehicles map[uint64]proto.Vehicle
	tracers  []client.Tracer
}

func (t *truth) add(tick server.Truth, now time.Time) {
	t.vehicles = tick.Vehicles
	t.tracers = slices.DeleteFunc(t.tracers, func(old client.Tracer) bool { return now.Sub(old.At) >= client.TracerLife })
	for _, shot := range tick.Shots {
		t.tracers = append(t.tracers, client.Tracer{Shot: shot, At: now})
	}
}

func (p *Page) serveField(w http.ResponseWriter, _ *http.Request) {
	var walls, classes []object
	for _, wall := range rules.Walls {
		walls = append(walls, object{"min": wall.Min, "max": wall.Max})
	}
	for _, spec := range rules.Specs {
		classes = append(classes, object{"name": spec.Name, "radius": spec.Radius, "health": spec.Health, "sight": spec.Sight})
	}
	data, err := p.marshal(func() any {
		return object{"width": rules.Width, "height": rules.Height, "walls": walls, "classes": classes, "controls": p.controls}
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(data) // it fails only if the browser has gone
}

func (p *Page) frame(now time.Time) object {
	if p.view == nil {
		return object{"me": 0, "truth": picture(nil, nil, now), "view": picture(nil, nil, now)}
	}
	var actual []client.Shown
	for _, id := range slices.Sorted(maps.Keys(p.truth.vehicles)) {
		actual = append(actual, client.Shown{ID: id, Vehicle: p.truth.vehicles[id]})
	}
	return object{
		"me":    p.view.Me.ID,
		"truth": picture(actual, p.truth.tracers, now),
		"view":  picture(append(slices.Clip(p.view.Others), p.view.Me), p.view.Tracers, now),
	}
}

var outcomes = [...]string{proto.Miss: "miss", proto.Hit: "hit", proto.Repair: "repair"}

func picture(shown []client.Shown, tracers []client.Tracer, now time.Time) object {
	vehicles, shots := []object{}, []object{}
	for _, v := range shown {
		vehicles = append(vehicles, object{
			"id": v.ID, "class": v.Class, "team": v.Team, "at": v.Position, "heading": v.Heading, "turret": v.Turret, "health": v.Health,
		})
	}
	for _, t := range tracers {
		kind := outcomes[t.Outcome]
		if t.Predicted {
			kind = "predicted"
		}
		age := min(now.Sub(t.At).Seconds()/client.TracerLife.Seconds(), 1)
		shots = append(shots, object{"from": t.From, "to": t.To, "kind": kind, "age": age})
	}
	return object{"vehicles": vehicles, "shots": shots}
}
