package simulation

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// The channels of a crowd.
const (
	eventChannel = iota
	stateChannel
	bulkChannel
)

const (
	crowdTick = 50 * ms
	phases    = 5 // rooms tick in turn, so that their states do not leave in one burst

	stateSize = 200
	eventSize = 20
	chunkSize = 16 << 10

	// backlog is what a download keeps queued: more than any share carries in a round trip and a tick.
	backlog = 3 * chunkSize

	// playerRate is what one player takes of the uplink, in bits a second, with 100 bytes of headers a tick.
	playerRate = (stateSize + eventSize + 100) * 8 * int64(time.Second/crowdTick)

	// The downloads get warmUp to find their rate, and the crowd is then measured for watched.
	warmUp  = 3 * time.Second
	watched = 4 * time.Second
)

// A crowd is a run in which players and downloads share the server's uplink, and nothing else goes wrong.
type crowd struct {
	*trial
	uplink    netsim.Link
	clockStep time.Duration // the server's
	maxMemory int64         // the server's
	maxRate   int64         // the server's MaxBulkRate
	connRate  int64         // and MaxConnBulkRate
	socket    *netsim.Socket
	server    *reliable.Endpoint
	config    reliable.Config
	players   []*member
	loaders   []*member
	byAddr    map[string]*member
	byPhase   [phases][]*member

	playing, measuring bool
}

// A member is one client of a crowd, and the server's connection to it.
type member struct {
	name     string
	player   bool
	delay    time.Duration // one way
	startAt  time.Duration // when its download begins
	endpoint *reliable.Endpoint
	up, down *reliable.Conn

	sent, received int // reliable messages

	// While the crowd is measured:
	states, arrived, late int
	downloaded            int
}

func newCrowd(t *trial) *crowd {
	c := &crowd{trial: t, byAddr: map[string]*member{}, clockStep: t.clockStep()}
	players := pick(t.dice, 2, 5, 10)
	loaders := pick(t.dice, 1, 3, 6, 12, 20, 40)
	share := pick[int64](t.dice, 100e3, 200e3, 500e3)
	c.uplink = netsim.Link{
		// Players take at most a quarter, and the ceiling keeps a run cheap.
		Rate:  min(max(share*int64(loaders), 4*playerRate*int64(players), 1e6), 8e6),
		Queue: pick(t.dice, 30*ms, 50*ms, 100*ms, 300*ms),
	}
	c.config = reliable.Config{
		Channels: []reliable.Channel{
			eventChannel: {Mode: reliable.ReliableOrdered, MaxMessage: eventSize},
			stateChannel: {Mode: reliable.Unreliable, MaxMessage: stateSize},
			bulkChannel:  {Mode: reliable.ReliableOrdered, MaxMessage: chunkSize, Bulk: true},
		},
	}
	// The tight budget has room for every backlog, but slows the downloads before they reach it.
	c.maxMemory = int64(pick(t.dice, 0, 0, (players+loaders+2)*backlog))
	serverConfig := c.config
	serverConfig.MaxMemory = c.maxMemory
	// A cap is well under what the players leave, or above it.
	spare := c.uplink.Rate/8 - playerRate/8*int64(players)
	c.maxRate = pick(t.dice, 0, 0, 0, 0, spare/2, 2*spare)
	c.connRate = pick(t.dice, 0, 0, 0, 0, spare/2, 2*spare) / int64(loaders)
	serverConfig.MaxBulkRate = c.maxRate
	serverConfig.MaxConnBulkRate = c.connRate

	var err error
	c.socket = c.listen("10.0.0.1:1", c.uplink, netsim.Link{})
	c.socket.SetClockStep(c.clockStep)
	c.server, err = reliable.NewServer(c.socket, serverConfig)
	t.must(err)
	for range players {
		c.players = append(c.players, c.join(true))
	}
	for range loaders {
		c.loaders = append(c.loaders, c.join(false))
	}
	return c
}

func (c *crowd) String() string {
	return fmt.Sprintf("%d players and %d downloads on %d kbit/s with a %v queue, clock step %v, MaxMemory %d, caps %d and %d",
		len(c.players), len(c.loaders), c.uplink.Rate/1000, c.uplink.Queue, c.clockStep, c.maxMemory, c.maxRate, c.connRate)
}

func (c *crowd) listen(address string, out, in netsim.Link) *netsim.Socket {
	socket, err := c.net.Listen(address)
	c.must(err)
	c.must(socket.SetLinks(out, in))
	return socket
}

func (c *crowd) join(player bool) *member {
	i := len(c.byAddr)
	m := &member{name: fmt.Sprint("client ", i), player: player, delay: 5*ms + time.Duration(c.Int64N(int64(45*ms)))}
	address := fmt.Sprintf("10.1.0.%d:1", i+1)
	c.byAddr[address] = m
	c.byPhase[i%phases] = append(c.byPhase[i%phases], m)

	link := netsim.Link{Delay: m.delay}
	var err error
	m.endpoint, err = reliable.NewClient(c.listen(address, link, link), c.config)
	c.must(err)
	m.up, err = m.endpoint.Connect(c.socket.LocalAddr().String(), reliable.ConnectOptions{ServerKey: c.server.PublicKey()})
	c.must(err)
	c.Conns += 2
	return m
}

func (c *crowd) run() {
	c.Crowds++
	c.net.Filter(func(p netsim.Packet) bool {
		c.Datagrams++
		c.record(p.Data, 0)
		return true
	})
	step := 0
	c.net.Every(crowdTick/phases, func() {
		step++
		c.tick(c.byPhase[step%phases])
	})
	c.awaitConnections()

	c.playing = true
	spread := pick(c.dice, 1, time.Second) // all at once, as when a map changes, or one by one
	for _, m := range c.loaders {
		m.startAt = c.now() + time.Second + time.Duration(c.Int64N(int64(spread)))
	}
	c.net.Advance(time.Second + spread + warmUp)

	c.markDownloads(-1)
	c.measuring = true
	c.net.Advance(watched)
	c.measuring = false
	c.markDownloads(1)
	c.playing = false

	c.awaitDelivery()
	c.checkPlayers()
	c.checkDownloads()
}

// tick runs one room of the server's game, and its clients' games.
func (c *crowd) tick(room []*member) {
	for ev := range c.server.Poll() {
		m := c.byAddr[ev.Conn.RemoteAddr().String()]
		switch ev.Kind {
		case reliable.Connected:
			m.down = ev.Conn
		case reliable.Closed:
			c.failf("the server lost %s: %v", m.name, ev.Err)
		}
	}
	for _, m := range room {
		switch {
		case !c.playing:
		case m.player:
			c.play(m)
		case c.now() >= m.startAt:
			c.download(m)
		}
		for ev := range m.endpoint.Poll() {
			c.take(m, ev)
		}
		m.endpoint.Flush()
	}
	c.server.Flush()
}

// play sends a tick's state, event and input. A state holds the time, if it is to be measured.
func (c *crowd) play(m *member) {
	var state [stateSize]byte
	if c.measuring {
		binary.LittleEndian.PutUint64(state[:], uint64(c.now()))
		m.states++
	}
	c.must(m.down.Send(stateChannel, state[:]))
	c.must(m.down.Send(eventChannel, noise()[m.sent%offsets:][:eventSize]))
	m.sent++
	c.must(m.up.Send(stateChannel, state[:eventSize]))
}

func (c *crowd) download(m *member) {
	for m.down.Stats().Queued <= backlog-chunkSize && m.down.Send(bulkChannel, noise()[m.sent%offsets:][:chunkSize]) == nil {
		m.sent++
	}
}

func (c *crowd) take(m *member, ev reliable.Event) {
	switch {
	case ev.Kind == reliable.Closed:
		c.failf("%s lost the server: %v", m.name, ev.Err)
	case ev.Kind != reliable.Message:
	case ev.Channel == stateChannel:
		c.Messages++
		sentAt := time.Duration(binary.LittleEndian.Uint64(ev.Data))
		if sentAt == 0 {
			return
		}
		m.arrived++
		if age := ev.At.Sub(c.began) - sentAt; age > c.freshFor(m) {
			c.logf("%s has a state that is %v old; %+v", m.name, age, m.down.Stats())
			m.late++
		}
	case string(ev.Data) != string(noise()[m.received%offsets:][:len(ev.Data)]):
		c.failf("%s had something else in place of reliable message %d", m.name, m.received)
	default:
		c.Messages++
		m.received++
	}
}

// markDownloads adds the bytes that each download has had so far to its count, or takes them off.
func (c *crowd) markDownloads(sign int) {
	for _, m := range c.loaders {
		partial, _ := m.up.Receiving(bulkChannel)
		m.downloaded += sign * ((m.received+m.up.Stats().Unread)*chunkSize + partial)
	}
}
