package interop

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A transportPuppet is a run of test/transport/puppet.ts. It plays one connection at a time.
type transportPuppet struct {
	turns   *json.Encoder
	reports *json.Decoder
}

func startTransportPuppet(t *testing.T) *transportPuppet {
	entry := filepath.Join(toolchain.TypeScript(t), "test", "transport", "puppet.ts")
	cmd := toolchain.Command(t, "node", toolchain.BundleTypeScript(t, entry, "node"))
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return &transportPuppet{json.NewEncoder(in), json.NewDecoder(out)}
}

// A jsObject is a command or options, as the puppet reads them.
type jsObject = map[string]any

// A transportEnd is the client's ConnectionError.
type transportEnd struct {
	Code, Reason        string
	GameCode            int
	Remote, Undelivered bool
}

// A transportReport is what the puppet says after a turn.
type transportReport struct {
	Datagrams [][]byte
	Events    []struct {
		Type         string
		Channel, Tag int
		Data         []byte
		Error        *transportEnd
	}
	Wake  *float64 // nil for never
	Stats struct {
		RTT                            float64
		Queued, PacketsLost, BytesSent int
	}
}

// The channels of a pair.
const (
	chOrdered = iota
	chUnordered
	chLatest
	chUnreliable
	chSequenced
	chUrgent
	chBulk
)

// An arrival is a message as one side's game got it.
type arrival struct {
	number, size int
	at           time.Time
}

// A transportPair is the TypeScript client and a Go server on a network with a virtual clock. Both flush at 60 Hz.
type transportPair struct {
	*netsim.Network
	puppet *transportPuppet
	t      *testing.T
	start  time.Time
	sock   *netsim.Socket // the client's
	srv    *reliable.Endpoint
	server netip.AddrPort
	conn   *reliable.Conn // the server's side

	commands []jsObject
	onTick   func()
	onWrite  func(datagram []byte) // by default, write
	report   transportReport

	atServer, atClient [chBulk + 1][]arrival
	receipts           map[int]bool // the client's, by tag: whether it was delivered
	serverReceipts     map[int]bool
	connected          bool
	clientEnd          *transportEnd
	serverEnd          error
}

// newTransportPair makes a server, with these changes to its config. The client has yet to dial.
func newTransportPair(t *testing.T, puppet *transportPuppet, seed uint64, changes ...func(*reliable.Config)) *transportPair {
	p := &transportPair{Network: netsim.New(seed), puppet: puppet, t: t, server: netip.MustParseAddrPort("127.1.0.1:5000")}
	t.Log("seed", seed)
	p.start = p.Now()
	p.onTick = func() {}
	p.onWrite = p.write
	p.receipts = map[int]bool{}
	p.serverReceipts = map[int]bool{}
	cfg := reliable.Config{Channels: []reliable.Channel{
		{Mode: reliable.ReliableOrdered},
		{Mode: reliable.ReliableUnordered},
		{Mode: reliable.ReliableLatest},
		{Mode: reliable.Unreliable},
		{Mode: reliable.UnreliableSequenced},
		{Mode: reliable.ReliableOrdered, Urgent: true},
		{Mode: reliable.ReliableOrdered, Bulk: true},
	}}
	for _, change := range changes {
		change(&cfg)
	}
	serverSock, err := p.Listen(p.server.String())
	require.NoError(t, err)
	p.srv, err = reliable.NewServer(serverSock, cfg)
	require.NoError(t, err)
	p.sock, err = p.Listen("127.1.0.2:5000")
	require.NoError(t, err)
	p.sock.OnStep(p.turn)
	p.Every(time.Second/60, p.tick)
	return p
}

// dial starts a connect, with options in place of the usual ones.
func (p *transportPair) dial(options jsObject, token []byte, lossless bool) {
	all := jsObject{"serverKey": p.srv.PublicKey().String(), "channels": []jsObject{
		{"mode": "reliable-ordered"},
		{"mode": "reliable-unordered"},
		{"mode": "reliable-latest"},
		{"mode": "unreliable"},
		{"mode": "unreliable-sequenced"},
		{"mode": "reliable-ordered", "urgent": true},
		{"mode": "reliable-ordered", "bulk": true},
	}}
	for name, value := range options {
		all[name] = value
	}
	p.connected = false
	p.conn = nil
	p.clientEnd = nil
	p.do(jsObject{"op": "connect", "options": all, "data": token, "lossless": lossless})
}

// connect dials over the same link each way, and waits for both sides to be connected.
func (p *transportPair) connect(link netsim.Link, lossless bool) *transportPair {
	p.setLink(link)
	p.dial(nil, nil, lossless)
	p.awaitConnected()
	return p
}

func (p *transportPair) awaitConnected() {
	p.t.Helper()
	p.await(time.Minute, func() bool { return p.connected && p.conn != nil })
}

func (p *transportPair) setLink(link netsim.Link) { require.NoError(p.t, p.sock.SetLinks(link, link)) }

func (p *transportPair) await(limit time.Duration, done func() bool) {
	p.t.Helper()
	require.True(p.t, p.AdvanceUntil(limit, done), "client: %+v; server: %v", p.clientEnd, p.serverEnd)
}

func (p *transportPair) awaitEnd() transportEnd {
	p.t.Helper()
	p.await(time.Minute, func() bool { return p.clientEnd != nil })
	return *p.clientEnd
}

func (p *transportPair) requireOpen() {
	p.t.Helper()
	require.Nil(p.t, p.clientEnd)
	require.NoError(p.t, p.serverEnd)
}

// do has the client obey a command now.
func (p *transportPair) do(command jsObject) {
	p.commands = append(p.commands, command)
	p.turn()
}

// sendUp queues a numbered message at the client, for its next tick. Its tag is its number.
func (p *transportPair) sendUp(channel, number, size int) {
	p.commands = append(p.commands, jsObject{"op": "send", "channel": channel, "data": numberedMessage(number, size), "tag": number})
	p.report.Stats.Queued += size
}

func (p *transportPair) sendDown(channel, number, size int) {
	require.NoError(p.t, p.conn.SendTracked(channel, numberedMessage(number, size), uint64(number)))
}

func (p *transportPair) tick() {
	for ev := range p.srv.Poll() {
		switch ev.Kind {
		case reliable.Connected:
			p.conn = ev.Conn
		case reliable.Message:
			p.atServer[ev.Channel] = append(p.atServer[ev.Channel], p.check(ev.Data, ev.At))
		case reliable.Delivered, reliable.Lost:
			p.serverReceipts[int(ev.Tag)] = ev.Kind == reliable.Delivered
		case reliable.Closed:
			p.serverEnd = ev.Err
		}
	}
	p.onTick()
	p.srv.Flush()
	if len(p.commands) > 0 {
		p.do(jsObject{"op": "flush"})
	}
}

// turn hands the client what has arrived, and acts on its report.
func (p *transportPair) turn() {
	for buf := make([]byte, 1500); ; {
		n, _, _, ok := p.sock.Receive(buf)
		if !ok {
			break
		}
		p.commands = append(p.commands, jsObject{"op": "receive", "data": slices.Clone(buf[:n])})
	}
	now := float64(p.Now().Sub(p.start)) / 1e6
	require.NoError(p.t, p.puppet.turns.Encode(jsObject{"now": now, "commands": p.commands}))
	p.commands = nil
	p.report = transportReport{}
	require.NoError(p.t, p.puppet.reports.Decode(&p.report), "the TypeScript client has stopped")

	for _, datagram := range p.report.Datagrams {
		require.LessOrEqual(p.t, len(datagram), 1024)
		p.onWrite(datagram)
	}
	for _, ev := range p.report.Events {
		require.Nil(p.t, p.clientEnd, "an event came after the last")
		switch ev.Type {
		case "connected":
			p.connected = true
		case "message":
			p.atClient[ev.Channel] = append(p.atClient[ev.Channel], p.check(ev.Data, p.Now()))
		case "closed":
			p.clientEnd = ev.Error
		default:
			_, twice := p.receipts[ev.Tag]
			require.False(p.t, twice, "a second receipt")
			p.receipts[ev.Tag] = ev.Type == "delivered"
		}
	}
	if p.report.Wake == nil {
		p.sock.StepAt(time.Time{})
		return
	}
	require.Greater(p.t, *p.report.Wake, now, "a session that has been run has no work left")
	// Timers count whole milliseconds.
	p.sock.StepAt(p.Now().Add(time.Duration(math.Ceil(*p.report.Wake-now)) * time.Millisecond))
}

func (p *transportPair) write(datagram []byte) {
	_, err := p.sock.WriteToUDPAddrPort(datagram, p.server)
	require.NoError(p.t, err)
}

// check returns what a numbered message says, which must be intact.
func (p *transportPair) check(data []byte, at time.Time) arrival {
	number := int(binary.LittleEndian.Uint32(data))
	require.True(p.t, slices.Equal(numberedMessage(number, len(data)), data), "message %d is damaged", number)
	return arrival{number, len(data), at}
}

// numberedMessage returns at least 4 bytes that follow from a number.
func numberedMessage(number, size int) []byte {
	b := binary.LittleEndian.AppendUint32(make([]byte, 0, size), uint32(number))
	for i := 4; i < size; i++ {
		b = append(b, byte(uint32(number+i)*2654435761>>24))
	}
	return b
}

func numbersOf(arrivals []arrival) []int {
	numbers := make([]int, len(arrivals))
	for i, a := range arrivals {
		numbers[i] = a.number
	}
	return numbers
}
