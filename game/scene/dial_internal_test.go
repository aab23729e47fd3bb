package scene

import (
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable"
)

func TestARedialOutlastsANameThatCannotBeLookedUp(t *testing.T) {
	assert.True(t, mendable(fmt.Errorf("reliable: %w", &net.DNSError{Err: "network is unreachable", Name: "play.test"})))
	assert.False(t, mendable(reliable.ErrOrigin))
}
