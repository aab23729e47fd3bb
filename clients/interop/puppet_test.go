package interop

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"net/netip"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const (
	ms   = time.Millisecond
	mbit = 1_000_000

	// csharpTick is the unit of a TimeSpan.
	csharpTick = 100 * time.Nanosecond
)

// A puppet is a run of Puppet.cs: the C# client without its socket and clock. It plays one connection at a time.
type puppet struct {
	commands *bufio.Writer
	reports  *bufio.Reader
}

func (r *rig) puppet() *puppet { return r.puppetNamed("puppet") }

func (r *rig) puppetNamed(name string) *puppet {
	cmd := toolchain.Command(r, r.runtime, r.program, name)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(r, err)
	out, err := cmd.StdoutPipe()
	require.NoError(r, err)
	require.NoError(r, cmd.Start())
	r.Cleanup(func() { _ = cmd.Wait() })
	return &puppet{bufio.NewWriterSize(in, 1<<16), bufio.NewReaderSize(out, 1<<16)}
}

// A direction is one way between the two sides. It indexes what a virtualPair keeps for each.
type direction int

const (
	upward direction = iota
	downward
)

func (d direction) String() string { return [...]string{"up", "down"}[d] }

// A virtualPair is the C# client and a Go server on a network with a virtual clock. Both flush at 60 Hz.
type virtualPair struct {
	*netsim.Network
	*puppet
	t      testing.TB
	start  time.Time
	sock   *netsim.Socket // the client's
	srv    *reliable.Endpoint
	server netip.AddrPort
	conn   *reliable.Conn // the server's side

	timerStep time.Duration // the client's timers fire only at multiples of it, if it is set
	onTick    func()
	onMessage func(way direction, channel int, data []byte, at time.Time)

	unflushed bool
	connected bool
	clientEnd string
	serverEnd error
	stats     struct{ maxDatagram, queued, packetsLost int }
}

// newVirtualPair starts a connect. The client has the server's channels, and otherwise its defaults.
func newVirtualPair(t testing.TB, client *puppet, seed uint64, cfg reliable.Config, token []byte) *virtualPair {
	p := &virtualPair{Network: netsim.New(seed), puppet: client, t: t, server: netip.MustParseAddrPort("127.1.0.1:5000")}
	p.start = p.Now()
	p.onTick = func() {}
	p.onMessage = func(direction, int, []byte, time.Time) {}
	serverSock, err := p.Listen(p.server.String())
	require.NoError(t, err)
	p.srv, err = reliable.NewServer(serverSock, cfg)
	require.NoError(t, err)
	p.sock, err = p.Listen("127.1.0.2:5000")
	require.NoError(t, err)

	p.command('C')
	p.writeBytes([]byte(p.srv.PublicKey().String()))
	p.writeBytes(token)
	p.writeInt(len(cfg.Channels))
	flag := map[bool]int{true: 1}
	for _, c := range cfg.Channels {
		p.writeInt(int(c.Mode))
		p.writeInt(flag[c.Urgent])
		p.writeInt(flag[c.Bulk])
	}
	p.sock.OnStep(p.turn)
	p.sock.StepAt(p.Now())
	p.Every(time.Second/60, p.tick)
	return p
}

// connect waits for both sides to be connected.
func (p *virtualPair) connect(up, down netsim.Link) *virtualPair {
	p.setLinks(up, down)
	require.True(p.t, p.AdvanceUntil(time.Minute, func() bool { return p.connected && p.conn != nil }), p.clientEnd)
	return p
}

func (p *virtualPair) setLinks(up, down netsim.Link) { require.NoError(p.t, p.sock.SetLinks(up, down)) }

func (p *virtualPair) requireOpen() {
	p.t.Helper()
	require.Empty(p.t, p.clientEnd)
	require.NoError(p.t, p.serverEnd)
}

func (p *virtualPair) send(way direction, channel int, data []byte) {
	if way == downward {
		if p.conn.Err() == nil {
			require.NoError(p.t, p.conn.Send(channel, data))
		}
		return
	}
	p.command('S')
	p.writeInt(channel)
	p.writeBytes(data)
	p.stats.queued += len(data)
	p.unflushed = true
}

func (p *virtualPair) queued(way direction) int {
	if way == downward {
		return p.conn.Stats().Queued
	}
	return p.stats.queued
}

func (p *virtualPair) tick() {
	for ev := range p.srv.Poll() {
		p.conn = ev.Conn
		p.serverEnd = ev.Err
		if ev.Kind == reliable.Message {
			p.onMessage(upward, ev.Channel, ev.Data, ev.At)
		}
	}
	p.onTick()
	p.srv.Flush()
	if p.unflushed {
		p.unflushed = false
		p.command('F')
		p.turn()
	}
}

// turn hands the client what has arrived, and acts on its reports.
func (p *virtualPair) turn() {
	var buf [2048]byte
	for {
		n, _, _, ok := p.sock.Receive(buf[:])
		if !ok {
			break
		}
		p.command('R')
		p.writeBytes(buf[:n])
	}
	p.command('T')
	require.NoError(p.t, p.commands.Flush())
	for {
		kind := p.read(1)[0]
		data := p.read(p.readInt())
		switch kind {
		case 'D':
			_, err := p.sock.WriteToUDPAddrPort(data, p.server)
			require.NoError(p.t, err)
		case 'C':
			p.connected = true
		case 'M':
			p.onMessage(downward, p.readInt(), data, p.Now())
		case 'E':
			p.clientEnd = string(data)
		default:
			p.wakeAt(p.readInt64())
			p.stats.maxDatagram = p.readInt()
			p.stats.queued = p.readInt()
			p.stats.packetsLost = p.readInt()
			return
		}
	}
}

func (p *virtualPair) wakeAt(deadline int64) {
	if deadline == math.MaxInt64 {
		p.sock.StepAt(time.Time{})
		return
	}
	wake := time.Duration(deadline) * csharpTick
	require.Greater(p.t, wake, p.clock(), "a session that has been run has no work left")
	if p.timerStep > 0 {
		wake = (wake + p.timerStep - 1).Truncate(p.timerStep)
	}
	p.sock.StepAt(p.start.Add(wake))
}

// clock returns the time as the client reads it.
func (p *virtualPair) clock() time.Duration {
	return max(p.sock.Now().Sub(p.start), 0).Truncate(csharpTick)
}

// A failed write shows when the commands are flushed.
func (p *virtualPair) command(letter byte) {
	_ = p.commands.WriteByte(letter)
	_ = binary.Write(p.commands, binary.LittleEndian, int64(p.clock()/csharpTick))
}

func (p *virtualPair) writeInt(n int) { _ = binary.Write(p.commands, binary.LittleEndian, int64(n)) }

func (p *virtualPair) writeBytes(b []byte) {
	p.writeInt(len(b))
	_, _ = p.commands.Write(b)
}

func (p *virtualPair) read(n int) []byte {
	b := make([]byte, n)
	if _, err := io.ReadFull(p.reports, b); err != nil {
		p.t.Fatal("the C# client has stopped:", err)
	}
	return b
}

func (p *virtualPair) readInt64() int64 { return int64(binary.LittleEndian.Uint64(p.read(8))) }
func (p *virtualPair) readInt() int     { return int(p.readInt64()) }

func percentile(samples []time.Duration, p float64) time.Duration {
	return slices.Sorted(slices.Values(samples))[int(p/100*float64(len(samples)-1))]
}
