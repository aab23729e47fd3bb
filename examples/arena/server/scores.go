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
		b.board.Over = true
		means := b.meanRatings()
		for _, f := range b.fighters {
			own, enemy := b.board.Kills[f.Team], b.board.Kills[1-f.Team]
			b.settle(f, 0.5+0.5*float64(cmp.Compare(own, enemy)), means)
		}
		b.Room().Close()
	}
	if b.board.Over || (b.Tick()+b.Room().ID())%boardEvery == 0 {
		b.Broadcast(b.scoreboard())
	}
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

// settle changes a fighter's rating by its result.
func (b *battle) settle(f *fighter, result float64, means [2]float64) {
	share := float64(b.Tick()-f.joined) / float64(b.endTick)
	f.score.Change = rules.RatingChange(means[f.Team], means[1-f.Team], result, share)
	b.rate(f.score.Name, f.score.Change)
}
