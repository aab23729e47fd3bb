package fleet_test

import (
	"encoding/json"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

func TestASeatLeadsToItsServerWhereUDPDoesNot(t *testing.T) {
	t.Parallel()
	endpoint := must(reliable.Listen("127.0.0.1:0", reliable.Config{}))
	defer endpoint.Close()
	address := "http://" + must(web.Listen(endpoint, web.Config{Address: "127.0.0.1:0", NoWebTransport: true})).Addr().String()
	deaf := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer deaf.Close()

	f := open(t, fleet.Config{})
	s := must(f.Announce(soon(t), fleet.ServerConfig{Address: deaf.LocalAddr().String(), WebAddress: address, Key: endpoint.PublicKey()}))
	must(s.Offer(fleet.RoomConfig{Kind: "battle", Capacity: 2}))
	assert.Regexp(t, `^{"v":1,.*"web_address":"`+address+`"`, get(t, f, "dir.server."+s.ID()))
	a := newAllocator(t, f, 0)
	var seats []fleet.Seat
	require.Eventually(t, func() bool {
		seats, _ = a.Reserve(soon(t), battle("ada"))
		return seats != nil
	}, time.Minute, 10*time.Millisecond)
	assert.Equal(t, address, servers(t, a)[0].WebAddress)

	text := must(json.Marshal(seats[0]))
	assert.Contains(t, string(text), `"webAddress":"`+address+`"`)
	var seat fleet.Seat
	require.NoError(t, json.Unmarshal(text, &seat))
	options := seat.Options()
	options.Web = web.Client{Address: seat.WebAddress}
	client, conn, err := reliable.Dial(soon(t), seat.Address, reliable.Config{}, options)
	require.NoError(t, err)
	defer client.Close()
	assert.Equal(t, "websocket", conn.Peer().Network())
}

func TestAServerCannotAnnounceAWebAddressThatLeadsNowhere(t *testing.T) {
	t.Parallel()
	f := open(t, fleet.Config{})
	for _, address := range []string{"play.test", ":8080", "http://[::]:8080", "http://play.test:0", "https://ada:secret@play.test", "https://play.test/" + strings.Repeat("x", 512)} {
		_, err := f.Announce(soon(t), fleet.ServerConfig{Address: "127.0.0.1:4000", WebAddress: address, Key: reliable.PublicKey{1}})
		require.ErrorContains(t, err, "WebAddress", address)
		assert.NotContains(t, err.Error(), "secret")
	}
}
