package route

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func TestAConnectionIsFoundUntilItIsRemoved(t *testing.T) {
	var (
		table   Table[string]
		entries [3]Entry
	)
	accepted, older, newer := new("accepted"), new("older"), new("newer")
	for i, c := range []*string{accepted, older, newer} {
		require.True(t, table.Add(&entries[i], c))
	}
	server := wire.Path{Remote: netip.MustParseAddrPort("[fe80::1%eth0]:4000")}
	table.Assign(&entries[0], 0)
	table.Expect(&entries[1], []wire.Path{server})
	table.Expect(&entries[2], []wire.Path{server})
	assert.Equal(t, []*string{accepted, older, newer}, table.All())
	assert.Equal(t, []*string{newer, older}, table.DialledTo(wire.Path{Remote: netip.MustParseAddrPort("[fe80::1%2]:4000")}))

	table.Remove(&entries[2])
	assert.Equal(t, []*string{older}, table.DialledTo(server))
	assert.Same(t, accepted, table.WithID(0), "a dialled connection has no id to take away")
	table.Remove(&entries[0])
	table.Remove(&entries[1])
	assert.Zero(t, table.Size())

	table.Close()
	assert.False(t, table.Add(&entries[0], accepted))
}
