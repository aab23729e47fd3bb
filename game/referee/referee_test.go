package referee_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/game/referee"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

func TestEvidenceAddsUpAndHalvesEachHalfLife(t *testing.T) {
	j := newJudge(t, referee.Config{HalfLife: time.Hour})
	j.accuse(noon, "ada", 16)
	require.NoError(t, j.Report(noon.Add(time.Hour), "ada", "wall", 4))
	j.accuse(noon.Add(time.Hour), "ada", 2)
	assert.Equal(t, referee.Case{User: "ada", Score: 7, Evidence: map[string]float64{"aim": 5, "wall": 2}}, j.Lookup(noon.Add(2*time.Hour), "ada"))
	assert.Equal(t, referee.Case{User: "bob"}, j.Lookup(noon, "bob"))
}

func TestTheScoreDoesNotDependOnWhoReportsInWhatOrderOrOnFailures(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		store := newTable()
		cfg := referee.Config{Store: store, HalfLife: time.Hour, Threshold: 1000}
		judges, end, want := []judge{newJudge(t, cfg), newJudge(t, cfg)}, noon.Add(3*time.Hour), 0.0
		for range rapid.IntRange(1, 12).Draw(rt, "reports") {
			j, minutes := judges[rapid.IntRange(0, 1).Draw(rt, "judge")], rapid.IntRange(0, 180).Draw(rt, "minutes")
			require.NoError(rt, j.Report(end.Add(-time.Duration(minutes)*time.Minute), "ada", "aim", 50))
			want += 50 * math.Pow(0.5, float64(minutes)/60)
			store.down, store.losesReply = rapid.Bool().Draw(rt, "down"), rapid.Bool().Draw(rt, "loses reply")
			require.Equal(rt, store.down || store.losesReply, j.Sync(t.Context(), end) != nil)
		}
		store.down, store.losesReply = false, false
		judges[0].sync(end)
		judges[1].sync(end)
		require.InDelta(rt, want, judges[1].Lookup(end, "ada").Score, 1e-9)
	})
}

func TestRareSignalsNeverAddUpToAFlag(t *testing.T) {
	j := newJudge(t, referee.Config{})
	for i := range 365 {
		j.accuse(noon.Add(time.Duration(i)*day), "ada", 14) // tends to 28
	}
	assert.Empty(t, j.DryRun(noon.Add(365*day)))
}

func TestAWaveBansThoseOnTheListAndNobodyElse(t *testing.T) {
	var heard []string
	j := newJudge(t, referee.Config{Code: 9, OnBan: func(c referee.Case) { heard = append(heard, c.User) }})
	for user, weight := range map[string]float64{"bad": 30, "worse": 50, "mistaken": 40, "near": 29.9} {
		j.accuse(noon, user, weight)
	}
	later := noon.Add(5 * day)
	j.sync(later)
	list := j.DryRun(later)
	require.Equal(t, []string{"worse", "mistaken", "bad"}, users(list))
	assert.Equal(t, 50.0, list[0].Score, "a flagged user's evidence keeps its weight")
	require.NoError(t, j.admit(later, "worse"), "a flag is not a ban")

	require.NoError(t, j.Pardon(t.Context(), later, "mistaken"))
	j.accuse(later.Add(ms), "mistaken", 99) // a new case, which nobody has reviewed
	j.accuse(later, "unreviewed", 99)
	assert.Equal(t, []string{"worse", "bad"}, j.wave(later, append(list, j.Lookup(later, "near"))))
	j.wave(later, list)
	assert.Equal(t, []string{"worse", "bad"}, heard)
	assert.Equal(t, []string{"worse", "bad"}, users(j.Bans(later.Add(3650*day))))
	assert.Equal(t, []string{"mistaken", "unreviewed"}, users(j.DryRun(later)))
	assert.Equal(t, &reliable.CloseError{Code: 9, Reason: "banned"}, j.admit(later, "bad"))
}

func TestScheduledWavesLandTogetherOnEveryServer(t *testing.T) {
	heard := 0
	cfg := referee.Config{Store: newTable(), WaveEvery: day, OnBan: func(referee.Case) { heard++ }}
	a, b, midnight := newJudge(t, cfg), newJudge(t, cfg), noon.Add(12*time.Hour)
	a.accuse(noon, "early", 30)
	b.accuse(midnight.Add(-time.Second), "late", 30)
	assert.Empty(t, b.Bans(midnight))

	a.accuse(midnight.Add(time.Second), "next", 30)
	b.sync(midnight.Add(3 * time.Second))
	for _, j := range []judge{a, b, newJudge(t, cfg)} {
		bans := j.Bans(midnight.Add(time.Minute))
		require.Equal(t, []string{"early", "late"}, users(bans))
		assert.Equal(t, [2]time.Time{midnight, midnight}, [2]time.Time{bans[0].Banned, bans[1].Banned})
	}
	assert.Equal(t, 4, heard)
}

func TestABanEndsOnTimeAndWipesTheSlate(t *testing.T) {
	store := newTable()
	j := newJudge(t, referee.Config{Store: store, BanFor: day})
	for _, user := range []string{"ada", "bob"} {
		j.accuse(noon, user, 100)
	}
	j.wave(noon, j.DryRun(noon))
	j.accuse(noon.Add(time.Second), "ada", 100) // from a connection that has yet to close
	require.Error(t, j.admit(noon.Add(day-1), "ada"))
	require.NoError(t, j.admit(noon.Add(day), "ada"))
	assert.Equal(t, referee.Case{User: "ada"}, j.Lookup(noon.Add(day), "ada"))

	j.accuse(noon.Add(day), "ada", 1)
	assert.Equal(t, 1.0, j.Lookup(noon.Add(day), "ada").Score)
	assert.Len(t, store.rows, 1)
	j.sync(noon.Add(7 * day))
	assert.Empty(t, store.rows, "faded evidence is removed")
}

func TestAPardonForgivesWhatAnotherServerHasYetToStore(t *testing.T) {
	cfg := referee.Config{Store: newTable()}
	a, b := newJudge(t, cfg), newJudge(t, cfg)
	a.accuse(noon, "ada", 30)
	require.NoError(t, b.Report(noon, "ada", "aim", 100))
	a.wave(noon, a.DryRun(noon))
	require.NoError(t, a.Pardon(t.Context(), noon.Add(time.Minute), "ada"))
	a.sync(noon.Add(day))

	b.sync(noon.Add(day))
	assert.Equal(t, referee.Case{User: "ada"}, b.Lookup(noon.Add(day), "ada"))
	b.accuse(noon.Add(day), "ada", 30)
	assert.Len(t, b.DryRun(noon.Add(day)), 1, "a pardon is no licence")
}

func TestAPardonReachesAServerThatWasCutOff(t *testing.T) {
	cfg := referee.Config{Store: newTable(), HalfLife: time.Minute}
	a := newJudge(t, cfg)
	a.accuse(noon, "ada", 30)
	a.wave(noon, a.DryRun(noon))
	b := newJudge(t, cfg)
	require.NoError(t, a.Pardon(t.Context(), noon, "ada"))
	a.sync(noon.Add(7 * day))
	b.sync(noon.Add(7 * day))
	assert.NoError(t, b.admit(noon.Add(7*day), "ada"))
}

func TestAdmitAndReportDoNotWaitForTheStore(t *testing.T) {
	store := newTable()
	j := newJudge(t, referee.Config{Store: store})
	j.accuse(noon, "mallory", 30)
	j.wave(noon, j.DryRun(noon))

	store.whileUpdate = func() { // would deadlock
		assert.Error(t, j.admit(noon, "mallory"))
		assert.NoError(t, j.Report(noon, "ada", "aim", 1))
	}
	j.accuse(noon, "ada", 1)
	store.whileUpdate, store.down = nil, true
	require.ErrorIs(t, j.Sync(t.Context(), noon), errDown)
	require.Error(t, j.admit(noon, "mallory"))
	_, err := referee.New(t.Context(), referee.Config{Store: store})
	require.ErrorIs(t, err, errDown, "a referee that knew no bans would admit everyone")

	store.down = false
	j.sync(noon)
	assert.Equal(t, 2.0, j.Lookup(noon, "ada").Score)
}

func TestABanStopsAReturnToAHeldSeat(t *testing.T) {
	network, signer, j := netsim.New(1), reliable.GenerateTokenSigner(), newJudge(t, referee.Config{})
	server := must(reliable.NewServer(must(network.Listen("127.0.0.1:4000")), reliable.Config{
		TokenKeys: []reliable.TokenKey{signer.Public()},
		Admit:     func(req reliable.Request) error { return j.Admit(network.Now(), req) },
	}))
	client := must(reliable.NewClient(must(network.Listen("127.0.0.2:0")), reliable.Config{}))
	connect := func(token []byte) error {
		opts := reliable.ConnectOptions{ServerKey: server.PublicKey(), Token: token, Ticket: reliable.Ticket{1}}
		conn := must(client.Connect("127.0.0.1:4000", opts))
		network.Advance(time.Second)
		return conn.Err()
	}
	require.NoError(t, connect(must(signer.Issue(reliable.Token{User: "mallory", Server: server.PublicKey(), Expires: network.Now().Add(time.Minute)}))))
	for conn := range server.Conns() {
		require.True(t, conn.Hold())
	}
	require.NoError(t, connect(nil))

	j.accuse(network.Now(), "mallory", 30)
	j.wave(network.Now(), j.DryRun(network.Now()))
	assert.ErrorContains(t, connect(nil), "banned")
}

func TestABannedClientIsRefusedAtTheHandshake(t *testing.T) {
	network, signer, j := netsim.New(1), reliable.GenerateTokenSigner(), newJudge(t, referee.Config{Code: 7})
	server := must(reliable.NewServer(must(network.Listen("127.0.0.1:4000")), reliable.Config{
		TokenKeys: []reliable.TokenKey{signer.Public()},
		Admit:     func(req reliable.Request) error { return j.Admit(network.Now(), req) },
	}))
	j.accuse(network.Now(), "mallory", 30)
	j.wave(network.Now(), j.DryRun(network.Now()))

	for user, want := range map[string]*reliable.CloseError{"ada": nil, "mallory": {Code: 7, Reason: "banned", Remote: true}} {
		client := dial(network, must(network.Listen("127.0.0.2:0")), server, signer, user, reliable.Config{})
		network.Advance(time.Second)
		var got *reliable.CloseError
		for ev := range client.Poll() {
			if ev.Kind != reliable.Connected {
				require.ErrorAs(t, ev.Err, &got)
			}
		}
		assert.Equal(t, want, got)
	}
	assert.Equal(t, 1, server.Stats().Conns)
	assert.ErrorContains(t, j.Admit(noon, reliable.Request{}), "TokenKeys")
}

func TestWhatWaitsForTheStoreIsBounded(t *testing.T) {
	j := newJudge(t, referee.Config{Threshold: 1000})
	for i := range 100 {
		require.NoError(t, j.Report(noon, "ada", fmt.Sprint("signal", i), 1))
	}
	j.sync(noon)
	c := j.Lookup(noon, "ada")
	assert.Equal(t, 100.0, c.Score)
	assert.LessOrEqual(t, len(c.Evidence), 33)

	for i := range 65536 {
		check(j.Report(noon, fmt.Sprint(i), "aim", 1))
	}
	require.ErrorIs(t, j.Report(noon, "one more", "aim", 1), referee.ErrBacklog)
	require.NoError(t, j.Report(noon, "0", "aim", 1))
}

func TestBadArgumentsAreRefused(t *testing.T) {
	j := newJudge(t, referee.Config{})
	for _, weight := range []float64{-1, math.NaN(), math.Inf(1), math.MaxFloat64} {
		assert.ErrorContains(t, j.Report(noon, "ada", "aim", weight), "weight")
		_, err := referee.New(t.Context(), referee.Config{Threshold: weight})
		assert.ErrorContains(t, err, "Threshold")
	}
	for _, text := range []string{"", strings.Repeat("x", 65)} {
		assert.ErrorContains(t, j.Report(noon, text, "aim", 1), "user")
		assert.ErrorContains(t, j.Report(noon, "ada", text, 1), "signal")
		assert.ErrorContains(t, j.Pardon(t.Context(), noon, text), "user")
	}
	assert.ErrorContains(t, j.Report(time.Time{}, "ada", "aim", 1), "zero")
	assert.ErrorContains(t, j.Pardon(t.Context(), time.Time{}, "ada"), "zero")
	_, err := referee.New(t.Context(), referee.Config{BanFor: -1})
	assert.ErrorContains(t, err, "negative")
	for _, limits := range []referee.Limits{{}, {Period: ms, Stall: -1}, {Period: ms, MaxSpeed: math.NaN()}} {
		_, err := j.Watch("ada", limits)
		assert.ErrorContains(t, err, "bad Limits")
	}
}
