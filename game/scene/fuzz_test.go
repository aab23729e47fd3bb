package scene_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A script is messages, each a byte of its channel, a byte of its length, and that many bytes.
func eachMessage(script []byte, send func(channel int, data []byte)) {
	for len(script) >= 2 {
		end := min(2+int(script[1]), len(script))
		send(int(script[0]%4), script[2:end])
		script = script[end:]
	}
}

// rawEndpoint has a scene's channels, and nothing on top of them.
func rawEndpoint(t testing.TB, n *netsim.Network, at string, open func(*netsim.Socket, reliable.Config) (*reliable.Endpoint, error)) *reliable.Endpoint {
	socket, err := n.Listen(at)
	require.NoError(t, err)
	cfg, err := scene.Transport(yard.Schema, reliable.Config{})
	require.NoError(t, err)
	e, err := open(socket, cfg)
	require.NoError(t, err)
	t.Cleanup(func() { e.Close() })
	return e
}

func (r *rig) dialRaw() (*reliable.Endpoint, *reliable.Conn) {
	e := rawEndpoint(r.t, r.Network, "10.0.2.1:0", func(s *netsim.Socket, cfg reliable.Config) (*reliable.Endpoint, error) {
		return reliable.NewClient(s, cfg)
	})
	conn, err := e.Connect(address, reliable.ConnectOptions{ServerKey: r.server.Endpoint.PublicKey()})
	require.NoError(r.t, err)
	return e, conn
}

func FuzzScene(f *testing.F) {
	f.Add([]byte{2, 1, 1, 2, 4, 0x41, 1 << 2, 0, 3, 1, 2, 0, 0})
	f.Add([]byte{0, 20, 1, 0, 12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0xff, 0xff, 0xff, 0, 0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, script []byte) {
		var g gallery
		r, st := play(t, near, g.setup)
		honest := r.join(clean)
		e, conn := r.dialRaw()
		eachMessage(script, func(channel int, data []byte) {
			_ = conn.Send(channel, data) // it may have been disconnected
			e.Flush()
			r.Advance(10 * ms)
		})
		r.Advance(4 * period)
		require.NoError(t, st.room.Err())
		require.NoError(t, honest.err)
		r.takeLog()
	})
}

// overheard returns the script of what a server sends a client that it has welcomed.
func overheard(t testing.TB) (script []byte) {
	r, st := play(t, scene.Config{Plain: true}, nil)
	e, conn := r.dialRaw()
	require.NoError(t, conn.Send(2, []byte{1}))
	for range 8 {
		id := scene.Spawn(st, yard.Rocket{})
		st.Emit(id, &yard.Boom{})
		st.Remove(id - 2)
		st.Teleport(id - 1)
		r.Advance(period)
		for ev := range e.Poll() {
			if ev.Kind == reliable.Message {
				script = append(append(script, byte(ev.Channel), byte(len(ev.Data))), ev.Data...)
			}
		}
		e.Flush()
	}
	return script
}

func FuzzClient(f *testing.F) {
	f.Add(overheard(f))
	f.Fuzz(func(t *testing.T, script []byte) {
		n := netsim.New(1)
		server := rawEndpoint(t, n, address, func(s *netsim.Socket, cfg reliable.Config) (*reliable.Endpoint, error) {
			return reliable.NewServer(s, cfg)
		})
		socket, err := n.Listen("10.0.1.1:0")
		require.NoError(t, err)
		c, err := scene.Connect(socket, address, yard.Schema, scene.DialOptions{ServerKey: server.PublicKey(), Transport: reliable.Config{Logger: slog.New(slog.DiscardHandler)}})
		require.NoError(t, err)
		defer c.Close()
		scene.Predict(c, func() yard.Input { return yard.Input{Launch: true} }, func(p *yard.Player, in yard.Input) {
			p.Bag = map[uint8]uint16{}
			step(c, p, in)
		})
		scene.Extrapolate[yard.Rocket](c)
		n.Advance(100 * ms)
		var conn *reliable.Conn
		for ev := range server.Poll() {
			conn = ev.Conn
		}
		n.Every(frame, func() {
			_ = c.Update() // an error is a right answer, and a panic is not
			for id := range scene.Shown[yard.Player](c) {
				scene.Position(c, id)
			}
		})
		eachMessage(script, func(channel int, data []byte) {
			_ = conn.Send(channel, data) // the client may have given up
			server.Flush()
			n.Advance(frame)
		})
		n.Advance(time.Second)
	})
}
