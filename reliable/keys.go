package reliable

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
)

// As text, a key is a prefix that says what it is, then 64 hexadecimal digits.
// So a key in the wrong place is an error, and a secret can be searched for.
const (
	publicPrefix   = "gw1-public-"
	privatePrefix  = "gw1-secret-"
	tokenKeyPrefix = "gw1-token-public-"
	signerPrefix   = "gw1-token-secret-"
	ticketPrefix   = "gw1-ticket-"
)

// A PrivateKey is a server's identity, an X25519 secret. It prints and logs
// without its value; only MarshalText reveals that.
type PrivateKey [32]byte

// A PublicKey is what clients know a server by.
type PublicKey [32]byte

// A TokenSigner issues tokens, in a game's backend. It is an Ed25519 seed, and
// as secretive as a PrivateKey.
type TokenSigner [32]byte

// A TokenKey verifies the tokens of one TokenSigner. It is an Ed25519 public key.
type TokenKey [32]byte

// GenerateKey returns a new server key.
func GenerateKey() PrivateKey { return randomKey() }

// GenerateTokenSigner returns a new key for issuing tokens.
func GenerateTokenSigner() TokenSigner { return randomKey() }

// ReadKey reads a server's key from the file that "gamewire keygen FILE" wrote.
func ReadKey(path string) (key PrivateKey, err error) {
	err = readKeyFile(key[:], privatePrefix, path)
	return key, err
}

// ReadTokenSigner reads the file that "gamewire keygen --token FILE" wrote.
func ReadTokenSigner(path string) (signer TokenSigner, err error) {
	err = readKeyFile(signer[:], signerPrefix, path)
	return signer, err
}

// maxKeyFile leaves a key's line ample room for space around it.
const maxKeyFile = 4096

func readKeyFile(key []byte, prefix, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxKeyFile+1))
	if err != nil {
		return err
	}
	if len(text) > maxKeyFile {
		return fmt.Errorf("%s: reliable: not a key: the file has more than %d bytes", path, maxKeyFile)
	}
	if err := parseKey(key, prefix, text); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func randomKey() (key [32]byte) {
	rand.Read(key[:]) // documented never to fail
	return key
}

// Public returns the key to give to clients.
func (k PrivateKey) Public() PublicKey {
	pair, err := handshake.NewKeyPair(k)
	if err != nil {
		panic(err) // only in FIPS 140-only mode, which forbids X25519
	}
	return pair.Public
}

// Public returns the key to put in Config.TokenKeys.
func (s TokenSigner) Public() TokenKey {
	return TokenKey(ed25519.NewKeyFromSeed(s[:]).Public().(ed25519.PublicKey))
}

// String returns the key as text.
func (k PublicKey) String() string { return string(keyText(publicPrefix, k[:])) }

// String returns the key as text.
func (k TokenKey) String() string { return string(keyText(tokenKeyPrefix, k[:])) }

// Format hides the key, whatever the verb.
func (PrivateKey) Format(f fmt.State, _ rune) { fmt.Fprint(f, privatePrefix+"(hidden)") }

// Format hides the key, whatever the verb.
func (TokenSigner) Format(f fmt.State, _ rune) { fmt.Fprint(f, signerPrefix+"(hidden)") }

// LogValue hides the key.
func (k PrivateKey) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(k)) }

// LogValue hides the key.
func (s TokenSigner) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(s)) }

// MarshalText returns "gw1-secret-" and the key in hexadecimal.
func (k PrivateKey) MarshalText() ([]byte, error) { return keyText(privatePrefix, k[:]), nil }

// MarshalText returns "gw1-public-" and the key in hexadecimal.
func (k PublicKey) MarshalText() ([]byte, error) { return keyText(publicPrefix, k[:]), nil }

// MarshalText returns "gw1-token-secret-" and the key in hexadecimal.
func (s TokenSigner) MarshalText() ([]byte, error) { return keyText(signerPrefix, s[:]), nil }

// MarshalText returns "gw1-token-public-" and the key in hexadecimal.
func (k TokenKey) MarshalText() ([]byte, error) { return keyText(tokenKeyPrefix, k[:]), nil }

// UnmarshalText reads what MarshalText wrote, ignoring space around it.
func (k *PrivateKey) UnmarshalText(text []byte) error { return parseKey(k[:], privatePrefix, text) }

// UnmarshalText reads what MarshalText wrote, ignoring space around it.
func (k *PublicKey) UnmarshalText(text []byte) error { return parseKey(k[:], publicPrefix, text) }

// UnmarshalText reads what MarshalText wrote, ignoring space around it.
func (s *TokenSigner) UnmarshalText(text []byte) error { return parseKey(s[:], signerPrefix, text) }

// UnmarshalText reads what MarshalText wrote, ignoring space around it.
func (k *TokenKey) UnmarshalText(text []byte) error { return parseKey(k[:], tokenKeyPrefix, text) }

func keyText(prefix string, key []byte) []byte { return hex.AppendEncode([]byte(prefix), key) }

// parseKey never quotes text in an error, since it may be a secret.
func parseKey(key []byte, prefix string, text []byte) error {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	digits, ok := bytes.CutPrefix(text, []byte(prefix))
	if !ok {
		for _, other := range []string{publicPrefix, privatePrefix, tokenKeyPrefix, signerPrefix, ticketPrefix} {
			if bytes.HasPrefix(text, []byte(other)) {
				return fmt.Errorf("reliable: wrong kind of key: it begins %q, and should begin %q", other, prefix)
			}
		}
		return fmt.Errorf("reliable: not a key: it should be plain text that begins %q", prefix)
	}
	decoded, err := hex.AppendDecode(nil, digits)
	if err != nil || len(decoded) != len(key) {
		return fmt.Errorf("reliable: damaged key: %q should be followed by %d hexadecimal digits and nothing else", prefix, 2*len(key))
	}
	copy(key, decoded)
	return nil
}
