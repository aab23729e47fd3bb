package interop

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/reliable"
)

// serve shows handle the events of any number of connections, until done says so.
func (c *client) serve(srv *reliable.Endpoint, handle func(reliable.Event), done func() bool) {
	c.until(srv.Ready(), func() bool {
		for ev := range srv.Poll() {
			handle(ev)
		}
		srv.Flush()
		return done()
	})
}

func faults(r *rig) {
	srv := r.listen(reliable.Config{})
	c := r.dial("faults", srv.LocalAddr().String(), srv)
	c.serve(srv, echo, c.hasExited)
	c.wait()
}

// suspension freezes the client's process, as a phone does to an app in the background.
func suspension(r *rig) {
	if runtime.GOOS == "windows" {
		r.Skip("Windows has no SIGSTOP")
	}
	const kept, dropped, timeout = 0, 1, 6
	srv := r.listen(reliable.Config{})
	c := r.dial("suspension", srv.LocalAddr().String(), srv, fmt.Sprint("timeout=", timeout))
	signal := func(name string) { toolchain.Run(r, "sh", "-c", fmt.Sprint("kill -", name, " ", c.cmd.Process.Pid)) }

	var conns [2]*reliable.Conn
	ends := map[*reliable.Conn]error{}
	handle := func(ev reliable.Event) {
		switch {
		case ev.Kind == reliable.Closed:
			ends[ev.Conn] = ev.Err
		case len(ev.Data) == 1:
			conns[ev.Data[0]] = ev.Conn
		default:
			echo(ev)
		}
	}
	c.serve(srv, handle, func() bool { return conns[kept] != nil && conns[dropped] != nil })
	signal("STOP")
	frozen := time.Now()
	require.NoError(r, conns[dropped].SetTimeout(time.Second))
	c.serve(srv, handle, func() bool { return ends[conns[dropped]] != nil && time.Since(frozen) > (timeout+3)*time.Second })
	signal("CONT")
	c.serve(srv, handle, func() bool { return ends[conns[kept]] != nil })
	c.wait()
	require.Equal(r, &reliable.CloseError{Reason: "done", Remote: true}, ends[conns[kept]])
}

func reload(r *rig) {
	if r.runtime != "mono" {
		r.Skip("only Mono has domains")
	}
	shutsDown(r, "reload")
}

func quit(r *rig) { shutsDown(r, "quit") }

func collected(r *rig) {
	srv := r.listen(reliable.Config{})
	var last []byte
	g := r.dial("abandon", srv.LocalAddr().String(), srv).accept(srv, func(ev reliable.Event) {
		if len(ev.Data) > 4 {
			last = slices.Clone(ev.Data)
			return
		}
		echo(ev)
	})
	g.play(func() bool { return g.end != nil })
	g.wait()
	require.ErrorIs(r, g.end, reliable.ErrShutdown)
	require.Equal(r, pattern(7, 100_000), last)
}

// shutsDown runs a client that never disposes of its connection.
func shutsDown(r *rig, name string) {
	srv := r.listen(reliable.Config{})
	g := r.dial(name, srv.LocalAddr().String(), srv).accept(srv, echo)
	g.play(func() bool { return g.end != nil })
	g.wait()
	require.ErrorIs(r, g.end, reliable.ErrShutdown)
}
