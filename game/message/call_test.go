package message_test

import (
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/message/internal/shop"
	"github.com/gamewire/gamewire/reliable"
)

// hold serves Buy by keeping the ways back.
func hold(r *message.Router) *[]message.Reply[shop.Bought] {
	var held []message.Reply[shop.Bought]
	message.Serve(r, func(_ *reliable.Conn, _ *shop.Buy, reply message.Reply[shop.Bought]) { held = append(held, reply) })
	return &held
}

func TestEachRequestGetsItsOwnAnswerOnceInAnyOrder(t *testing.T) {
	w, c := newPair(t)
	held, watched := hold(w.srv.Router), heard[shop.Buy](w.srv.Router)
	first, second := ask(w, c.Router, c.up, &shop.Buy{Item: 1}), ask(w, c.Router, c.up, &shop.Buy{Item: 2})
	w.settle()
	require.NoError(t, (*held)[1].Send(&shop.Bought{Item: 2}))
	require.NoError(t, (*held)[0].Fail(402, "a\nb\xff"+strings.Repeat("é", 600)))
	require.NoError(t, (*held)[1].Fail(1, "on second thoughts"))
	w.Advance(20 * time.Second)

	assert.Equal(t, []shop.Buy{{Item: 1}, {Item: 2}}, *watched)
	assert.Equal(t, &shop.Bought{Item: 2}, second.reply)
	assert.NoError(t, second.err)
	assert.Nil(t, first.reply)
	assert.Equal(t, &message.Error{Code: 402, Text: "a\nb" + strings.Repeat("é", 510)}, first.err)
	assert.NotContains(t, first.err.Error(), "\n")
	assert.Equal(t, [...]int{1, 1, 1}, [...]int{first.calls, second.calls, int(c.Stats().Late)})
}

func TestARequestTimesOutOnTheEndpointsClock(t *testing.T) {
	w, c := newPair(t)
	held, start := hold(w.srv.Router), w.Now()
	usual := ask(w, c.Router, c.up, &shop.Buy{})
	var brief time.Duration
	require.NoError(t, message.CallWithin(c.Router, c.up, time.Second, &shop.Buy{}, func(*shop.Bought, error) { brief = w.Now().Sub(start) }))
	deadline, ok := c.Deadline()
	assert.True(t, ok)
	assert.Equal(t, time.Second, deadline.Sub(start))

	w.Advance(11 * time.Second)
	require.NoError(t, (*held)[0].Send(&shop.Bought{}))
	w.settle()
	assert.Equal(t, time.Second, brief)
	assert.Equal(t, 10*time.Second, usual.at.Sub(start))
	assert.ErrorIs(t, usual.err, message.ErrTimeout)
	assert.Equal(t, 1, usual.calls)
	_, ok = c.Deadline()
	assert.False(t, ok)
}

func TestPendingRequestsFailWithTheirConnection(t *testing.T) {
	w, c := newPair(t)
	hold(w.srv.Router)
	pending := ask(w, c.Router, c.up, &shop.Buy{})
	c.down.Close(9, "closing time")
	w.Advance(20 * time.Second)

	assert.Equal(t, 1, pending.calls)
	assert.ErrorIs(t, pending.err, reliable.ErrClosed)
	var reason *reliable.CloseError
	require.ErrorAs(t, pending.err, &reason)
	assert.Equal(t, "closing time", reason.Reason)
	assert.Equal(t, reliable.Closed, c.events[len(c.events)-1].Kind, "the game still hears of it")
	assert.ErrorIs(t, message.Call(c.Router, c.up, &shop.Buy{}, func(*shop.Bought, error) { t.Error("called") }), reliable.ErrClosed)
	w.Advance(20 * time.Second)
}

func TestARequestThatNothingServesFailsAtOnce(t *testing.T) {
	w, c := newPair(t)
	message.Serve(w.srv.Router, func(*reliable.Conn, *shop.Buy, message.Reply[shop.Bought]) { t.Error("served") })()
	o := ask(w, c.Router, c.up, &shop.Buy{})
	w.settle()
	assert.ErrorIs(t, o.err, message.ErrUnhandled)
	assert.ErrorContains(t, o.err, "Buy")
}

// A plain message that embeds a request inherits WireReply.
type notARequest struct{ shop.Buy }

func (*notARequest) WireType() *message.Type { return new(shop.Say).WireType() }

func TestCallRefusesAMessageThatOnlyEmbedsARequest(t *testing.T) {
	_, c := newPair(t)
	err := message.Call(c.Router, c.up, &notARequest{}, func(*shop.Bought, error) { t.Error("called") })
	assert.ErrorContains(t, err, "Say is not a request")
}

func TestADamagedOrMismatchedAnswerEndsItsCall(t *testing.T) {
	for name, answer := range map[string][]byte{
		"cut short":      {5<<2 | 2, 1, 0},
		"another type":   {3<<2 | 2, 1, 0, 0},
		"empty failure":  {4<<2 | 3, 1},
		"code cut short": {4<<2 | 3, 1, 0, 0x80},
	} {
		w, c := newPair(t)
		hold(w.srv.Router)
		o := ask(w, c.Router, c.up, &shop.Buy{})
		require.NoError(t, c.down.Send(0, answer))
		w.settle()
		assert.ErrorIs(t, o.err, message.ErrMalformed, name)
		assert.Nil(t, o.reply, name)
	}
}

func TestOneClientCannotAnswerForAnother(t *testing.T) {
	w, asked := newPair(t)
	other := w.dial(message.Config{Schema: shop.Schema})
	asked.deaf = true
	o := ask(w, w.srv.Router, asked.down, &shop.Poke{})
	require.NoError(t, other.up.Send(1, []byte{6<<2 | 2, 1, 0}))
	w.settle()
	assert.Zero(t, o.calls)
}

func TestPendingRequestsAreBounded(t *testing.T) {
	w := newWorld(t, message.Config{})
	c := w.dial(message.Config{Schema: shop.Schema, MaxPending: 2, Timeout: time.Second})
	hold(w.srv.Router)
	stalled := c.Fork() // as in a room that has closed
	ask(w, stalled, c.up, &shop.Buy{})
	ask(w, stalled, c.up, &shop.Buy{})
	assert.ErrorIs(t, message.Call(c.Router, c.up, &shop.Buy{}, func(*shop.Bought, error) {}), message.ErrBusy)
	w.Advance(time.Second)
	ask(w, c.Router, c.up, &shop.Buy{})
}

func TestTheRequestsOfARouterThatIsNoLongerPolledAreFreed(t *testing.T) {
	w, c := newPair(t)
	other := w.dial(message.Config{Schema: shop.Schema})
	message.Serve(c.Router, func(*reliable.Conn, *shop.Poke, message.Reply[shop.Wave]) {})
	level := new([1024]byte) // what a closed room's callback refers to
	held := weak.Make(level)
	require.NoError(t, message.Call(w.srv.Fork(), c.down, &shop.Poke{}, func(*shop.Wave, error) { level[0]++ }))

	w.Advance(2 * time.Minute)
	ask(w, w.srv.Router, other.down, &shop.Poke{})
	runtime.GC()
	assert.Nil(t, held.Value())
	runtime.KeepAlive(w)
}

func TestACallbackRunsOnItsOwnRouterAfterAMove(t *testing.T) {
	w, c := newPair(t)
	message.Serve(c.Router, func(_ *reliable.Conn, _ *shop.Poke, reply message.Reply[shop.Wave]) {
		check(reply.Send(&shop.Wave{Fingers: []uint8{5}}))
	})
	o := ask(w, w.srv.Router, c.down, &shop.Poke{})
	room, fork := w.srv.e.NewGroup(), w.srv.Fork()
	require.NoError(t, c.down.MoveTo(room))
	w.settle()
	for ev := range fork.Poll(room) {
		assert.Equal(t, reliable.Joined, ev.Kind)
	}
	assert.Zero(t, o.calls)
	w.Advance(20 * time.Second)
	assert.Equal(t, 1, o.calls)
	assert.Equal(t, &shop.Wave{Fingers: []uint8{5}}, o.reply)
}

func TestMessagesKeepTheirBytes(t *testing.T) {
	w, c := newPair(t)
	held := hold(w.srv.Router)
	ask(w, c.Router, c.up, &shop.Buy{Item: 7})
	w.settle()
	c.deaf = true
	require.NoError(t, w.srv.Send(c.down, &shop.Price{Gold: 0x123, Gems: 2}))
	require.NoError(t, w.srv.Send(c.down, &shop.Said{}))
	require.NoError(t, (*held)[0].Send(&shop.Bought{Item: 7, Left: 1}))
	require.NoError(t, (*held)[0].Fail(300, "no"))
	require.NoError(t, message.Call(w.srv.Router, c.down, &shop.Poke{}, func(*shop.Wave, error) {}))
	require.NoError(t, c.up.Send(0, []byte{30<<2 | 1, 9}))
	w.settle()

	var got []string
	for ev := range c.e.Poll() {
		got = append(got, string(ev.Data))
	}
	assert.ElementsMatch(t, []string{"\x0c\x23\x09", "\xa0\x01\x00", "\x16\x01\x87\x00\x00", "\x13\x01\x00\xac\x02no", "\x1d\x01", "\x7b\x09\x04"}, got)
}
