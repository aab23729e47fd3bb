package interop

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/reliable"
)

const (
	badLink = "rtt=100ms,jitter=5ms,loss=10%,reorder=5%,duplicate=1%"

	// patience bounds a case. It is there to end a hang, and judges no speed.
	patience = 8 * time.Minute
)

// A rig is one case on one runtime. All that it starts ends with the case.
type rig struct {
	*testing.T
	runtime, program, command string
	env                       []string // for the client, besides ours

	// host runs the client on another machine. Nil means this one.
	host interface {
		Command(name string, args ...string) *exec.Cmd
	}
}

// listen opens a server on IPv4 loopback, by default with a timeout that a busy machine cannot reach.
func (r *rig) listen(cfg reliable.Config) *reliable.Endpoint {
	return r.listenAt("127.0.0.1:0", cfg)
}

func (r *rig) listenAt(address string, cfg reliable.Config) *reliable.Endpoint {
	if cfg.Timeout == 0 {
		cfg.Timeout = time.Minute
	}
	srv, err := reliable.Listen(address, cfg)
	require.NoError(r, err)
	r.Cleanup(func() { _ = srv.Close() })
	return srv
}

// relay starts gamewire relay with badLink before a server, and returns the address to dial.
func (r *rig) relay(srv *reliable.Endpoint) string {
	cmd := toolchain.Command(r, r.command, "relay", "--to", srv.LocalAddr().String(), "--link", badLink, "--idle", patience.String())
	out, err := cmd.StdoutPipe()
	require.NoError(r, err)
	require.NoError(r, cmd.Start())
	r.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(r, err)
	return strings.Fields(line)[1] // Relaying ADDRESS to ...
}

// A client is a run of the C# or the TypeScript program.
type client struct {
	*rig
	cmd         *exec.Cmd
	out, errors bytes.Buffer
	exited      chan struct{}
	err         error
}

// start runs the client's case with this name. Each argument has the form "name=value".
func (r *rig) start(name string, args ...string) *client {
	c := &client{rig: r, exited: make(chan struct{})}
	args = append([]string{r.program, name}, args...)
	if r.host != nil {
		c.cmd = r.host.Command(r.runtime, args...)
	} else {
		c.cmd = toolchain.Command(r, r.runtime, args...)
	}
	c.cmd.Env = append(c.cmd.Env, r.env...)
	c.cmd.Stdout, c.cmd.Stderr = &c.out, &c.errors
	require.NoError(r, c.cmd.Start())
	limit := time.AfterFunc(patience, func() { _ = c.cmd.Process.Kill() })
	go func() {
		defer close(c.exited)
		c.err = c.cmd.Wait()
		limit.Stop()
	}()
	r.Cleanup(func() { <-c.exited })
	return c
}

// dial starts a case whose Game connects to a server at the given address.
func (r *rig) dial(name, address string, srv *reliable.Endpoint, args ...string) *client {
	return r.start(name, append(args, "address="+address, "key="+srv.PublicKey().String())...)
}

// wait returns what the client printed, once it has succeeded.
func (c *client) wait() string {
	<-c.exited
	require.NoError(c, c.err, "%s\n%s", &c.out, &c.errors)
	return c.out.String()
}

func (c *client) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// until calls done every few milliseconds, or sooner if wake signals, until it says so. The client must not fail meanwhile.
func (c *client) until(wake <-chan struct{}, done func() bool) {
	for start := time.Now(); !done(); {
		require.Less(c, time.Since(start), patience)
		select {
		case <-c.exited:
			c.wait()
			time.Sleep(time.Millisecond)
		case <-wake:
		case <-time.After(3 * time.Millisecond):
		}
	}
}

// A game is the server's side of a case with one connection.
type game struct {
	*client
	srv    *reliable.Endpoint
	conn   *reliable.Conn
	handle func(reliable.Event) // hears every event
	end    error
}

// accept waits for the client to connect.
func (c *client) accept(srv *reliable.Endpoint, handle func(reliable.Event)) *game {
	g := &game{client: c, srv: srv, handle: handle}
	g.play(func() bool { return g.conn != nil })
	return g
}

// play runs ticks until done, which may also send, says so. The connection must last.
func (g *game) play(done func() bool) {
	g.until(g.srv.Ready(), func() bool {
		for ev := range g.srv.Poll() {
			g.conn, g.end = ev.Conn, ev.Err
			g.handle(ev)
		}
		defer g.srv.Flush()
		if done() {
			return true
		}
		if g.end != nil {
			require.FailNow(g, "the connection ended", "%v\n%s", g.end, g.wait())
		}
		return false
	})
}

// finish plays until the client's Game.Finish, and returns what it printed.
func (g *game) finish() string {
	g.play(func() bool { return g.end != nil })
	out := g.wait()
	require.Equal(g, &reliable.CloseError{Reason: "done", Remote: true}, g.end)
	return out
}

// pattern returns message number n, as Check.Pattern does in C#. Its size is at least 4.
func pattern(n, size int) []byte {
	b := binary.LittleEndian.AppendUint32(make([]byte, 0, size), uint32(n))
	for i := 4; i < size; i++ {
		b = append(b, byte(uint32(n+i)*2654435761>>24))
	}
	return b
}

// number checks that a message is a pattern, and returns its number.
func (r *rig) number(message []byte) int {
	n := int(binary.LittleEndian.Uint32(message))
	require.True(r, bytes.Equal(pattern(n, len(message)), message), "message %d is damaged", n)
	return n
}
