package reliable_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A theatre is a server whose clients all come from one address, each from a new port.
type theatre struct {
	*world
	srv    *node
	signer reliable.TokenSigner
	ports  int
	link   netsim.Link
}

func newTheatre(t *testing.T, tokens bool, cfg reliable.Config) *theatre {
	h := &theatre{world: newWorld(t, 1), signer: reliable.TokenSigner{1}, link: netsim.Link{Delay: 10 * ms}}
	if tokens {
		cfg.TokenKeys = []reliable.TokenKey{h.signer.Public()}
	}
	h.srv = h.server(cfg)
	return h
}

// token returns one that is good for five seconds.
func (h *theatre) token(user, data string) []byte {
	token, err := h.signer.Issue(reliable.Token{User: user, Data: []byte(data), Server: h.srv.PublicKey(), Expires: h.Now().Add(5 * time.Second)})
	require.NoError(h.t, err)
	return token
}

// A visit is one connect. Its down is nil if it was refused.
type visit struct {
	*node
	up, down *reliable.Conn
}

func (h *theatre) start(opts reliable.ConnectOptions) *visit {
	h.ports++
	sock, err := h.Listen(fmt.Sprint("192.0.2.1:", h.ports))
	require.NoError(h.t, err)
	require.NoError(h.t, sock.SetLinks(h.link, h.link))
	e, err := reliable.NewClient(sock, reliable.Config{})
	require.NoError(h.t, err)
	opts.ServerKey = h.srv.PublicKey()
	up, err := e.Connect(h.srv.LocalAddr().String(), opts)
	require.NoError(h.t, err)
	return &visit{node: &node{Endpoint: e, sock: sock}, up: up}
}

func (h *theatre) enter(ticket reliable.Ticket, token []byte) *visit {
	return h.finish(h.start(reliable.ConnectOptions{Ticket: ticket, Token: token}))
}

func (h *theatre) finish(v *visit) *visit {
	h.Advance(300 * ms)
	for _, ev := range h.srv.take(reliable.Connected) {
		v.down = ev.Conn
	}
	return v
}

// away returns a visit whose seat is held, whose connection has timed out, and whose token has expired.
func (h *theatre) away(ticket reliable.Ticket, token []byte) *visit {
	v := h.enter(ticket, token)
	require.True(h.t, v.down.Hold())
	v.sock.Outage(time.Hour)
	h.Advance(20 * time.Second)
	require.ErrorIs(h.t, v.down.Err(), reliable.ErrTimeout)
	return v
}

var noTicket, ticketA, ticketB = reliable.Ticket{}, reliable.Ticket{'a'}, reliable.Ticket{'b'}

func TestATicketReturnsToAFullAndDrainingServerWithoutAGoodToken(t *testing.T) {
	h := newTheatre(t, true, reliable.Config{MaxConns: 1})
	token := h.token("ann", "level 3")
	last := h.away(ticketA, token)
	first := last.down
	assert.ErrorIs(t, h.enter(ticketB, h.token("bob", "")).up.Err(), reliable.ErrServerFull)
	assert.ErrorIs(t, h.enter(ticketB, token).up.Err(), reliable.ErrTokenExpired)
	assert.ErrorIs(t, h.enter(ticketB, nil).up.Err(), reliable.ErrTokenMissing)
	h.srv.Drain()
	for i, token := range [][]byte{token, nil, h.token("ann", "level 4")} {
		v := h.enter(ticketA, token)
		require.NoError(t, v.up.Err())
		assert.Same(t, first.Token(), v.down.Token())
		assert.True(t, first.Seat() == v.down.Seat())
		assert.Same(t, v.down, first.Seat().Conn())
		if i > 0 {
			assert.ErrorIs(t, last.up.Err(), reliable.ErrReplaced)
		}
		last = v
	}
}

func TestAdmitJudgesAReturnByItsFirstTokenAndItsNewData(t *testing.T) {
	var refusal error
	var last reliable.Request
	h := newTheatre(t, true, reliable.Config{Admit: func(r reliable.Request) error { last = r; return refusal }})
	first := h.away(ticketA, h.token("ann", ""))
	refusal = &reliable.CloseError{Reason: "banned"}
	v := h.finish(h.start(reliable.ConnectOptions{Ticket: ticketA, Data: []byte("again")}))
	assert.ErrorContains(t, v.up.Err(), "banned")
	assert.Same(t, first.down.Token(), last.Token)
	assert.Equal(t, "again", string(last.Data))
}

func TestATokenOfAnotherUserOrScopeIgnoresTheTicket(t *testing.T) {
	h := newTheatre(t, true, reliable.Config{})
	ann := h.away(ticketA, h.token("ann", "room 1")).down
	ann.Seat().SetScope([]byte("room 1"))
	bobsToken := h.token("bob", "room 1")
	bob := h.away(ticketA, bobsToken).down
	assert.Equal(t, "bob", bob.Token().User)
	assert.False(t, ann.Seat() == bob.Seat())
	assert.False(t, ann.Seat() == h.enter(ticketA, h.token("ann", "room 2")).down.Seat())
	assert.True(t, bob.Seat() == h.enter(ticketA, bobsToken).down.Seat(), "expired, it still says who")
	assert.True(t, ann.Seat() == h.enter(ticketA, nil).down.Seat())
}

func TestAValidTokenOfTheSameUserReturnsAndVoidsTheOldTicket(t *testing.T) {
	h := newTheatre(t, true, reliable.Config{MaxConns: 1})
	first := h.away(ticketA, h.token("ann", "old"))
	h.srv.Drain()
	second := h.enter(ticketB, h.token("ann", "new"))
	assert.True(t, first.down.Seat() == second.down.Seat())
	assert.Equal(t, "new", string(second.down.Token().Data))
	assert.ErrorIs(t, h.enter(ticketA, nil).up.Err(), reliable.ErrTokenMissing)
	assert.NoError(t, h.enter(ticketB, nil).up.Err())
}

func TestHeldSeatsCountAgainstTheirAddressUntilReleased(t *testing.T) {
	h := newTheatre(t, false, reliable.Config{MaxConnsPerAddress: 2})
	a := h.away(ticketA, nil)
	h.away(ticketB, nil)
	assert.ErrorIs(t, h.enter(reliable.NewTicket(), nil).up.Err(), reliable.ErrAddressLimit)
	assert.NoError(t, h.enter(ticketB, nil).up.Err())
	assert.True(t, a.down.Release())
	again := h.enter(ticketA, nil)
	assert.False(t, a.down.Seat() == again.down.Seat())
	assert.False(t, a.down.Hold(), "the seat has ended")
}

func TestAStrangerAtTheSameAddressAndPortDoesNotGetAHeldSeat(t *testing.T) {
	h := newTheatre(t, false, reliable.Config{MaxConns: 1})
	first := h.enter(ticketA, nil)
	require.True(t, first.down.Hold())
	first.sock.Outage(time.Hour)
	first.Close()
	h.ports--
	assert.ErrorIs(t, h.enter(ticketB, nil).up.Err(), reliable.ErrServerFull)
	assert.True(t, first.down.Seat() == h.enter(ticketA, nil).down.Seat())
}

func TestADeliberateEndFreesAHeldSeat(t *testing.T) {
	for name, end := range map[string]func(*theatre, *visit){
		"the client closes": func(_ *theatre, v *visit) { v.up.Close(0, "") },
		"the client aborts": func(_ *theatre, v *visit) { v.up.Abort(0, "") },
		"the client quits":  func(_ *theatre, v *visit) { v.Close() },
		"the server aborts": func(_ *theatre, v *visit) { v.down.Abort(0, "") },
		"the server closes, unheard": func(_ *theatre, v *visit) {
			v.sock.Outage(time.Hour)
			v.down.Close(0, "")
			assert.False(t, v.down.Hold())
		},
		"the server closes it once lost": func(h *theatre, v *visit) {
			v.sock.Outage(time.Hour)
			h.Advance(20 * time.Second)
			v.down.Close(0, "")
		},
		"the server closes it just after a return": func(h *theatre, v *visit) {
			next := h.enter(ticketA, nil)
			assert.False(t, v.down.Release())
			v.down.Close(7, "kicked")
			h.Advance(time.Second)
			assert.ErrorContains(t, next.up.Err(), "kicked")
		},
	} {
		h := newTheatre(t, true, reliable.Config{})
		v := h.enter(ticketA, h.token("ann", ""))
		require.True(t, v.down.Hold())
		end(h, v)
		h.Advance(100 * ms)
		assert.False(t, v.down.Seat().Held(), name)
		assert.ErrorIs(t, h.enter(ticketA, nil).up.Err(), reliable.ErrTokenMissing, name)
	}
}

func TestClosingAnOldConnectionSparesTheOneThatIsHeldInItsPlace(t *testing.T) {
	h := newTheatre(t, false, reliable.Config{})
	first := h.away(ticketA, nil)
	second := h.enter(ticketA, nil)
	require.True(t, second.down.Hold())
	first.down.Abort(0, "")
	assert.NoError(t, second.down.Err())
	assert.True(t, second.down.Seat().Held())
}

func TestAHoldThatEndsDuringTheHandshakeAdmitsNobodyWithoutAToken(t *testing.T) {
	asked := 0
	h := newTheatre(t, true, reliable.Config{Admit: func(reliable.Request) error { asked++; return nil }})
	first := h.away(ticketA, h.token("ann", ""))
	v := h.start(reliable.ConnectOptions{Ticket: ticketA})
	require.True(t, h.AdvanceUntil(time.Second, func() bool { return asked == 2 }))
	require.True(t, first.down.Release())
	assert.Nil(t, h.finish(v).down)
	assert.ErrorIs(t, v.up.Err(), reliable.ErrTokenMissing)
}

func TestOnlyAHoldMakesAServerRememberATicket(t *testing.T) {
	h := newTheatre(t, false, reliable.Config{})
	assert.False(t, h.enter(noTicket, nil).down.Hold(), "it has nothing to return by")
	first := h.enter(ticketA, nil)
	second := h.enter(ticketA, nil)
	assert.NoError(t, first.down.Err())
	assert.False(t, first.down.Seat() == second.down.Seat())
	assert.False(t, first.up.Hold(), "a client has no seats")
	assert.Nil(t, first.up.Seat().Conn())
}

func TestConnectDataReachesTheServerOnANarrowPath(t *testing.T) {
	h := newTheatre(t, true, reliable.Config{})
	h.link.MTU = 576
	data := bytes.Repeat([]byte{7}, 32)
	token := h.token(strings.Repeat("u", 64), strings.Repeat("d", 192))
	v := h.finish(h.start(reliable.ConnectOptions{Ticket: ticketA, Data: data, Token: token}))
	require.NoError(t, v.up.Err())
	assert.Equal(t, data, v.down.Data())
	assert.Equal(t, data, v.up.Data())

	_, err := v.Connect("127.0.0.1:1", reliable.ConnectOptions{InsecureSkipVerify: true, Data: make([]byte, 33)})
	assert.ErrorIs(t, err, reliable.ErrTooLarge)
}

func TestATicketIsRevealedOnlyByMarshalling(t *testing.T) {
	ticket := reliable.Ticket{0xab, 15: 0xcd}
	var log bytes.Buffer
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "ticket", ticket)
	assert.Contains(t, log.String(), `"gw1-ticket-(hidden)"`)
	assert.Equal(t, "gw1-ticket-(hidden) gw1-ticket-(hidden)", fmt.Sprintf("%x %#v", ticket, ticket))

	text, err := json.Marshal(ticket)
	require.NoError(t, err)
	assert.JSONEq(t, `"gw1-ticket-ab0000000000000000000000000000cd"`, string(text))
	var read reliable.Ticket
	require.NoError(t, json.Unmarshal(text, &read))
	assert.Equal(t, ticket, read)
	assert.Error(t, read.UnmarshalText([]byte("gw1-ticket-ab")))
	assert.NotEqual(t, reliable.NewTicket(), reliable.NewTicket())
}
