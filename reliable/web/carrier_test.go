//go:build !js

package web

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func TestMessagesCrossEachCarrierBothWays(t *testing.T) {
	for _, carrier := range carriers {
		t.Run(carrier, func(t *testing.T) {
			r := newRig(t, reliable.Config{}, Config{})
			client, near, far := r.connect(r.socket(carrier))
			random := rand.NewChaCha8([32]byte{})
			for _, size := range []int{1, 1000, 50_000} {
				message := make([]byte, size)
				_, _ = random.Read(message)
				require.NoError(t, near.Send(0, message))
				client.Flush()
				require.Equal(t, message, r.next(r.endpoint).Data)
				require.NoError(t, far.Send(0, message))
				r.endpoint.Flush()
				require.Equal(t, message, r.next(client).Data)
			}
			require.NoError(t, r.endpoint.Close())
			require.ErrorIs(t, r.next(client).Err, reliable.ErrShutdown)
		})
	}
}
