package fleet_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
)

func TestADirServesOneFleetAtATime(t *testing.T) {
	t.Parallel()
	cfg := fleet.Config{Dir: filepath.Join(t.TempDir(), "not", "there")}
	first := open(t, cfg)
	for range 2 { // a refusal leaves the lock with its holder
		_, err := fleet.Open(soon(t), cfg)
		require.ErrorContains(t, err, "in use by another fleet")
	}
	put(t, first, "kept", "yes")
	require.NoError(t, first.Close())
	assert.Equal(t, "yes", get(t, open(t, cfg), "kept"))
}

func TestADirIsFreeOnceItsProcessIsKilled(t *testing.T) {
	t.Parallel()
	cfg := fleet.Config{Dir: t.TempDir()}
	other := start(t, "embedded", cfg.Dir)
	other.line(t)
	_, err := fleet.Open(soon(t), cfg)
	require.ErrorContains(t, err, "in use by another fleet")
	other.kill()
	open(t, cfg)
}

func TestADirThatIsAFileIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	_, err := fleet.Open(soon(t), fleet.Config{Dir: file})
	assert.ErrorContains(t, err, file)
}

// No test can cut the power, so this one asks NATS.
func TestWithADirNATSSyncsEachWriteBeforeItsReply(t *testing.T) {
	t.Parallel()
	assert.True(t, open(t, fleet.Config{Dir: t.TempDir()}).SyncsAlways())
}
