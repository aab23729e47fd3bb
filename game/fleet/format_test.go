package fleet_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/reliable"
)

// golden returns a directory as format 1 has it. Released servers and
// allocators write such records, so the files in testdata never change.
func golden() map[string]string {
	records := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile("testdata/directory-v1.txt")))) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		records[key] = value
	}
	return records
}

func openGolden(t *testing.T) *fleet.Fleet {
	t.Parallel()
	f := open(t, fleet.Config{})
	for key, value := range golden() {
		put(t, f, key, value)
	}
	return f
}

func get(t *testing.T, f *fleet.Fleet, key string) string {
	entry, err := must(f.JetStream().KeyValue(soon(t), bucketName)).Get(soon(t), key)
	require.NoError(t, err)
	return string(entry.Value())
}

var goldenStatus = []fleet.ServerStatus{
	{ID: "S", Name: "pod-7", Address: "127.0.0.1:4000", Rooms: []fleet.RoomStatus{
		{ID: "S.1", Name: "dunes", Kind: "battle", Listed: true, Capacity: 4, Players: 1, Reserved: 1},
		{ID: "S.2", Kind: "battle", Capacity: 2, Reserved: 2},
	}},
	{ID: "T", Address: "127.0.0.1:4001", Draining: true, Rooms: []fleet.RoomStatus{{ID: "T.1", Capacity: 1}}},
}

func TestAnAllocatorReadsAndWritesFormat1(t *testing.T) {
	f := openGolden(t)
	a := newAllocator(t, f, 0)
	assert.Equal(t, goldenStatus, servers(t, a))
	assert.Equal(t, "S.2", reserve(t, a, battle("bob", "ada")).Room, "the party's key leads to its seats")
	assert.Equal(t, golden()["dir.room.S.2"], get(t, f, "dir.room.S.2"))

	seat := reserve(t, a, fleet.Request{Kind: "battle", Users: []string{"ada"}, Data: []byte("xy")})
	assert.Equal(t, strings.Replace(golden()["dir.room.S.1"], `"c","expires":1`, fmt.Sprint(`"ada","expires":`, seat.Expires.Unix()), 1), get(t, f, "dir.room.S.1"))
	assert.Contains(t, string(seat.Token), "ada\x01\x03S.1xy")
	seat.Token, seat.Expires = []byte{1, 2, 3}, time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	assert.JSONEq(t, string(must(os.ReadFile("testdata/seat-v1.json"))), string(must(json.Marshal(seat))))
}

func TestAServerWritesFormat1(t *testing.T) {
	t.Parallel()
	f := open(t, fleet.Config{})
	var key reliable.PublicKey
	require.NoError(t, key.UnmarshalText([]byte("gw1-public-"+strings.Repeat("ab", 32))))
	s := must(f.Announce(soon(t), fleet.ServerConfig{Name: "pod-7", Address: "127.0.0.1:4000", Key: key, Lease: time.Minute}))
	assert.Equal(t, strings.Replace(golden()["dir.server.S"], `}`, `,"confirms":true}`, 1), get(t, f, "dir.server."+s.ID()))

	must(s.Offer(fleet.RoomConfig{Capacity: 1}))
	require.NoError(t, s.Drain(soon(t)))
	assert.Equal(t, golden()["dir.room.T.1"], get(t, f, "dir.room."+s.ID()+".1"))
}

func TestWhatALaterReleaseAddsIsLeftAlone(t *testing.T) {
	f := openGolden(t)
	put(t, f, "dir.server.S", strings.Replace(golden()["dir.server.S"], `{`, `{"zone":"eu",`, 1))
	put(t, f, "dir.server.U", strings.Replace(golden()["dir.server.S"], `"v":1`, `"v":2`, 1))
	put(t, f, "dir.later.S", golden()["dir.server.S"])
	unusable := []string{`{"v":2,"kind":"race","capacity":3}`, `{"v":1,"kind":"race","capacity":1e9}`, `{"v":1`, `null`}
	for i, record := range unusable {
		put(t, f, fmt.Sprint("dir.room.S.1", i), record)
		put(t, f, fmt.Sprint("dir.server.V", i), record)
	}
	a := newAllocator(t, f, 0)
	assert.Equal(t, goldenStatus, servers(t, a))
	requireNoRoom(t, a, fleet.Request{Kind: "race", Users: []string{"ada"}})
	for i, record := range unusable {
		requireNoRoom(t, a, fleet.Request{Room: fmt.Sprint("S.1", i), Users: []string{"ada"}})
		assert.Equal(t, record, get(t, f, fmt.Sprint("dir.room.S.1", i)))
	}
}
