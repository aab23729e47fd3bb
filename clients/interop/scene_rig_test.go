package interop

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/netsim"
)

const (
	sceneAddress = "10.0.0.1:4000"
	scenePeriod  = 50 * ms
	sceneFrame   = 16 * ms

	walk  = 0.25 // metres a tick, as in DepotGame.cs
	flies = 2.0
)

var (
	cleanLink = netsim.Link{Delay: 50 * ms}
	lossyLink = netsim.Link{Delay: 50 * ms, Jitter: 5 * ms, Loss: 0.05}
	awfulLink = netsim.Link{Delay: 50 * ms, Jitter: 10 * ms, Loss: 0.2}
)

// A theatre is a server of scenes on a simulated network.
type theatre struct {
	*rig
	*netsim.Network
	server  *scene.Server
	players int
}

func (r *rig) theatre(cfg scene.ServerConfig) *theatre {
	th := &theatre{rig: r, Network: netsim.New(1)}
	th.server = must(scene.NewServer(must(th.Listen(sceneAddress)), depot.Schema, cfg))
	th.Every(5*ms, th.server.Step)
	r.Cleanup(func() { _ = th.server.Endpoint.Close() })
	return th
}

// A stage is a scene in which each player gets a Player that walks.
type stage struct {
	*scene.Scene
	room  *room.Room
	seats []*scene.Seat
}

func (th *theatre) open(cfg scene.Config) *stage {
	st := new(stage)
	st.room = must(th.server.Open(cfg, func(s *scene.Scene) {
		st.Scene = s
		s.OnJoin(func(seat *scene.Seat) {
			st.seats = append(st.seats, seat)
			seat.Control(scene.Spawn(s, depot.Player{Name: fmt.Sprint("player ", len(st.seats)), Ammo: 200, Bag: map[uint8]uint16{1: 0}}))
		})
		scene.OnInput(s, func(_ *scene.Seat, p *depot.Player, in depot.Controls) { stepPlayer(s, p, in) })
		s.OnTick(func(scene.Tick) {
			for _, rocket := range scene.All[depot.Rocket](s) {
				fly(rocket)
			}
		})
	}))
	th.Advance(scenePeriod)
	return st
}

func (r *rig) stage(cfg scene.Config) (*theatre, *stage) {
	th := r.theatre(scene.ServerConfig{})
	return th, th.open(cfg)
}

func stepPlayer(w scene.World, p *depot.Player, in depot.Controls) {
	p.Pos[0] += walk * in.Move[0]
	p.Pos[1] += walk * in.Move[1]
	if in.Launch && p.Ammo > 0 {
		p.Ammo--
		p.Bag[1]++
		scene.Spawn(w, depot.Rocket{Pos: p.Pos})
	}
}

func fly(r *depot.Rocket) { r.Pos[0] += flies }

func (st *stage) player(seat int) *depot.Player {
	return scene.Get[depot.Player](st, st.seats[seat].Controlled())
}

// endRockets has each rocket explode once it has come so far.
func (st *stage) endRockets(x float32) {
	st.OnTick(func(scene.Tick) {
		for id, rocket := range scene.All[depot.Rocket](st) {
			if rocket.Pos[0] >= x {
				st.Remove(id)
				st.Emit(id, &depot.Boom{})
			}
		}
	})
}

// driveTruck spawns a truck that goes to and fro, and turns.
func (st *stage) driveTruck() scene.ID {
	id := scene.Spawn(st, depot.Truck{})
	st.OnTick(func(tick scene.Tick) {
		sin, cos := math.Sincos(float64(tick.Number) / 30)
		scene.Get[depot.Truck](st, id).Pose = depot.Pose{Pos: [2]float32{float32(30 * sin), 0}, Turn: [4]float32{0, float32(sin), 0, float32(cos)}}
	})
	return id
}

// A picture is all that a client shows and does in one frame, as ScenePuppet.cs reports it.
type picture struct {
	State, Room        string
	Moment, ServerTick float64
	Controlled         scene.ID
	Stats              scene.ClientStats
	Entities           []figure
	Notes              []note
	Sent               [][]byte // by a scripted client, each after a byte of its channel

	// Of a demo.
	Position time.Duration
	Fault    string // why it has stopped

	Log       []string
	Threw     bool
	Allocated int
}

type figure struct {
	Kind        string
	ID          scene.ID
	Pos, Latest [2]float32 // the first in the world
	Turn        [4]float32
	Facing      float32
	Name        string
	Ammo        uint8
	Launched    uint16
	Controlled  bool
}

// A note is a call of one of the game's handlers.
type note struct {
	What, Room, Text string
	ID               scene.ID
	Tick             uint64
	Gone             bool
	Serial           uint32
	Pos              [2]float32
}

// find returns nil for an entity that is not shown.
func (p *picture) find(id scene.ID) *figure {
	if i := slices.IndexFunc(p.Entities, func(f figure) bool { return f.ID == id }); i >= 0 {
		return &p.Entities[i]
	}
	return nil
}

func (p *picture) all(kind string) []figure {
	return slices.DeleteFunc(slices.Clone(p.Entities), func(f figure) bool { return f.Kind != kind })
}

// An actor is a run of ScenePuppet.cs, or of puppet.ts.
type actor struct {
	*puppet
	picture // of the last frame
	th      *theatre
	start   time.Time
	heard   []note // in all frames
}

func (th *theatre) actor() *actor {
	return &actor{puppet: th.puppetNamed("scene-puppet"), th: th, start: th.Now()}
}

// tell queues a command. A failed write shows when the commands are flushed.
func (a *actor) tell(verb string, args ...any) {
	_, _ = fmt.Fprintf(a.commands, "%d\t%s", a.th.Now().Sub(a.start)/csharpTick, verb)
	for _, arg := range args {
		switch v := arg.(type) {
		case []byte:
			arg = base64.StdEncoding.EncodeToString(v)
		case time.Duration:
			arg = int64(v / csharpTick)
		case float32:
			arg = math.Float32bits(v)
		}
		_, _ = fmt.Fprint(a.commands, "\t", arg)
	}
	_ = a.commands.WriteByte('\n')
}

func (a *actor) ask(answer any, verb string, args ...any) {
	a.tell(verb, args...)
	require.NoError(a.th, a.commands.Flush())
	line, err := a.reports.ReadBytes('\n')
	require.NoError(a.th, err, "the client has stopped")
	require.NoError(a.th, json.Unmarshal(line, answer))
}

// hold sets the controls for every input from now on.
func (a *actor) hold(in depot.Controls) {
	a.tell("hold", in.Move[0], in.Move[1], in.Aim[0], in.Aim[1], in.Fire)
}

func (a *actor) update() {
	a.picture = picture{}
	a.ask(&a.picture, "frame")
	a.heard = append(a.heard, a.Notes...)
	if !a.Threw {
		require.Empty(a.th, a.Log)
	}
}

func (a *actor) notes(what ...string) []note {
	return slices.DeleteFunc(slices.Clone(a.heard), func(n note) bool { return !slices.Contains(what, n.What) })
}

// story returns the notes of some sorts, each as its sort and its text.
func (a *actor) story(what ...string) (story string) {
	for _, n := range a.notes(what...) {
		story += fmt.Sprintf("%s(%s) ", n.What, n.Text)
	}
	return story
}

// A player is an actor with its own transport, on a socket of the simulated network.
type player struct {
	*actor
	socket *netsim.Socket
	drawn  func() // after each frame
	stop   func()
}

func (th *theatre) dialScene(link netsim.Link, opts scene.DialOptions) *player {
	th.players++
	p := &player{actor: th.actor(), socket: must(th.Listen(fmt.Sprintf("10.0.1.%d:5000", th.players))), drawn: func() {}}
	require.NoError(th, p.socket.SetLinks(link, link))
	p.tell("dial", th.server.Endpoint.PublicKey(), opts.Token, opts.Spectate, opts.SeatFile)
	p.socket.OnStep(p.turn)
	p.stop = th.Every(sceneFrame, func() {
		p.update()
		p.turn()
		p.drawn()
	})
	return p
}

// join returns a player who is in control of an entity.
func (th *theatre) join(link netsim.Link) *player { return th.joinAs(link, scene.DialOptions{}) }

func (th *theatre) joinAs(link netsim.Link, opts scene.DialOptions) *player {
	p := th.dialScene(link, opts)
	require.True(th, th.AdvanceUntil(time.Minute, func() bool { return p.Controlled != 0 }), p.story("ended"))
	return p
}

// turn hands the transport what has arrived, and sends what it gives.
func (p *player) turn() {
	var buf [2048]byte
	for n, _, _, ok := p.socket.Receive(buf[:]); ok; n, _, _, ok = p.socket.Receive(buf[:]) {
		p.tell("datagram", buf[:n])
	}
	var answer struct {
		Wake      time.Duration
		Datagrams [][]byte
	}
	p.ask(&answer, "turn")
	for _, datagram := range answer.Datagrams {
		must(p.socket.WriteToUDPAddrPort(datagram, netip.MustParseAddrPort(sceneAddress)))
	}
	var wake time.Time
	if answer.Wake >= 0 {
		wake = p.start.Add(answer.Wake * csharpTick)
	}
	p.socket.StepAt(wake)
}

func (p *player) me() *figure { return p.find(p.Controlled) }
