package referee_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/referee"
	"github.com/gamewire/gamewire/reliable"
)

const (
	ms  = time.Millisecond
	day = 24 * time.Hour
)

var (
	noon    = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	errDown = errors.New("the store is down")
)

// A table is a store that referees share, and that can fail.
type table struct {
	rows        map[string][]byte
	down        bool
	losesReply  bool
	whileUpdate func()
}

func newTable() *table { return &table{rows: map[string][]byte{}} }

func (s *table) Update(_ context.Context, user string, change func([]byte) ([]byte, error)) error {
	if s.whileUpdate != nil {
		s.whileUpdate()
	}
	if s.down {
		return errDown
	}
	row, err := change(s.rows[user])
	if err != nil {
		return err
	}
	if s.rows[user] = row; len(row) == 0 {
		delete(s.rows, user)
	}
	if s.losesReply {
		return errDown
	}
	return nil
}

func (s *table) Changes(_ context.Context, _ uint64, visit func(string, []byte)) (uint64, error) {
	if s.down {
		return 0, errDown
	}
	for user, row := range s.rows {
		visit(user, row)
	}
	return 0, nil
}

// A judge is a referee whose calls must succeed.
type judge struct {
	*referee.Referee
	t testing.TB
}

func newJudge(t testing.TB, cfg referee.Config) judge {
	cfg.Logger = slog.New(slog.DiscardHandler)
	if cfg.Store == nil {
		cfg.Store = new(referee.MemoryStore)
	}
	r, err := referee.New(t.Context(), cfg)
	require.NoError(t, err)
	return judge{r, t}
}

func (j judge) sync(now time.Time) {
	j.t.Helper()
	require.NoError(j.t, j.Sync(j.t.Context(), now))
}

// accuse reports a signal, and syncs.
func (j judge) accuse(now time.Time, user string, weight float64) {
	j.t.Helper()
	require.NoError(j.t, j.Report(now, user, "aim", weight))
	j.sync(now)
}

func (j judge) wave(now time.Time, list []referee.Case) []string {
	j.t.Helper()
	banned, err := j.Wave(j.t.Context(), now, list)
	require.NoError(j.t, err)
	return users(banned)
}

func (j judge) admit(now time.Time, user string) error {
	return j.Admit(now, reliable.Request{Token: &reliable.Token{User: user}})
}

func users(cases []referee.Case) (names []string) {
	for _, c := range cases {
		names = append(names, c.User)
	}
	return names
}
