package referee_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/game/referee"
)

func (j judge) ban(now time.Time, user string) {
	j.t.Helper()
	j.accuse(now, user, 100)
	require.Equal(j.t, []string{user}, j.wave(now, []referee.Case{j.Lookup(now, user)}))
}

func TestARefereeWithNoStoreFlagsButRefusesToBan(t *testing.T) {
	_, err := referee.New(t.Context(), referee.Config{WaveEvery: day})
	require.ErrorContains(t, err, "set Config.Store")

	j := judge{must(referee.New(t.Context(), referee.Config{})), t}
	j.accuse(noon, "eve", 100)
	require.Len(t, j.DryRun(noon), 1)
	_, err = j.Wave(t.Context(), noon, j.DryRun(noon))
	require.ErrorContains(t, err, "set Config.Store")
}

func TestEveryKindOfRecordReturnsToAnEmptyStoreUnchanged(t *testing.T) {
	store := golden()
	j := newJudge(t, referee.Config{Store: store})
	clear(store.rows)
	j.sync(noon.Add(day))
	assert.Equal(t, golden().rows, store.rows)
}

func TestALaterReleasesBanReturnsToAnEmptyStore(t *testing.T) {
	store := &table{rows: map[string][]byte{"eve": []byte(`{"v":2,"banned":"2030-01-01T12:00:00Z"}`)}}
	j := newJudge(t, referee.Config{Store: store})
	clear(store.rows)
	j.sync(noon)
	assert.Error(t, newJudge(t, referee.Config{Store: store}).admit(noon, "eve"))
}

func TestAReportLiftsNoBanWhenTheStoreIsLostJustBeforeItsWrite(t *testing.T) {
	store := newTable()
	j := newJudge(t, referee.Config{Store: store})
	j.ban(noon, "eve")
	store.whileUpdate = func() { clear(store.rows) }
	j.accuse(noon.Add(time.Minute), "eve", 1)
	assert.Error(t, j.admit(noon.Add(day), "eve"))
	assert.Error(t, newJudge(t, referee.Config{Store: store}).admit(noon.Add(day), "eve"))
}

func TestARefillThatFailsIsTakenUpAgain(t *testing.T) {
	store := newTable()
	j := newJudge(t, referee.Config{Store: store})
	j.accuse(noon, "ada", 1)
	j.ban(noon, "eve")
	j.ban(noon, "mallory")
	clear(store.rows)
	store.losesReply = true
	require.ErrorIs(t, j.Sync(t.Context(), noon), errDown)
	assert.Contains(t, store.rows, "eve", "bans go first")
	store.losesReply = false
	j.sync(noon)
	assert.Len(t, store.rows, 3)
}

func TestARefillUndoesNoPardon(t *testing.T) {
	for name, pardonedAt := range map[string]time.Time{"later": noon.Add(time.Hour), "by a slow clock": noon.Add(-time.Hour)} {
		for _, staleFirst := range []bool{false, true} {
			store, now := newTable(), noon.Add(400*day)
			cfg := referee.Config{Store: store}
			stale := newJudge(t, cfg)
			stale.ban(noon, "ada")
			admin := newJudge(t, cfg)
			require.NoError(t, admin.Pardon(t.Context(), pardonedAt, "ada"))
			admin.sync(now)

			clear(store.rows)
			if staleFirst {
				stale.sync(now)
			}
			admin.sync(now)
			stale.sync(now)
			for _, j := range []judge{admin, stale, newJudge(t, cfg)} {
				assert.Equal(t, referee.Case{User: "ada"}, j.Lookup(now, "ada"), name)
			}
		}
	}
}

func TestABanThatWasServedIsNotServedAgain(t *testing.T) {
	store := newTable()
	cfg := referee.Config{Store: store, WaveEvery: day, BanFor: day}
	j := newJudge(t, cfg)
	j.accuse(noon, "ada", 100)
	knowsFlag := newJudge(t, cfg)
	j.sync(noon.Add(day))
	knowsBan := newJudge(t, cfg)
	j.sync(noon.Add(2 * day))
	require.Empty(t, store.rows)

	knowsFlag.sync(noon.Add(2 * day))
	knowsBan.sync(noon.Add(2 * day))
	assert.Empty(t, store.rows)
}

func TestARefillCountsNoEvidenceTwice(t *testing.T) {
	store := newTable()
	cfg := referee.Config{Store: store}
	a := newJudge(t, cfg)
	a.accuse(noon, "ada", 10)
	backup := maps.Clone(store.rows)
	a.accuse(noon, "ada", 10)
	b := newJudge(t, cfg)
	store.rows = backup
	a.sync(noon)
	b.sync(noon)
	assert.Equal(t, 20.0, newJudge(t, cfg).Lookup(noon, "ada").Score)
}

func TestTheLastVerdictStandsWhateverTheStoreLoses(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		store, now, banned := newTable(), noon, false
		cfg := referee.Config{Store: store}
		judges := []judge{newJudge(t, cfg), newJudge(t, cfg), newJudge(t, cfg)}
		backups := []map[string][]byte{{}}
		syncAll := func() {
			for _, j := range append(judges, judges...) {
				j.sync(now)
			}
		}
		for range rapid.IntRange(1, 20).Draw(rt, "steps") {
			now = now.Add(time.Minute)
			j := judges[rapid.IntRange(0, len(judges)-1).Draw(rt, "judge")]
			switch rapid.SampledFrom([]string{"ban", "pardon", "report", "sync", "lose", "start"}).Draw(rt, "step") {
			case "ban":
				syncAll() // a verdict is on what is known
				j.ban(now, "ada")
				banned = true
			case "pardon":
				require.NoError(rt, j.Pardon(t.Context(), now, "ada"))
				banned = false
			case "report":
				j.accuse(now, "ada", 1)
			case "sync":
				j.sync(now)
			case "lose":
				store.rows = maps.Clone(rapid.SampledFrom(backups).Draw(rt, "backup"))
			case "start":
				judges = append(judges, newJudge(t, cfg))
			}
			backups = append(backups, maps.Clone(store.rows))
		}
		syncAll()
		for _, j := range append(judges, newJudge(t, cfg)) {
			require.Equal(rt, banned, j.admit(now, "ada") != nil)
		}
	})
}
