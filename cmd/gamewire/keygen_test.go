package main

import (
	"bytes"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func keygen(t *testing.T, args ...string) (string, error) {
	var out bytes.Buffer
	err := execute(t.Context(), append([]string{"keygen"}, args...), &out, &out)
	return out.String(), err
}

func TestKeygenPrintsASecretAndItsPublicKey(t *testing.T) {
	out, err := keygen(t)
	require.NoError(t, err)
	secret, public, _ := strings.Cut(out, "\n")
	var key reliable.PrivateKey
	require.NoError(t, key.UnmarshalText([]byte(secret)))
	assert.Equal(t, key.Public().String()+"\n", public)

	again, err := keygen(t)
	require.NoError(t, err)
	assert.NotEqual(t, out, again)
}

func TestKeygenKeepsASecretInAPrivateFileThatItNeverReplaces(t *testing.T) {
	for prefix, flags := range map[string][]string{"gw1-public-": nil, "gw1-token-public-": {"--token"}} {
		t.Chdir(t.TempDir())
		public, err := keygen(t, append(flags, "k")...)
		require.NoError(t, err)
		assert.Regexp(t, "^"+prefix+"[0-9a-f]{64}\n$", public)
		if info, err := os.Stat("k"); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.EqualValues(t, 0o600, info.Mode().Perm())
		}

		_, err = keygen(t, append(flags, "k")...)
		require.ErrorContains(t, err, "never replaces")
		read, err := keygen(t, "--public", "k")
		require.NoError(t, err)
		assert.Equal(t, public, read)
	}
}

func TestKeygenSaysWhatIsWrongWithAKeyFile(t *testing.T) {
	t.Chdir(t.TempDir())
	digits := strings.Repeat("ab", 32)
	for text, cause := range map[string]string{
		"":                         "not a key",
		"gw1-public-" + digits:     "wrong kind of key",
		"gw1-secret-" + digits[2:]: "damaged key",
	} {
		require.NoError(t, os.WriteFile("k", []byte(text), 0o600))
		_, err := keygen(t, "--public", "k")
		require.ErrorContains(t, err, "k: reliable: "+cause)
		assert.NotContains(t, err.Error(), digits[2:])
	}
	_, err := keygen(t, "--public")
	assert.ErrorContains(t, err, "needs the FILE")

	require.NoError(t, os.WriteFile("k", []byte("gw1-secret-"+digits+strings.Repeat(" ", 5000)), 0o600))
	_, err = keygen(t, "--public", "k")
	assert.ErrorContains(t, err, "limit of 4 KiB")
}
