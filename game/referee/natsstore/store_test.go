package natsstore_test

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/referee"
	"github.com/gamewire/gamewire/game/referee/natsstore"
	"github.com/gamewire/gamewire/reliable"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func open(t *testing.T, dir string) (*fleet.Fleet, *natsstore.Store) {
	f := must(fleet.Open(t.Context(), fleet.Config{Dir: dir}))
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return f, must(natsstore.Open(t.Context(), f.JetStream(), natsstore.Config{}))
}

func admit(r *referee.Referee, user string) error {
	return r.Admit(noon, reliable.Request{Token: &reliable.Token{User: user}})
}

func TestBansEvidenceAndPardonsSurviveARestart(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	f, store := open(t, dir)
	before := must(referee.New(ctx, referee.Config{Store: store}))
	banned := []string{"mallory", "a.b", "*", ">", "with space", "Ünï", "\xff\x00"}
	for _, user := range append(banned, "pardoned") {
		check(before.Report(noon, user, "aim", 30))
	}
	check(before.Report(noon, "suspect", "aim", 12))
	check(before.Sync(ctx, noon))
	must(before.Wave(ctx, noon, before.DryRun(noon)))
	check(before.Pardon(ctx, noon, "pardoned"))

	require.NoError(t, f.Close())
	require.Error(t, before.Sync(ctx, noon))
	require.Error(t, admit(before, "mallory"), "bans hold while NATS is away")

	_, store = open(t, dir)
	after := must(referee.New(ctx, referee.Config{Store: store}))
	for _, user := range banned {
		assert.Error(t, admit(after, user), "%q", user)
	}
	assert.Len(t, after.Bans(noon), len(banned))
	assert.NoError(t, admit(after, "pardoned"))
	assert.Equal(t, 12.0, after.Lookup(noon, "suspect").Score)
}

func TestServersThatWriteAtOnceLoseNoEvidence(t *testing.T) {
	_, store := open(t, t.TempDir())
	var all sync.WaitGroup
	for range 4 {
		r := must(referee.New(t.Context(), referee.Config{Store: store}))
		all.Go(func() {
			for range 20 {
				assert.NoError(t, r.Report(noon, "ada", "aim", 1))
				assert.NoError(t, r.Sync(t.Context(), noon))
			}
		})
	}
	all.Wait()
	assert.Equal(t, 80.0, must(referee.New(t.Context(), referee.Config{Store: store})).Lookup(noon, "ada").Score)
}

func TestChangesVisitsWhatIsNewAndRemovalLeavesNothing(t *testing.T) {
	f, store := open(t, t.TempDir())
	ctx, version := t.Context(), uint64(0)
	set := func(user, record string) {
		check(store.Update(ctx, user, func([]byte) ([]byte, error) { return []byte(record), nil }))
	}
	changes := func() map[string]string {
		seen := map[string]string{}
		version = must(store.Changes(ctx, version, func(user string, record []byte) { seen[user] = string(record) }))
		return seen
	}
	assert.Empty(t, changes())
	set("ada", "1")
	set("bob", "2")
	assert.Equal(t, map[string]string{"ada": "1", "bob": "2"}, changes())
	set("bob", "2")
	assert.Empty(t, changes())
	set("ada", "3")
	assert.Equal(t, map[string]string{"ada": "3"}, changes())

	kv := must(f.JetStream().KeyValue(ctx, "gamewire-referee"))
	assert.Equal(t, "3", string(must(kv.Get(ctx, "YWRh")).Value()), "the bucket and its keys are part of the stored format")

	var offered []string
	check(store.Update(ctx, "bob", func(old []byte) ([]byte, error) {
		if offered = append(offered, string(old)); len(offered) > 1 {
			return old, nil
		}
		set("bob", "4")
		return nil, nil
	}))
	assert.Equal(t, []string{"2", "4"}, offered)
	set("ada", "")
	assert.Equal(t, map[string]string{"bob": "4"}, changes(), "a removal spares what was written meanwhile")
	assert.EqualValues(t, 1, must(kv.Status(ctx)).Values())

	check(kv.Delete(ctx, "Ym9i"))
	assert.Equal(t, map[string]string{"bob": ""}, changes(), "as an operator would")
	set("bob", "5")
	assert.Equal(t, map[string]string{"bob": "5"}, changes())

	set("eve", "6")
	changes()
	set("eve", "")
	assert.Empty(t, changes(), "the removal of the newest record is no reason to read them all")
}

func read(t *testing.T, store *natsstore.Store, since uint64) (seen map[string]string, version uint64) {
	seen = map[string]string{}
	version, err := store.Changes(t.Context(), since, func(user string, record []byte) { seen[user] = string(record) })
	require.NoError(t, err)
	return seen, version
}

func write(t *testing.T, store *natsstore.Store, user, record string) {
	require.NoError(t, store.Update(t.Context(), user, func([]byte) ([]byte, error) { return []byte(record), nil }))
}

// Each case has its own server, since one that deletes the same bucket twice
// within milliseconds can leave the files for the next bucket to find.
func TestChangesMissesNothingInABucketThatIsMadeAnew(t *testing.T) {
	for name, users := range map[string][]string{
		"as many revisions": {"a", "b"},
		"more revisions":    {"c", "d", "e"},
		"fewer revisions":   {"f"},
	} {
		t.Run(name, func(t *testing.T) {
			f, store := open(t, t.TempDir())
			write(t, store, "ada", "0")
			write(t, store, "bob", "0")
			_, version := read(t, store, 0)

			check(f.JetStream().DeleteKeyValue(t.Context(), "gamewire-referee"))
			must(natsstore.Open(t.Context(), f.JetStream(), natsstore.Config{}))
			for _, user := range users {
				write(t, store, user, "1")
			}
			seen, _ := read(t, store, version)
			assert.ElementsMatch(t, users, slices.Collect(maps.Keys(seen)))
		})
	}
}

func TestChangesCopesWithWritesThatComeAsItBegins(t *testing.T) {
	for name, c := range map[string]struct {
		user, record string
		want         map[string]string
	}{
		"the oldest is rewritten": {"ada", "3", map[string]string{"ada": "3", "bob": "2"}},
		"the newest is removed":   {"bob", "", map[string]string{"ada": "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			f, other := open(t, t.TempDir())
			write(t, other, "ada", "1")
			write(t, other, "bob", "2")
			js := must(jetstream.New(f.JetStream().Conn(), jetstream.WithClientTrace(&jetstream.ClientTrace{
				RequestSent: func(subject string, _ []byte) {
					if strings.Contains(subject, "CONSUMER.CREATE") {
						write(t, other, c.user, c.record)
					}
				},
			})))
			seen, _ := read(t, must(natsstore.Open(t.Context(), js, natsstore.Config{})), 0)
			assert.Equal(t, c.want, seen)
		})
	}
}

// Users have such buckets, so the file never changes.
func TestABucketOfFormat1Opens(t *testing.T) {
	f, store := open(t, t.TempDir())
	kv := must(f.JetStream().KeyValue(t.Context(), "gamewire-referee"))
	for line := range strings.Lines(string(must(os.ReadFile("testdata/bucket-v1.txt")))) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		must(kv.PutString(t.Context(), key, value))
	}
	var banned []string
	for _, c := range must(referee.New(t.Context(), referee.Config{Store: store})).Bans(noon) {
		banned = append(banned, c.User)
	}
	assert.Equal(t, []string{"a", "mallory", "\xfb\xff"}, banned)
}

// A hasty connection does not find a bucket at first, as if another process were about to create it.
type hasty struct {
	jetstream.JetStream
	asked bool
}

func (js *hasty) KeyValue(ctx context.Context, bucket string) (jetstream.KeyValue, error) {
	if !js.asked {
		js.asked = true
		return nil, jetstream.ErrBucketNotFound
	}
	return js.JetStream.KeyValue(ctx, bucket)
}

func TestOpenUsesABucketThatARivalCreatesWithOtherSettings(t *testing.T) {
	f, _ := open(t, t.TempDir())
	kv := must(f.JetStream().CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "rival", History: 5}))
	store, err := natsstore.Open(t.Context(), &hasty{JetStream: f.JetStream()}, natsstore.Config{Bucket: "rival"})
	require.NoError(t, err)
	write(t, store, "ada", "1")
	write(t, store, "ada", "2")
	seen, _ := read(t, store, 0)
	assert.Equal(t, map[string]string{"ada": "2"}, seen)
	write(t, store, "ada", "")
	status := must(kv.Status(t.Context()))
	assert.EqualValues(t, 5, status.History())
	assert.Zero(t, status.Values(), "a removal uncovers no older record")
}

func TestOpenRefusesABucketThatWouldForgetBans(t *testing.T) {
	f, _ := open(t, t.TempDir())
	must(f.JetStream().CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "memory", Storage: jetstream.MemoryStorage}))
	must(f.JetStream().CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "mirror", Mirror: &jetstream.StreamSource{Name: "gamewire-referee"}}))
	for want, cfg := range map[string]natsstore.Config{
		"in memory":           {Bucket: "memory"},
		"copies another":      {Bucket: "mirror"},
		"Replicas is 6":       {Replicas: 6},
		"invalid bucket name": {Bucket: "no spaces"},
		"replicas":            {Bucket: "three", Replicas: 3},
		"expires":             {Bucket: "gamewire-fleet-default"},
	} {
		_, err := natsstore.Open(t.Context(), f.JetStream(), cfg)
		assert.ErrorContains(t, err, want)
	}
}
