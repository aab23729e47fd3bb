package scene

import (
	"errors"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/timeline"
	"github.com/gamewire/gamewire/reliable"
)

// A Client is one player's side of a game, in whichever scene the server has put it.
//
// It is for one goroutine at a time, on which Update calls all of the game's handlers.
type Client struct {
	schema   *message.Schema
	kinds    *kinds
	byKind   []*clientKind
	router   *message.Router
	dialer   dialer
	playback *Playback // takes the place of dialer, for a demo
	err      error

	epoch epoch  // of the connection
	visit *visit // that snapshots belong to; nil before the first welcome, and while away
	drawn *visit // that is shown, which after a drop-out is the last until the next has a snapshot
	inbox inbox

	// Of the message that is being handled.
	event     Event
	addressee addressee

	controls controls
	maps     mapMaker
	clock    timeline.Clock
	pinging  bool

	noInterpolation, noPrediction bool

	onRoom hooks[string]
	onAway hooks[error]
	onBack hooks[struct{}]

	stats  ClientStats
	packet []byte
}

// ClientStats are a client's totals.
type ClientStats struct {
	Inputs      uint64 // made
	Snapshots   uint64 // messages of state that were taken
	Corrections uint64 // times that a prediction was wrong
	Withdrawn   uint64 // predicted spawns that the server did not make
	Redials     uint64
}

// A State says how a client stands with its server.
type State uint8

// The states.
const (
	Connecting State = iota // it has yet to be in a scene
	Playing
	Away   // its connection is lost, and it is dialling again
	Closed // for good
)

// String returns the state's name.
func (s State) String() string {
	if s > Closed {
		return fmt.Sprintf("State(%d)", uint8(s))
	}
	return [...]string{"Connecting", "Playing", "Away", "Closed"}[s]
}

// newClient returns a client that has yet to get its router.
func newClient(schema *message.Schema) *Client {
	c := &Client{schema: schema, kinds: newKinds(schema), epoch: 1, maps: mapMaker{}}
	for _, k := range c.kinds.list {
		c.byKind = append(c.byKind, &clientKind{kind: k})
	}
	c.controls.cause.spawned = make([]uint64, len(c.byKind))
	return c
}

// Update is one frame. It takes what has arrived, makes and sends the inputs that are
// due, works out what to draw, and calls the handlers of what happens in this frame.
//
// It returns nil while the client lives, which includes while it is dialling again. After
// that it returns why it ended: see [ErrSeatLost], and the errors of package reliable.
// A demo ends with [ErrDemoEnded].
func (c *Client) Update() error {
	if c.err != nil {
		return c.err
	}
	if c.playback != nil {
		return c.playback.update()
	}
	e := c.dialer.endpoint
	for ev := range e.Poll() {
		if ev.Conn == c.dialer.conn && c.err == nil {
			c.fail(c.handle(ev))
		}
	}
	now := e.Now()
	c.redial(now)
	if v := c.visit; v != nil && v == c.drawn && c.err == nil {
		// The player chose these by what the last frame showed.
		c.fail(v.sendInputs(now))
		c.ping(now)
	}
	if c.drawn != nil {
		c.drawn.draw(now)
	}
	c.deliverDue()
	c.router.Expire()
	e.Flush()
	return c.err
}

func (c *Client) handle(ev reliable.Event) error {
	switch {
	case ev.Kind == reliable.Closed:
		c.lose(ev)
	case ev.Kind != reliable.Message:
	case ev.Channel == clockChannel:
		return c.clock.Pong(ev.Data, ev.At)
	case ev.Channel != tickChannel:
		return c.receiveFrame(ev)
	case c.visit != nil:
		return c.visit.receive(ev.Data, ev.At)
	}
	return nil
}

// fail gives up on a server that makes no sense, or on a mistake of the game's.
func (c *Client) fail(err error) {
	if err == nil || c.err != nil {
		return
	}
	c.dialer.conn.Abort(0, err.Error())
	c.end(err)
}

func (c *Client) receiveFrame(ev reliable.Event) error {
	if len(ev.Data) == 0 {
		return ErrMalformed
	}
	kind, e := splitFrameByte(ev.Data[0])
	r := frameReader{rest: ev.Data[1:]}
	if kind != frameControl {
		return c.queue(kind, e, &r, ev)
	}
	sort := r.number()
	switch {
	case sort == controlWelcome:
		w := readWelcome(&r)
		if r.failed {
			return ErrMalformed
		}
		return c.enter(e, w)
	case c.visit == nil || e != c.epoch:
		return ErrMalformed // control frames come in order
	case sort == controlEntities:
		c.visit.readControlled(&r)
	case sort == controlPeriod:
		tick, period := r.number(), r.duration()
		return errors.Join(r.err(), c.visit.setPeriod(tick, period))
	}
	return r.err() // a later release may have more sorts
}

// enter begins an epoch.
func (c *Client) enter(e epoch, w welcome) error {
	v, err := newVisit(c, w)
	if err != nil {
		return err
	}
	c.deliverAll()
	back := c.drawn != nil && w.flags&welcomeBack != 0 && w.room == c.drawn.room
	if !back {
		c.show(nil)
	}
	c.epoch = e
	c.visit = v
	c.clock.Reset()
	c.dialer.seated(w.hold)
	c.send(controlChannel, append(c.packet[:0], frameByte(frameControl, e)))
	if back {
		c.onBack.call(struct{}{})
	} else {
		c.onRoom.call(w.name)
	}
	return nil
}

// show has everything leave that was shown, and makes way for another visit's entities.
func (c *Client) show(v *visit) {
	if c.drawn != nil {
		c.drawn.clear()
	}
	c.drawn = v
}

// send is for the scene's own frames, which are repeated or cannot fill a queue.
func (c *Client) send(channel int, data []byte) {
	c.packet = data
	_ = c.dialer.conn.Send(channel, data) // a connection that has ended says so in Poll
}

// sendFrame is the router's way out.
func (c *Client) sendFrame(conn *reliable.Conn, channel int, data []byte) error {
	c.packet = append(append(c.packet[:0], frameByte(frameMessage, c.epoch)), data...)
	return conn.Send(controlChannel+channel, c.packet)
}

func (c *Client) ping(now time.Time) {
	if !c.pinging {
		return
	}
	if ping, due := c.clock.Ping(c.packet[:0], now); due {
		c.send(clockChannel, ping)
	}
}

// Send sends a message to the scene that the player is in. If the player is moved
// first, nobody handles it. It fails with ErrAway, or as message.Router's Send does.
func (c *Client) Send(m message.Message) error {
	if err := c.checkSend(); err != nil {
		return err
	}
	return c.router.Send(c.dialer.conn, m)
}

// Call sends a request, as message.Call does. Unless it returns an error, done is called
// once, from Update. If the connection is lost first, its error is ErrAway.
func Call[R any](c *Client, request message.Request[R], done func(reply *R, err error)) error {
	if err := c.checkSend(); err != nil {
		return err
	}
	return message.Call(c.router, c.dialer.conn, request, func(reply *R, err error) {
		if errors.Is(err, reliable.ErrClosed) {
			err = fmt.Errorf("%w: %w", ErrAway, err)
		}
		done(reply, err)
	})
}

func (c *Client) checkSend() error {
	if c.State() == Away {
		return ErrAway
	}
	if c.playback != nil {
		return ErrNoServer
	}
	return c.err
}

// OnRoom has f called with its name each time that the player enters a scene, after the last one's entities have left.
func (c *Client) OnRoom(f func(name string)) { c.onRoom = append(c.onRoom, f) }

// OnAway has f called with the cause when the connection is lost. The scene then stands still.
func (c *Client) OnAway(f func(cause error)) { c.onAway = append(c.onAway, f) }

// OnBack has f called when the player has its seat again. Every entity then leaves and spawns
// anew, within one frame. If the player is in another scene by then, OnRoom is called instead.
func (c *Client) OnBack(f func()) { c.onBack = append(c.onBack, func(struct{}) { f() }) }

// State returns how the client stands.
func (c *Client) State() State {
	switch {
	case c.err != nil:
		return Closed
	case c.visit != nil:
		return Playing
	case c.dialer.lostBy != nil:
		return Away
	}
	return Connecting
}

// Room returns the name of the scene that the player is in, or was in when it went away.
func (c *Client) Room() string {
	if c.visit != nil {
		return c.visit.name
	}
	if c.drawn != nil {
		return c.drawn.name
	}
	return ""
}

// Period returns the time between the scene's ticks when it is not overloaded, or 0 unless the client is playing.
func (c *Client) Period() time.Duration {
	if c.visit == nil {
		return 0
	}
	return c.visit.period
}

// Dilation returns how many times slower than usual the scene runs, which is 1 unless its server is overloaded.
func (c *Client) Dilation() float64 {
	if c.visit == nil {
		return 1
	}
	return float64(c.visit.dilated) / float64(c.visit.period)
}

// Moment returns the server's tick that is being drawn, with its fraction.
func (c *Client) Moment() float64 {
	if c.drawn == nil {
		return 0
	}
	return c.drawn.frame.moment
}

// ServerTick returns the tick that the server has reached just now, for a countdown. The
// first call starts four pings a second, and it returns false until one is answered.
func (c *Client) ServerTick() (tick float64, ok bool) {
	if c.playback != nil {
		return c.Moment(), c.drawn != nil
	}
	c.pinging = true
	return c.clock.Tick(c.dialer.endpoint.Now()), c.clock.Synced()
}

// Conn returns the latest connection, for its Stats. It is nil for a demo.
func (c *Client) Conn() *reliable.Conn { return c.dialer.conn }

// Endpoint returns the client's own endpoint, for its clock and for Rebind. It is nil for a demo.
func (c *Client) Endpoint() *reliable.Endpoint { return c.dialer.endpoint }

// Stats returns the client's totals.
func (c *Client) Stats() ClientStats { return c.stats }
