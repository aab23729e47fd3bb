package fleet_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
)

const bucketName = "gamewire-fleet-default"

func put(t *testing.T, f *fleet.Fleet, key, value string) {
	kv, err := f.JetStream().KeyValue(soon(t), bucketName)
	require.NoError(t, err)
	_, err = kv.PutString(soon(t), key, value)
	require.NoError(t, err)
}

// A journal is a log that a test can read while it is written.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

func TestTheEmbeddedServerListensOnlyOnLoopbackAndWithASecret(t *testing.T) {
	t.Parallel()
	assert.Empty(t, open(t, fleet.Config{}).EmbeddedURL())
	for _, address := range []string{":4222", "0.0.0.0:4222", "[::]:4222", "192.0.2.1:4222", "localhost:4222", "127.0.0.1"} {
		_, err := fleet.Open(soon(t), fleet.Config{Listen: address})
		assert.ErrorContains(t, err, "not a loopback IP address", address)
	}

	first := open(t, fleet.Config{Listen: "127.0.0.1:0"})
	newGameServer(t, first, 0).offer("battle", 1)
	reserve(t, newAllocator(t, open(t, fleet.Config{URL: first.EmbeddedURL()}), 0), battle("ada"))
	assert.Empty(t, servers(t, newAllocator(t, open(t, fleet.Config{URL: first.EmbeddedURL(), Name: "other"}), 0)))

	u, err := url.Parse(first.EmbeddedURL())
	require.NoError(t, err)
	_, err = fleet.Open(soon(t), fleet.Config{URL: u.Host})
	require.ErrorIs(t, err, nats.ErrAuthorization)
	_, err = fleet.Open(soon(t), fleet.Config{Listen: u.Host})
	assert.ErrorContains(t, err, "listening on port")
}

func TestAnOutsideServerTakesCredentialsThatAreNeverShown(t *testing.T) {
	t.Parallel()
	const secret = "hunter2"
	outside, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
		Username: "game", Password: secret + "/,@", AuthTimeout: patience.Seconds(),
	})
	require.NoError(t, err)
	outside.Start()
	defer outside.Shutdown()
	require.True(t, outside.ReadyForConnections(patience))
	host := outside.Addr().String()

	var log journal
	logger := slog.New(slog.NewJSONHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	good := fleet.Config{URL: "nats://game:" + secret + "%2F%2C%40@" + host, Logger: logger}
	newGameServer(t, open(t, good), time.Second)
	byOption := open(t, fleet.Config{URL: host, Options: []nats.Option{nats.UserInfo("game", secret+"/,@")}, Logger: logger})
	a := newAllocator(t, byOption, 0)
	eventually(t, "the server is seen", func() bool { return len(servers(t, a)) == 1 })

	for text, want := range map[string]string{
		"nats://game:" + secret + "@" + host:    "Authorization Violation",
		"nats://" + secret + "@" + host:         "Authorization Violation",
		"nats://game:" + secret + "/,@" + host:  "percent-encode",
		"nats://game:" + secret + "%zz@" + host: "percent-encode",
		"nats://" + secret + "#x@" + host:       "percent-encode",
		"nats://" + secret + ",x@" + host:       "percent-encode",
	} {
		cfg := fleet.Config{URL: text, Logger: logger}
		_, err := fleet.Open(soon(t), cfg)
		require.ErrorContains(t, err, want)
		logger.Info(fmt.Sprintf("%v %+v %#v %s", cfg, &cfg, cfg, err), "config", cfg)
	}

	outside.Shutdown()
	eventually(t, "the loss is logged", func() bool { return strings.Contains(log.String(), "cannot renew the lease") })
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = a.Reserve(brief, battle("ada"))
	require.ErrorIs(t, err, fleet.ErrUnavailable)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.NotContains(t, log.String()+err.Error(), secret)
}

// A trap cuts a connection to NATS just after a write to a room's record, so that its reply is lost.
type trap struct{ armed, sprung atomic.Bool }

func (tr *trap) Dial(network, address string) (net.Conn, error) {
	c, err := net.Dial(network, address)
	return &trapped{Conn: c, trap: tr}, err
}

type trapped struct {
	net.Conn
	trap *trap
	deaf atomic.Bool
}

func (c *trapped) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte("PUB $KV."+bucketName+".dir.room.")) && c.trap.armed.CompareAndSwap(true, false) {
		c.deaf.Store(true)
	}
	return c.Conn.Write(p)
}

func (c *trapped) Read(p []byte) (int, error) {
	for {
		n, err := c.Conn.Read(p)
		if err != nil || !c.deaf.Load() {
			return n, err
		}
		if bytes.Contains(p[:n], []byte(`"seq":`)) {
			c.trap.sprung.Store(true)
			c.Close()
		}
	}
}

func TestAWriteWhoseReplyIsLostTakesOneSeat(t *testing.T) {
	t.Parallel()
	f := open(t, fleet.Config{Listen: "127.0.0.1:0"})
	s := newGameServer(t, f, 0)
	s.offer("battle", 1)
	s.offer("battle", 1)
	var tr trap
	a := newAllocator(t, open(t, fleet.Config{URL: f.EmbeddedURL(), Options: []nats.Option{nats.SetCustomDialer(&tr)}}), time.Minute)

	tr.armed.Store(true)
	reserve(t, a, battle("ada"))
	require.True(t, tr.sprung.Load())
	_, reserved := census(t, a)
	assert.Equal(t, 1, reserved)
}

func TestServersRebuildADirectoryThatNATSHasLost(t *testing.T) {
	t.Parallel()
	f := open(t, fleet.Config{})
	s, a := newGameServer(t, f, 2*time.Second), newAllocator(t, f, time.Minute)
	s.offer("battle", 2)
	s.join(reserve(t, a, battle("ada")))
	s.flush()

	require.NoError(t, f.JetStream().DeleteKeyValue(soon(t), bucketName))
	eventually(t, "a seat is given again", func() bool {
		_, err := a.Reserve(soon(t), battle("bob"))
		return err == nil
	})
	requireNoRoom(t, a, battle("eve"))
	eventually(t, "the directory shows both", func() bool {
		players, reserved := census(t, a)
		return players == 1 && reserved == 1
	})
}

// A watcher that mends itself resumes from a revision of the old bucket, and misses what the new one has before it.
func TestAnAllocatorSeesAllOfABucketThatIsMadeAnew(t *testing.T) {
	t.Parallel()
	f := open(t, fleet.Config{Listen: "127.0.0.1:0"})
	lease := golden()["dir.server.S"] // of a minute
	put(t, f, "dir.server.S", lease)
	a := newAllocator(t, f, 0)

	require.NoError(t, f.JetStream().DeleteKeyValue(soon(t), bucketName))
	open(t, fleet.Config{URL: f.EmbeddedURL()})
	put(t, f, "dir.room.S.1", golden()["dir.room.S.1"])
	eventually(t, "the room is seen", func() bool {
		put(t, f, "dir.server.S", lease)
		list := servers(t, a)
		return len(list) == 1 && len(list[0].Rooms) == 1
	})
}

func TestOpenRefusesABucketWhoseRecordsExpireTooSoonOrNever(t *testing.T) {
	t.Parallel()
	f := open(t, fleet.Config{Listen: "127.0.0.1:0"})
	for name, ttl := range map[string]time.Duration{"never": 0, "soon": time.Minute, "late": time.Hour} {
		must(f.JetStream().CreateKeyValue(soon(t), jetstream.KeyValueConfig{Bucket: "gamewire-fleet-" + name, TTL: ttl}))
	}
	for _, name := range []string{"never", "soon"} {
		_, err := fleet.Open(soon(t), fleet.Config{URL: f.EmbeddedURL(), Name: name})
		assert.ErrorContains(t, err, "at least 10m0s", name)
	}
	open(t, fleet.Config{URL: f.EmbeddedURL(), Name: "late"})
}

func TestTheDirectoryIsInMemoryUnlessThereIsADir(t *testing.T) {
	t.Parallel()
	for dir, want := range map[string]jetstream.StorageType{"": jetstream.MemoryStorage, t.TempDir(): jetstream.FileStorage} {
		stream, err := open(t, fleet.Config{Dir: dir}).JetStream().Stream(soon(t), "KV_"+bucketName)
		require.NoError(t, err)
		assert.Equal(t, want, stream.CachedInfo().Config.Storage)
	}
}
