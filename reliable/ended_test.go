package reliable_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func TestErrNamesAConnectionsEndBeforeAndAfterItIsPolled(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.Advance(time.Second)
	require.NoError(t, p.up.Err())

	p.up.Abort(7, "bye")
	unpolled := p.up.Err()
	require.Error(t, unpolled)
	assert.Equal(t, p.await(p.cli, reliable.Closed).Err, unpolled)
	assert.Equal(t, unpolled, p.up.Err())
}
