package scene_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/reliable"
)

// diary notes what a scene hears of its seats.
func diary(st *stage) *[]string {
	var heard []string
	st.OnAway(func(*scene.Seat) { heard = append(heard, "away") })
	st.OnBack(func(*scene.Seat) { heard = append(heard, "back") })
	st.OnLeave(func(*scene.Seat) { heard = append(heard, "left") })
	return &heard
}

// A gate is a server that demands tokens, which last five seconds, and can ban.
type gate struct {
	*rig
	signer reliable.TokenSigner
	banned bool
}

func newGate(t *testing.T) *gate {
	g := &gate{signer: reliable.GenerateTokenSigner()}
	admit := func(req reliable.Request) error {
		if g.banned && req.Token.User == "ada" {
			return &reliable.CloseError{Code: 403, Reason: "banned"}
		}
		return nil
	}
	g.rig = newRig(t, scene.ServerConfig{Transport: reliable.Config{TokenKeys: []reliable.TokenKey{g.signer.Public()}, Admit: admit}})
	return g
}

func (g *gate) as(user string) scene.DialOptions {
	return scene.DialOptions{Token: token(g.t, g.rig, g.signer, user)}
}

func TestAPhoneThatIsAwayFor15SecondsGetsItsSeatBackWithAnExpiredToken(t *testing.T) {
	g := newGate(t)
	st := g.open(scene.Config{Capacity: 1}, func(st *stage) {
		scene.Answer(st.Scene, func(*scene.Seat, *yard.Buy, message.Reply[yard.Bought]) {})
	})
	heard := diary(st)
	p := g.joinAs(lossy, g.as("ada"))
	id := p.Controlled()
	var told []string
	p.OnAway(func(error) { told = append(told, "away") })
	p.OnBack(func() { told = append(told, "back") })
	p.drawn = func() { require.NotNil(t, scene.Get[yard.Player](p, id), "it is never missing from a frame") }

	p.socket.Outage(15 * time.Second)
	g.Advance(6 * time.Second)
	var failure error
	require.NoError(t, scene.Call(p.Client, &yard.Buy{}, func(_ *yard.Bought, err error) { failure = err }))
	g.Advance(7 * time.Second)
	assert.ErrorIs(t, failure, scene.ErrAway)
	assert.ErrorIs(t, p.Send(&yard.Say{}), scene.ErrAway)
	assert.ErrorIs(t, st.seats[0].Send(&yard.Say{}), scene.ErrAway)
	assert.Equal(t, scene.Away, p.State())

	stranger := g.dial(clean, g.as("bob"))
	p.input.Move = [2]float32{1, 0}
	g.Advance(5 * time.Second)
	assert.ErrorContains(t, stranger.err, "the room is full")
	assert.Equal(t, scene.Playing, p.State())
	assert.Equal(t, id, p.Controlled())
	assert.Positive(t, st.player(0).Pos[0])
	assert.Len(t, st.seats, 1)
	assert.Equal(t, []string{"away", "back"}, *heard)
	assert.Equal(t, []string{"away", "back"}, told)
}

func TestABanWhileAPlayerIsAwayHolds(t *testing.T) {
	g := newGate(t)
	heard := diary(g.open(scene.Config{}, nil))
	p := g.joinAs(clean, g.as("ada"))
	p.socket.Outage(15 * time.Second)
	g.banned = true
	g.Advance(time.Minute)
	assert.ErrorContains(t, p.err, "banned")
	assert.Equal(t, []string{"away", "left"}, *heard)
}

func TestARelaunchedAppGetsItsSeatBack(t *testing.T) {
	relaunch := func(t *testing.T, r *rig, opts scene.DialOptions) {
		st := r.open(scene.Config{Capacity: 1}, nil)
		heard := diary(st)
		opts.SeatFile = filepath.Join(t.TempDir(), "seat")
		first := r.joinAs(clean, opts)
		first.stop()
		first.socket.Outage(time.Hour)
		r.Advance(7 * time.Second)

		second := r.joinAs(clean, opts)
		assert.Equal(t, first.Controlled(), second.Controlled())
		require.NoError(t, second.Close())
		r.Advance(time.Second)
		assert.Equal(t, []string{"away", "back", "left"}, *heard)
		assert.Zero(t, countOf[yard.Player](st))
		assert.NoFileExists(t, opts.SeatFile)
	}
	t.Run("without tokens", func(t *testing.T) { relaunch(t, newRig(t, scene.ServerConfig{}), scene.DialOptions{}) })
	t.Run("with one that has expired", func(t *testing.T) {
		g := newGate(t)
		relaunch(t, g.rig, g.as("ada"))
	})
}

func TestADamagedSeatFileMakesANewPlayer(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	path := filepath.Join(t.TempDir(), "seat")
	require.NoError(t, os.WriteFile(path, []byte("\x00\x00"), 0o600))
	r.joinAs(clean, scene.DialOptions{SeatFile: path})
	assert.Len(t, st.seats, 1)
}

func TestAPlayerWhoStaysAwayLosesItsSeatAndWhatWasSpawnedForIt(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	heard := diary(st)
	truck := scene.Spawn(st, yard.Truck{})
	p := r.join(clean)
	st.seats[0].Control(truck)
	p.socket.Outage(time.Hour)
	r.Advance(39 * time.Second)
	require.Equal(t, []string{"away"}, *heard)
	require.NoError(t, p.err)
	r.Advance(15 * time.Second)
	assert.Equal(t, []string{"away", "left"}, *heard)
	assert.ErrorIs(t, p.err, scene.ErrSeatLost)
	assert.Zero(t, countOf[yard.Player](st))
	assert.Nil(t, st.Owner(truck))
	assert.Equal(t, 1, countOf[yard.Truck](st))
}

func TestAKickedPlayerHearsWhyAndDoesNotComeBack(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	heard := diary(st)
	p := r.join(clean)
	var said string
	scene.On(p.Client, func(_ scene.Event, m *yard.Say) { said = m.Text })
	require.NoError(t, st.seats[0].Send(&yard.Say{Text: "farewell"}))
	st.seats[0].Kick("idle")
	r.Advance(5 * time.Second)
	assert.Equal(t, "farewell", said)
	assert.ErrorContains(t, p.err, "idle")
	assert.Equal(t, []string{"left"}, *heard)
	assert.Zero(t, p.Stats().Redials)
}

func TestNothingFromOneRoomActsInTheNext(t *testing.T) {
	r := newRig(t, scene.ServerConfig{})
	// Each room, and whoever is in it, marks all that it sends with the room's sign.
	signs := map[string]float32{"east": 1, "west": -1}
	said := 0
	var stages []*stage
	for _, name := range []string{"east", "west"} {
		stages = append(stages, r.open(scene.Config{Name: name}, func(st *stage) {
			scene.Spawn(st, yard.Truck{Pos: [2]float32{signs[name], 0}})
			scene.OnInput(st.Scene, func(_ *scene.Seat, _ *yard.Player, in yard.Input) { require.Equal(t, signs[name], in.Move[0]) })
			scene.Handle(st.Scene, func(_ *scene.Seat, m *yard.Say) {
				require.Equal(t, name, m.Text)
				said++
			})
			st.OnTick(func(scene.Tick) {
				st.Broadcast(&yard.Say{Text: name})
				st.Broadcast(&yard.Spark{Serial: uint32(1 + signs[name])})
			})
		}))
	}
	p := r.dial(awful, scene.DialOptions{})
	var rooms []string
	p.OnRoom(func(name string) { rooms = append(rooms, name) })
	scene.On(p.Client, func(_ scene.Event, m *yard.Say) { require.Equal(t, p.Room(), m.Text) })
	scene.On(p.Client, func(_ scene.Event, m *yard.Spark) { require.EqualValues(t, 1+signs[p.Room()], m.Serial) })
	p.read = func() {
		p.input.Move[0] = signs[p.Room()]
		require.NoError(t, p.Send(&yard.Say{Text: p.Room()}))
	}
	p.drawn = func() {
		require.NoError(t, p.err)
		for _, truck := range scene.Shown[yard.Truck](p.Client) {
			require.Equal(t, signs[p.Room()], truck.Pos[0])
		}
	}
	r.until(func() bool { return p.Controlled() != 0 })
	conn := stages[0].seats[0].Conn()
	const moves = 100 // more than there are epochs
	for move := range moves {
		require.NoError(t, stages[(move+1)%2].room.Add(conn))
		r.Advance(time.Duration(2+move%5*6) * period)
	}
	r.Advance(3 * time.Second)
	assert.Len(t, rooms, 1+moves)
	assert.Greater(t, said, 100)
	assert.Equal(t, 1, countOf[yard.Player](p))
	assert.NotNil(t, p.me())
}

func TestAClientThatReturnsInAnotherRoleGetsThatRole(t *testing.T) {
	for _, spectate := range []bool{false, true} {
		r, st := play(t, scene.Config{Capacity: 1}, func(st *stage) { st.OnSpectate(func(*scene.Seat) {}) })
		opts := scene.DialOptions{SeatFile: filepath.Join(t.TempDir(), "seat"), Spectate: !spectate}
		first := r.dial(clean, opts)
		r.Advance(time.Second)
		first.stop()
		first.socket.Outage(time.Hour)

		opts.Spectate = spectate
		second := r.dial(clean, opts)
		r.Advance(2 * time.Second)
		require.Equal(t, scene.Playing, second.State())
		assert.Equal(t, spectate, second.Controlled() == 0)
		assert.Equal(t, spectate, countOf[yard.Player](st) == 0)
	}
}

func TestTokenKeysThatARoomWouldIgnoreAreRefused(t *testing.T) {
	r := newRig(t, scene.ServerConfig{})
	cfg := scene.Config{Transport: reliable.Config{TokenKeys: []reliable.TokenKey{reliable.GenerateTokenSigner().Public()}}}
	_, err := r.server.Open(cfg, func(*scene.Scene) {})
	assert.ErrorContains(t, err, "ServerConfig.Transport")
}
