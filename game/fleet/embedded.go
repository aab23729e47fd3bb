package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/gamewire/gamewire/game/internal/natskv"
)

// lockFile is in a Dir, beside NATS's own folder. The system releases the lock
// on it when its process ends, however that happens.
const lockFile = "gamewire.lock"

// An embedded is a NATS server in this process.
type embedded struct {
	server *server.Server
	token  string       // keeps out the machine's other users, and pages in their browsers
	temp   string       // the folder to remove at the end, if any
	lock   *flock.Flock // on the Dir, if any
}

func startEmbedded(ctx context.Context, cfg Config) (_ *embedded, err error) {
	e := &embedded{token: rand.Text()}
	defer func() {
		if err != nil {
			_ = e.stop() // the first error is the one to report
		}
	}()
	options := &server.Options{
		JetStream:     true,
		Authorization: e.token, AuthTimeout: connectTimeout.Seconds(),
		DontListen: true, NoSigs: true,
	}
	if cfg.Dir == "" {
		e.temp, err = os.MkdirTemp("", "gamewire-fleet-")
		options.StoreDir = e.temp
		options.ServerName = natskv.TemporaryServer
	} else {
		e.lock, err = lockDir(cfg.Dir)
		options.StoreDir = cfg.Dir
		options.SyncAlways = true // or NATS acknowledges a ban up to two minutes before it is on disk
	}
	if err != nil {
		return nil, err
	}
	if addr, err := netip.ParseAddrPort(cfg.Listen); err == nil {
		options.DontListen, options.Host, options.Port = false, addr.Addr().String(), cmp.Or(int(addr.Port()), server.RANDOM_PORT)
	}
	if e.server, err = server.NewServer(options); err != nil {
		return nil, err
	}
	fatal := make(fatalLog, 1)
	e.server.SetLogger(fatal, false, false)
	e.server.Start()
	for !e.server.ReadyForConnections(50 * time.Millisecond) {
		select {
		case text := <-fatal:
			return nil, errors.New(text)
		case <-ctx.Done():
			return nil, ctx.Err()
		default:
		}
	}
	return e, nil
}

// lockDir takes a folder for one server. Two would overwrite each other's records.
func lockDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking the Dir %q: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("the Dir %q is in use by another fleet; give each its own, or join that one by its EmbeddedURL", dir)
	}
	return lock, nil
}

// url returns where other processes reach the server, or "" if they cannot.
func (e *embedded) url() string {
	if e == nil || e.server.Addr() == nil {
		return ""
	}
	return (&url.URL{Scheme: "nats", User: url.User(e.token), Host: e.server.Addr().String()}).String()
}

func (e *embedded) stop() error {
	if e == nil {
		return nil
	}
	if e.server != nil {
		e.server.Shutdown()
		e.server.WaitForShutdown()
	}
	if e.lock != nil {
		return e.lock.Unlock()
	}
	return os.RemoveAll(e.temp)
}

// A fatalLog keeps the reason that a server failed to start, which the server
// tells only to its log.
type fatalLog chan string

func (l fatalLog) Fatalf(format string, args ...any) {
	select {
	case l <- fmt.Sprintf(format, args...):
	default:
	}
}

func (fatalLog) Errorf(string, ...any)  {}
func (fatalLog) Warnf(string, ...any)   {}
func (fatalLog) Noticef(string, ...any) {}
func (fatalLog) Debugf(string, ...any)  {}
func (fatalLog) Tracef(string, ...any)  {}
