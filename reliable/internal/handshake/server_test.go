package handshake

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A rig is a server, and clients whose datagrams reach it at once.
// A token is "user/serial".
type rig struct {
	*Server
	t      *testing.T
	now    mono.Time
	random *rand.ChaCha8
	admits int
}

func newRig(t *testing.T, edit func(*Policy)) *rig {
	r := &rig{t: t, random: rand.NewChaCha8([32]byte{1})}
	policy := Policy{
		Params:   testParams(),
		MaxConns: 8, MaxConnsPerAddress: 3, MaxConnsPerUser: 2, MaxHandshakes: 100, MaxHandshakesPerAddress: 50,
		CheckToken: func(raw []byte) (Credential, *wire.Farewell) {
			if len(raw) == 0 {
				return Credential{}, nil
			}
			user, _, _ := strings.Cut(string(raw), "/")
			return Credential{Token: string(raw), User: user}, nil
		},
		Admit:      func(wire.Path, *wire.Params, any) *wire.Farewell { r.admits++; return nil },
		Backlogged: func() bool { return false },
		InUse:      func(uint32) bool { return false },
	}
	if edit != nil {
		edit(&policy)
	}
	var err error
	r.Server, err = NewServer(Key{}, policy, r.random)
	require.NoError(t, err)
	return r
}

func newLocks() Locks { return Locks{new(sync.Mutex), new(sync.Mutex)} }

func testParams() wire.Params {
	return wire.Params{Channels: []wire.Limits{{Mode: wire.ReliableOrdered, WindowMessages: 1}}, MaxDatagram: 1200, Timeout: time.Second}
}

func at(address string) wire.Path { return wire.Path{Remote: netip.MustParseAddrPort(address)} }

func (r *rig) wait(d time.Duration) {
	r.now = r.now.Add(d)
	r.Expire(r.now)
}

type caller struct {
	*Initiator
	init wire.Init
}

func (r *rig) newCaller(token string) *caller {
	params := testParams()
	params.Token = []byte(token)
	params.Instance = r.random.Uint64()
	ephemeral, err := NewKeyPair(Secret(r.random))
	require.NoError(r.t, err)
	c := &caller{Initiator: NewInitiator(ephemeral, &params)}
	datagram, err := c.Init(&wire.Reply{ServerKey: r.PublicKey()})
	require.NoError(r.t, err)
	require.True(r.t, c.init.Parse(datagram))
	return c
}

// ask sends a caller's init, and returns the server's parameters if it answers.
func (r *rig) ask(c *caller, from string) (wire.Params, Verdict) {
	datagram, begun, verdict := r.Begin(r.now, at(from), &c.init)
	if begun != nil {
		answer := r.Answer(r.now, begun, newLocks())
		datagram, verdict = answer.Response, r.Answered(r.now, begun, answer)
	}
	if verdict != Accepted {
		return wire.Params{}, verdict
	}
	var response wire.Response
	require.True(r.t, response.Parse(datagram))
	_, params, err := c.Finish(&response)
	require.NoError(r.t, err)
	return params, verdict
}

// An outcome is what a whole handshake came to.
type outcome struct {
	seat    *Seat
	evicted []Eviction
	refused wire.Cause
}

func (r *rig) confirm(server wire.Params) outcome {
	if server.Refusal != nil {
		return outcome{refused: server.Refusal.Cause}
	}
	admission, verdict := r.Confirm(r.now, server.ConnID, func(*session.Terms) bool { return true })
	require.Equal(r.t, Accepted, verdict)
	seat, evicted, refusal := r.Seat(admission, nil)
	if refusal != nil {
		return outcome{refused: refusal.Cause}
	}
	return outcome{seat: seat, evicted: evicted}
}

// claim is a handshake whose client has yet to send data.
func (r *rig) claim(from, token string) wire.Params {
	server, verdict := r.ask(r.newCaller(token), from)
	require.Equal(r.t, Accepted, verdict)
	return server
}

func (r *rig) join(from, token string) outcome { return r.confirm(r.claim(from, token)) }

func TestAnAddressHasOnlyItsShareOfSeats(t *testing.T) {
	for name, c := range map[string]struct{ hog, neighbour, token string }{
		"IPv4":                 {"192.0.2.1:%d", "192.0.2.2:1", ""},
		"an IPv6 /64":          {"[2001:db8:0:1:%d::1]:1", "[2001:db8:0:2::1]:1", ""},
		"translated IPv4":      {"[64:ff9b::192.0.2.1]:%d", "[64:ff9b::192.0.2.2]:1", ""},
		"tokens with no user":  {"192.0.2.1:%d", "192.0.2.2:1", "/"},
		"a link-local address": {"[fe80::%d%%2]:1", "[2001:db8::1]:1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			join := func(i int) outcome {
				return r.join(fmt.Sprintf(c.hog, i), strings.ReplaceAll(c.token, "/", fmt.Sprint("/", i)))
			}
			first := join(1)
			require.NotNil(t, join(2).seat)
			require.NotNil(t, join(3).seat)
			assert.Equal(t, wire.CauseAddressLimit, join(4).refused)
			assert.NotNil(t, r.join(c.neighbour, "").seat)
			assert.Equal(t, 4, r.admits, "Admit hears of nobody that a limit refuses")

			r.Moved(first.seat, at("198.51.100.1:1"))
			assert.Equal(t, wire.CauseAddressLimit, join(5).refused, "a move frees nothing")
			assert.Len(t, join(2).evicted, 1, "a client that restarts takes its own seat")
			r.Vacate(first.seat)
			r.Vacate(first.seat)
			assert.NotNil(t, join(6).seat)
			assert.Equal(t, wire.CauseAddressLimit, join(7).refused)
		})
	}
}

func TestLoopbackAndNamedUsersAreNotCountedByAddress(t *testing.T) {
	for _, c := range []struct{ from, token string }{{"127.0.0.1:%d", ""}, {"[::1]:%d", ""}, {"192.0.2.1:%d", "user#/1"}} {
		r := newRig(t, nil)
		join := func(i int) outcome {
			return r.join(fmt.Sprintf(c.from, i), strings.ReplaceAll(c.token, "#", fmt.Sprint(i)))
		}
		for i := 1; i <= 8; i++ {
			require.NotNil(t, join(i).seat, c)
		}
		assert.Equal(t, wire.CauseFull, join(9).refused, c)
	}
}

func TestUnconfirmedHandshakesTakeNoMoreThanTheirAddressMayHave(t *testing.T) {
	r := newRig(t, nil)
	var claims []wire.Params
	for round := range 3 {
		r.wait(claimLife)
		for i := range 10 {
			server := r.claim(fmt.Sprint("192.0.2.1:", 1+10*round+i), "")
			if assert.Equal(t, i < 3, server.Refusal == nil); i < 3 {
				claims = append(claims, server)
			}
		}
	}
	for i := range 5 {
		require.NotNil(t, r.join(fmt.Sprintf("198.51.100.%d:1", i), "").seat)
	}
	for i, server := range claims {
		assert.Equal(t, i < 3, r.confirm(server).seat != nil, "claims that ran out are counted again when they confirm")
	}
}

func TestAnAddressHasOnlyItsShareOfHandshakes(t *testing.T) {
	r := newRig(t, func(p *Policy) { p.MaxHandshakes, p.MaxHandshakesPerAddress = 8, 2 })
	honest := r.claim("198.51.100.1:1", "")
	verdicts := map[Verdict]int{}
	for i := range 20 {
		_, _, verdict := r.Begin(r.now, at(fmt.Sprint("192.0.2.1:", i+1)), &r.newCaller("").init)
		verdicts[verdict]++
	}
	assert.Equal(t, map[Verdict]int{Accepted: 2, Overloaded: 18}, verdicts)

	for i := range 20 { // an address that keeps coming pushes out only its own
		r.now = r.now.Add(claimLife)
		r.claim(fmt.Sprint("192.0.2.2:", i+1), "")
	}
	assert.Equal(t, 5, r.Attempts())
	assert.NotNil(t, r.confirm(honest).seat)
}

func TestAUsersOldestConnectionGivesWay(t *testing.T) {
	r := newRig(t, func(p *Policy) { p.MaxConns = 3 })
	first, second := r.join("192.0.2.1:1", "ann/1"), r.join("192.0.2.2:1", "ann/2")
	bob := r.join("192.0.2.3:1", "bob/1")
	require.NotNil(t, bob.seat)

	third := r.join("192.0.2.4:1", "ann/3")
	require.Len(t, third.evicted, 1, "even on a full server")
	assert.Same(t, first.seat, third.evicted[0].Seat)
	assert.Equal(t, wire.CauseUserLimit, third.evicted[0].Farewell.Cause)

	again := r.join("192.0.2.5:1", "ann/3")
	assert.Equal(t, []Eviction{{third.seat, third.seat.Holder, wire.Farewell{Cause: wire.CauseReplaced}}}, again.evicted, "a token replaces only its holder")
	assert.Same(t, second.seat, r.join("192.0.2.6:1", "ann/4").evicted[0].Seat)
	assert.Equal(t, wire.CauseFull, r.join("192.0.2.7:1", "eve/1").refused)
	relaunched := r.join("192.0.2.8:1", "bob/2")
	assert.Equal(t, []Eviction{{bob.seat, bob.seat.Holder, wire.Farewell{Cause: wire.CauseReplaced}}}, relaunched.evicted, "below its limit, but the server is full")
}

func TestAUserClaimsNoMoreSeatsThanItMayHave(t *testing.T) {
	r := newRig(t, nil)
	for i := range 20 {
		require.Nil(t, r.claim(fmt.Sprintf("192.0.2.%d:1", i), fmt.Sprint("ann/", i)).Refusal)
	}
	for i := range 7 {
		assert.Equal(t, i < 6, r.join(fmt.Sprintf("198.51.100.%d:1", i), fmt.Sprint(i, "/1")).seat != nil)
	}
}

func TestARefusedClientEvictsNobody(t *testing.T) {
	r := newRig(t, nil)
	holder := r.join("198.51.100.1:1", "/1")
	late := r.claim("192.0.2.1:9", "/1")
	r.wait(claimLife)
	for i := range 3 {
		require.NotNil(t, r.join(fmt.Sprint("192.0.2.1:", i+1), "").seat)
	}
	assert.Equal(t, outcome{refused: wire.CauseAddressLimit}, r.confirm(late))
	assert.True(t, holder.seat.taken)
}

func TestARecordedInitIsNotAdmittedAgainAndClaimsNoSeat(t *testing.T) {
	for _, confirmed := range []bool{true, false} {
		r := newRig(t, func(p *Policy) { p.MaxConns = 2 })
		r.wait(historyLife - time.Second) // a generation is about to end
		victim := r.newCaller("")
		server, _ := r.ask(victim, "198.51.100.1:1")
		if confirmed {
			require.NotNil(t, r.confirm(server).seat)
		}
		again, _ := r.ask(victim, "192.0.2.1:1")
		assert.Equal(t, server, again, "a client that has moved gets the same response")

		for range historyLife / time.Minute {
			r.wait(time.Minute)
			_, verdict := r.ask(victim, "192.0.2.1:1")
			require.Equal(t, Replayed, verdict)
			admits := r.admits
			r.Vacate(r.join("203.0.113.1:1", "").seat)
			r.admits = admits
		}
		assert.Equal(t, 1, r.admits)

		_, verdict := r.ask(victim, "198.51.100.1:1")
		assert.Equal(t, !confirmed, verdict == Accepted, "only a client that never got through may try again")
	}
}

func TestTheHistoryIsBounded(t *testing.T) {
	h := newHistory()
	id := func(i int) initID { return initID{byte(i), byte(i >> 8), byte(i >> 16)} }
	const total = 2*historySize + 1
	for i := range total {
		h.record(0, id(i), nobody)
	}
	assert.False(t, h.isCopy(id(0), at("192.0.2.1:1")))
	assert.True(t, h.isCopy(id(total-historySize), at("192.0.2.1:1")))
}

func TestAServerForgetsHandshakesAndSeatsThatAreOver(t *testing.T) {
	r := newRig(t, nil)
	r.Vacate(r.join("192.0.2.1:1", "ann/1").seat)
	r.Vacate(r.join("192.0.2.1:2", "").seat)
	abandoned := r.claim("192.0.2.1:3", "")
	damaged := r.newCaller("")
	damaged.init.Noise[40]++
	_, verdict := r.ask(damaged, "192.0.2.1:4")
	require.Equal(t, Forged, verdict)

	r.wait(attemptLife)
	assert.Zero(t, r.Size())
	_, verdict = r.Confirm(r.now, abandoned.ConnID, nil)
	assert.Equal(t, Unknown, verdict)
}

func TestAClientAndAServerAgreeTerms(t *testing.T) {
	r := newRig(t, nil)
	params, from, to := testParams(), at("192.0.2.1:1"), at("198.51.100.1:4000")
	client, err := NewClient(0, "the server", new(r.PublicKey()), &params, Key{1})
	require.NoError(t, err)
	var sent []byte
	transmit := func() {
		require.NoError(t, client.Failure(0, time.Second))
		client.Transmit(0, time.Second, []wire.Path{to}, func(datagram []byte, _ wire.Path) { sent = datagram })
	}
	do := func(job *Job, owned bool) *session.Terms {
		require.True(t, owned)
		client.Work(job)
		terms, verdict := client.Complete(0, job)
		require.Equal(t, Accepted, verdict)
		return terms
	}
	var (
		hello    wire.Hello
		init     wire.Init
		response wire.Response
	)
	transmit()
	require.True(t, hello.Parse(sent))
	require.Nil(t, do(client.TakeReply(0, to, new(r.Gate.Reply(0, from, &hello)))))
	transmit()
	require.True(t, init.Parse(sent) && r.Gate.Admits(0, from, &init))
	_, attempt, _ := r.Begin(0, from, &init)
	answer := r.Answer(0, attempt, newLocks())
	r.Answered(0, attempt, answer)
	require.True(t, response.Parse(answer.Response))
	ours := do(client.TakeResponse(to, &response))

	_, verdict := r.Confirm(0, ours.ConnID, func(*session.Terms) bool { return false })
	require.Equal(t, Forged, verdict)
	theirs, _ := r.Confirm(0, ours.ConnID, func(*session.Terms) bool { return true })
	assert.Equal(t, [2]Key{ours.Send, ours.Receive}, [2]Key{theirs.Terms.Receive, theirs.Terms.Send})
	assert.Equal(t, [2]wire.Path{to, from}, [2]wire.Path{ours.Path, theirs.Terms.Path})
}

func TestAClientThatIsStillBeingAnsweredClaimsItsSeatAndCannotConfirm(t *testing.T) {
	r := newRig(t, func(p *Policy) { p.MaxConns = 1 })
	_, slow, _ := r.Begin(0, here, &r.newCaller("").init)
	answer := r.Answer(0, slow, newLocks())
	require.Nil(t, answer.Refusal)

	r.wait(2 * claimLife)
	second, _ := r.ask(r.newCaller(""), "127.0.0.3:1")
	assert.Equal(t, wire.CauseFull, r.confirm(second).refused)
	id := answer.admission.Terms.ConnID
	_, verdict := r.Confirm(r.now, id, func(*session.Terms) bool { return true })
	assert.Equal(t, Unknown, verdict)

	r.Answered(r.now, slow, answer)
	_, verdict = r.Confirm(r.now, id, func(*session.Terms) bool { return true })
	assert.Equal(t, Accepted, verdict)
}
