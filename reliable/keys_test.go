package reliable_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

// Alice's keys from RFC 7748, section 6.1, and the first pair of RFC 8032, section 7.1.
const (
	aliceSecret  = "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"
	alicePublic  = "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"
	signerSecret = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
	signerPublic = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
)

func storedKeys(t *testing.T) (key reliable.PrivateKey, signer reliable.TokenSigner) {
	require.NoError(t, key.UnmarshalText([]byte("\ufeff gw1-secret-"+aliceSecret+"\r\n")))
	require.NoError(t, signer.UnmarshalText([]byte("gw1-token-secret-"+signerSecret)))
	return key, signer
}

func TestStoredKeysKeepTheirMeaning(t *testing.T) {
	type all struct {
		A reliable.PrivateKey
		B reliable.PublicKey
		C reliable.TokenSigner
		D reliable.TokenKey
	}
	stored := `{"A":"gw1-secret-` + aliceSecret + `","B":"gw1-public-` + alicePublic +
		`","C":"gw1-token-secret-` + signerSecret + `","D":"gw1-token-public-` + signerPublic + `"}`
	key, signer := storedKeys(t)
	var read all
	require.NoError(t, json.Unmarshal([]byte(stored), &read))
	assert.Equal(t, all{key, key.Public(), signer, signer.Public()}, read)
	written, err := json.Marshal(read)
	require.NoError(t, err)
	assert.Equal(t, stored, string(written))
	assert.Equal(t, "gw1-public-"+alicePublic+" gw1-token-public-"+signerPublic, fmt.Sprint(read.B, read.D))
}

func TestBadKeyTextIsRefusedWithoutBeingQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "not a key",
		aliceSecret:                            "not a key",
		"gw1-secret-" + aliceSecret:            "wrong kind",
		"gw1-public-" + aliceSecret[:62]:       "damaged",
		"gw1-public-" + aliceSecret + "00":     "damaged",
		"gw1-public-" + aliceSecret[:63] + "g": "damaged",
	} {
		key := reliable.PublicKey{1}
		err := key.UnmarshalText([]byte(text))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), aliceSecret[:8])
		assert.Equal(t, reliable.PublicKey{1}, key)
	}
}

func TestSecretsNeitherPrintNorLog(t *testing.T) {
	key, signer := storedKeys(t)
	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x", "%d"} {
		fmt.Fprintf(&out, verb+verb+verb, key, &signer, reliable.Config{Key: key})
	}
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "key", key, "signer", signer)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "key", &key, "config", reliable.Config{Key: key})
	assert.Equal(t, 6*3+4, strings.Count(out.String(), "(hidden)"))
	assert.NotContains(t, out.String(), aliceSecret[:8])
}

func TestNewKeysDiffer(t *testing.T) {
	w := newWorld(t, 1)
	assert.NotEqual(t, reliable.GenerateKey(), reliable.GenerateKey())
	assert.NotEqual(t, reliable.GenerateTokenSigner(), reliable.GenerateTokenSigner())
	assert.NotEqual(t, w.server(reliable.Config{}).PublicKey(), w.server(reliable.Config{}).PublicKey())
}

func TestKeysAreReadFromFiles(t *testing.T) {
	keyFile := filepath.Join(t.TempDir(), "server.key")
	signerFile := filepath.Join(t.TempDir(), "login.key")
	require.NoError(t, os.WriteFile(keyFile, []byte("gw1-secret-"+aliceSecret+"\n"), 0o600))
	require.NoError(t, os.WriteFile(signerFile, []byte("gw1-token-secret-"+signerSecret+"\n"), 0o600))

	key, err := reliable.ReadKey(keyFile)
	require.NoError(t, err)
	assert.Equal(t, "gw1-public-"+alicePublic, key.Public().String())
	signer, err := reliable.ReadTokenSigner(signerFile)
	require.NoError(t, err)
	assert.Equal(t, "gw1-token-public-"+signerPublic, signer.Public().String())

	_, err = reliable.ReadKey(signerFile)
	require.ErrorContains(t, err, signerFile+": reliable: wrong kind of key")
	assert.NotContains(t, err.Error(), signerSecret)
	_, err = reliable.ReadTokenSigner(signerFile + ".missing")
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.WriteFile(keyFile, make([]byte, 1<<20), 0o600))
	_, err = reliable.ReadKey(keyFile)
	assert.ErrorContains(t, err, "more than 4096 bytes")
}
