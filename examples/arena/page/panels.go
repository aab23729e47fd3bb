package page

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gamewire/gamewire/examples/arena/client"
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/scene"
)

func (p *Page) panels() object {
	chat, rooms := []object{}, []object{}
	for _, line := range p.client.Chat {
		chat = append(chat, object{"name": line.Name, "text": line.Text})
	}
	all := p.game.Host.Rooms()
	for _, r := range all[:min(len(all), 8)] {
		s := r.Status()
		rooms = append(rooms, object{
			"name": fmt.Sprint(s.Name, " ", r.ID()), "players": s.Players,
			"period": milliseconds(s.Period), "load": s.Load, "ticks": s.Ticks, "late": s.Late,
		})
	}
	stats := p.client.Conn().Stats()
	return object{
		"status": p.status(), "canJoin": p.client.InGarage, "canLeave": p.view != nil,
		"boardTitle": p.boardTitle(), "scores": p.scores(), "rooms": rooms, "chat": chat,
		"figures": object{
			"rtt": milliseconds(stats.RTT), "loss": 100 * stats.Loss, "received": stats.ReceiveRate / 1000,
			"delay": milliseconds(p.figures.behind), "replays": len(p.figures.corrections), "hits": 100 * p.figures.hitRate(),
		},
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (p *Page) status() string {
	c := p.client
	switch {
	case c.Err != nil:
		return "Disconnected: " + c.Err.Error()
	case c.State() == scene.Away:
		return "The connection is lost. Dialling again…"
	case c.InGarage:
		return fmt.Sprintf("%s: in the garage, rated %d. Pick a vehicle and join a battle.", p.name, c.Rating)
	case p.view == nil:
		return "On the way…"
	}
	me := &p.view.Me
	left := time.Duration(max(int64(c.Board.EndTick)-int64(p.view.Tick), 0)) * rules.Period
	status := fmt.Sprintf("%s: %s, health %d, %v left", p.name, rules.Specs[me.Class].Name, me.Health, left.Round(time.Second))
	if c.Dilation() > 1 {
		status += fmt.Sprintf(". Time runs %.1f times slower", c.Dilation())
	}
	return status
}

func (p *Page) boardTitle() string {
	board, title := &p.client.Board, "Scoreboard"
	if board.Over {
		title = "Result"
	}
	return fmt.Sprintf("%s: blue %d, orange %d", title, board.Kills[0], board.Kills[1])
}

func (p *Page) scores() []object {
	rows := []object{}
	byMerit := func(a, b proto.Score) int {
		return cmp.Or(cmp.Compare(b.Kills, a.Kills), cmp.Compare(b.Damage, a.Damage))
	}
	for _, s := range slices.SortedStableFunc(slices.Values(p.client.Board.Scores), byMerit) {
		medals, rating := []string{}, fmt.Sprint(s.Rating)
		for _, medal := range rules.Medals {
			if s.Medals&medal.Flag != 0 {
				medals = append(medals, medal.Name)
			}
		}
		if p.client.Board.Over {
			rating += fmt.Sprintf(" %+d", s.Change)
		}
		rows = append(rows, object{
			"name": s.Name, "class": s.Class, "team": s.Team, "me": s.Name == p.name,
			"kills": s.Kills, "deaths": s.Deaths, "damage": s.Damage, "rating": rating, "medals": medals,
		})
	}
	return rows
}

// figures turns a client's totals into what the plots show.
type figures struct {
	behind      time.Duration
	corrections []time.Time // of the last second
	hits        []bool      // of the last 20 shots
	totals      [3]int      // corrections, shots and hits, as last seen
}

func (f *figures) observe(s *client.View, corrections uint64, now time.Time) {
	if s == nil {
		*f = figures{totals: [3]int{int(corrections)}}
		return
	}
	f.behind = s.Behind
	f.corrections = slices.DeleteFunc(f.corrections, func(at time.Time) bool { return now.Sub(at) > time.Second })
	for range int(corrections) - f.totals[0] {
		f.corrections = append(f.corrections, now)
	}
	for i := range s.Shots - f.totals[1] {
		f.hits = append(f.hits[max(len(f.hits)-19, 0):], i < s.Hits-f.totals[2])
	}
	f.totals = [...]int{int(corrections), s.Shots, s.Hits}
}

func (f *figures) hitRate() (rate float64) {
	for _, hit := range f.hits {
		if hit {
			rate += 1 / float64(len(f.hits))
		}
	}
	return rate
}
