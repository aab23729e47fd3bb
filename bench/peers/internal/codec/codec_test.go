package codec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyADecodedBatchVerifies(t *testing.T) {
	for _, codecs := range []map[string]Codec{BitCodecs(), EntityCodecs()} {
		for name, c := range codecs {
			_, err := c.Encode()
			require.NoError(t, err, name)
			assert.False(t, c.Verify(), name)
			require.NoError(t, c.Decode(), name)
			assert.True(t, c.Verify(), name)
		}
	}
}
