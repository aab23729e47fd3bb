package natsstore_test

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/referee"
	"github.com/gamewire/gamewire/game/referee/natsstore"
)

var quiet = slog.New(slog.DiscardHandler)

func openFleet(t *testing.T, cfg fleet.Config) *fleet.Fleet {
	cfg.Logger = quiet
	f, err := fleet.Open(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return f
}

func newReferee(t *testing.T, f *fleet.Fleet) *referee.Referee {
	store, err := natsstore.Open(t.Context(), f.JetStream(), natsstore.Config{})
	require.NoError(t, err)
	return must(referee.New(t.Context(), referee.Config{Store: store, Logger: quiet}))
}

func ban(t *testing.T, r *referee.Referee, users ...string) {
	for _, user := range users {
		require.NoError(t, r.Report(noon, user, "aim", 100))
	}
	require.NoError(t, r.Sync(t.Context(), noon))
	require.Len(t, must(r.Wave(t.Context(), noon, r.DryRun(noon))), len(users))
}

func bans(r *referee.Referee) (users []string) {
	for _, c := range r.Bans(noon) {
		users = append(users, c.User)
	}
	return users
}

// startNATS runs a server on loopback, with more settings in NATS's own format.
func startNATS(t *testing.T, port int, dir, settings string) *server.Server {
	options := &server.Options{}
	require.NoError(t, options.ProcessConfigString("host: 127.0.0.1\n"+settings))
	options.Port = port
	options.JetStream = true
	options.StoreDir = dir
	options.NoSigs = true
	s := must(server.NewServer(options))
	s.Start()
	t.Cleanup(func() { stopNATS(s) })
	require.True(t, s.ReadyForConnections(time.Minute))
	return s
}

func stopNATS(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

// replaceNATS starts a server on another folder, where f's was.
func replaceNATS(t *testing.T, s *server.Server, f *fleet.Fleet, dir string) {
	port := s.Addr().(*net.TCPAddr).Port
	stopNATS(s)
	id := startNATS(t, port, dir, "").ID()
	require.Eventually(t, func() bool { return f.JetStream().Conn().ConnectedServerId() == id }, time.Minute, 10*time.Millisecond)
}

func copyOf(t *testing.T, dir string) string {
	to := filepath.Join(t.TempDir(), "copy")
	require.NoError(t, os.CopyFS(filepath.Join(to, "jetstream"), os.DirFS(filepath.Join(dir, "jetstream"))))
	return to
}

func TestOpenRefusesAnEmbeddedServerWithNoDir(t *testing.T) {
	f := openFleet(t, fleet.Config{Listen: "127.0.0.1:0"})
	for _, f := range []*fleet.Fleet{f, openFleet(t, fleet.Config{URL: f.EmbeddedURL()})} {
		_, err := natsstore.Open(t.Context(), f.JetStream(), natsstore.Config{})
		assert.ErrorContains(t, err, "set fleet.Config's Dir")
	}
}

func TestAnAcknowledgedBanIsInTheDirBeforeClose(t *testing.T) {
	dir := t.TempDir()
	ban(t, newReferee(t, openFleet(t, fleet.Config{Dir: dir})), "eve")
	assert.Equal(t, []string{"eve"}, bans(newReferee(t, openFleet(t, fleet.Config{Dir: copyOf(t, dir)}))))
}

func TestKnownBansReturnToANATSThatComesBackEmpty(t *testing.T) {
	t.Parallel()
	s := startNATS(t, server.RANDOM_PORT, t.TempDir(), "")
	f := openFleet(t, fleet.Config{URL: s.ClientURL()})
	old := newReferee(t, f)
	ban(t, old, "ada", "eve", "mallory")
	admin := newReferee(t, f)
	require.NoError(t, admin.Pardon(t.Context(), noon, "ada"))

	replaceNATS(t, s, f, t.TempDir())
	require.NoError(t, old.Report(noon, "mallory", "aim", 1))
	require.NoError(t, old.Sync(t.Context(), noon), "it makes the bucket anew")
	fresh := newReferee(t, f)
	assert.Subset(t, bans(fresh), []string{"eve", "mallory"})
	for _, r := range []*referee.Referee{admin, old, fresh} {
		require.NoError(t, r.Sync(t.Context(), noon))
		assert.Equal(t, []string{"eve", "mallory"}, bans(r))
	}
}

func TestNoBanIsMissedWhenNATSComesBackWithoutItsLastWrites(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := startNATS(t, server.RANDOM_PORT, dir, "")
	f := openFleet(t, fleet.Config{URL: s.ClientURL()})
	old := newReferee(t, f)
	ban(t, old, "a")
	backup := copyOf(t, dir)
	ban(t, old, "b")
	require.NoError(t, old.Sync(t.Context(), noon))

	replaceNATS(t, s, f, backup)
	fresh := newReferee(t, f)
	require.Equal(t, []string{"a"}, bans(fresh))
	ban(t, fresh, "c", "d", "e") // which takes the bucket past the revision that the old one has read
	for _, r := range []*referee.Referee{old, fresh} {
		require.NoError(t, r.Sync(t.Context(), noon))
		assert.Equal(t, []string{"a", "b", "c", "d", "e"}, bans(r))
	}
}

func TestALoneLeafNodeGetsOneReplica(t *testing.T) {
	hub := must(net.Listen("tcp", "127.0.0.1:0")) // it never answers
	defer hub.Close()
	s := startNATS(t, server.RANDOM_PORT, t.TempDir(),
		fmt.Sprintf(`server_name: leaf, jetstream {domain: edge}, leafnodes {remotes: [{url: "nats://%s"}]}`, hub.Addr()))
	f := openFleet(t, fleet.Config{URL: s.ClientURL()})
	require.NotEmpty(t, f.JetStream().Conn().ConnectedClusterName(), "it looks like a cluster")
	ban(t, newReferee(t, f), "eve")
	for _, name := range []string{"KV_gamewire-fleet-default", "KV_gamewire-referee"} {
		assert.Equal(t, 1, must(f.JetStream().Stream(t.Context(), name)).CachedInfo().Config.Replicas)
	}

	_, err := natsstore.Open(t.Context(), f.JetStream(), natsstore.Config{Bucket: "three", Replicas: 3})
	require.ErrorContains(t, err, "10074")
	assert.NotContains(t, err.Error(), "deadline", "the refusal is quick")
}

func TestAnAccountThatRequiresMaxBytesHoldsTheDirectoryAndBans(t *testing.T) {
	for name, limits := range map[string]struct{ server, account string }{
		"no other limit":  {},
		"a small account": {account: "max_file: 8MB"},
		"small streams":   {account: "disk_max_stream_bytes: 2MB"},
		"a small server":  {server: "max_file: 64MB"},
	} {
		t.Run(name, func(t *testing.T) {
			s := startNATS(t, server.RANDOM_PORT, t.TempDir(), fmt.Sprintf(`
				jetstream { %s }
				accounts { game { users: [{user: game, password: secret}], jetstream { max_bytes_required: true, %s } } }
				no_auth_user: game`, limits.server, limits.account))
			f := openFleet(t, fleet.Config{URL: s.ClientURL()})
			ban(t, newReferee(t, f), "eve")
			assert.Equal(t, []string{"eve"}, bans(newReferee(t, f)))
			assert.Positive(t, must(f.JetStream().Stream(t.Context(), "KV_gamewire-referee")).CachedInfo().Config.MaxBytes)
		})
	}
}
