package server

import (
	"cmp"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
)

// boardEvery is the number of ticks between scoreboards.
const boardEvery = 100

func (b *battle) keepScore() {
	if b.Tick() == b.endTick {
		b.finish()
	}
	if b.board.Over || (b.Tick()+b.Room().ID())%boardEvery == 0 {
		b.Broadcast(b.scoreboard())
	}
}

// finish rates the fighters, and sends them back to the garage.
func (b *battle) finish() {
	b.board.Over = true
	means := b.meanRatings()
	for i, score := range b.scoreboard().Scores {
		f := b.fighters[i]
		f.score.Medals = score.Medals
		lead := cmp.Compare(b.board.Kills[f.Team], b.board.Kills[1-f.Team])
		verdict := [...]proto.Verdict{proto.Defeat, proto.Draw, proto.Victory}[1+lead]
		share := float64(b.Tick()-f.joined) / float64(b.endTick)
		b.settle(f, verdict, rules.RatingChange(means[f.Team], means[1-f.Team], 0.5+0.5*float64(lead), share))
	}
	b.Room().Close()
}

func (b *battle) scoreboard() *proto.Scoreboard {
	b.board.EndTick, b.board.Scores = uint32(b.endTick), b.board.Scores[:0]
	for _, f := range b.fighters {
		b.board.Scores = append(b.board.Scores, f.score)
	}
	rules.Award(b.board.Scores)
	return &b.board
}

// meanRatings returns each team's. That of an empty team is a newcomer's.
func (b *battle) meanRatings() (means [2]float64) {
	var sums, sizes [2]float64
	for _, f := range b.fighters {
		sums[f.Team] += float64(f.score.Rating - rules.FirstRating)
		sizes[f.Team]++
	}
	for team := range means {
		means[team] = rules.FirstRating + sums[team]/max(sizes[team], 1)
	}
	return means
}

// settle changes a fighter's rating. The garage tells it the result, even if it is away now.
func (b *battle) settle(f *fighter, verdict proto.Verdict, change int8) {
	f.score.Change = int8(max(int16(change), -f.score.Rating)) // no rating is below zero
	playerOf(f.seat).account.record(&proto.Result{Verdict: verdict, Kills: b.board.Kills, Score: f.score})
}
