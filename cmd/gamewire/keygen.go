package main

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/gamewire/gamewire/internal/infile"
	"github.com/gamewire/gamewire/reliable"
)

// maxKeyFile is far more than a key takes, and stops a wrong file being read whole.
const maxKeyFile = 4096

func newKeygenCommand() *cobra.Command {
	var token, public bool
	cmd := &cobra.Command{
		Use:   "keygen [FILE]",
		Short: "Make a server key, or a key for signing tokens",
		Long: `Make a server key, or with --token a key for signing tokens.

The secret goes to FILE, which must not exist and is readable by you alone, and
the public key is printed. Without FILE both are printed, the secret first.`,
		Example: `  gamewire keygen server.key
  gamewire keygen --token backend.key
  gamewire keygen --public server.key`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case !public:
				return generateKey(cmd.OutOrStdout(), args, token)
			case len(args) == 0:
				return errors.New("--public needs the FILE that holds the secret")
			}
			return printPublicKey(cmd.OutOrStdout(), args[0])
		},
	}
	cmd.Flags().BoolVar(&token, "token", false, "make a key for signing tokens instead of a server key")
	cmd.Flags().BoolVar(&public, "public", false, "make nothing; print the public key of the secret in FILE")
	return cmd
}

func generateKey(out io.Writer, file []string, token bool) error {
	var (
		secret encoding.TextMarshaler
		public fmt.Stringer
	)
	if token {
		signer := reliable.GenerateTokenSigner()
		secret, public = signer, signer.Public()
	} else {
		key := reliable.GenerateKey()
		secret, public = key, key.Public()
	}
	text, err := secret.MarshalText()
	if err != nil {
		return err
	}
	if text = append(text, '\n'); len(file) == 0 {
		_, err = out.Write(text)
	} else {
		err = writeSecret(file[0], text)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, public)
	return err
}

// writeSecret never replaces a file, since a key that is lost cannot be made again.
func writeSecret(path string, text []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and keygen never replaces a file; choose another name, or use --public to read it", path)
	} else if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func printPublicKey(out io.Writer, path string) error {
	text, err := infile.ReadText(path, maxKeyFile)
	if errors.Is(err, infile.ErrTooLarge) {
		return fmt.Errorf("%s exceeds the limit of %d KiB for a key file; give the file that keygen wrote", path, maxKeyFile>>10)
	} else if err != nil {
		return err
	}
	public, err := publicKeyOf(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	_, err = fmt.Fprintln(out, public)
	return err
}

func publicKeyOf(secret []byte) (fmt.Stringer, error) {
	if bytes.Contains(secret, []byte("-token-")) {
		var signer reliable.TokenSigner
		err := signer.UnmarshalText(secret)
		return signer.Public(), err
	}
	var key reliable.PrivateKey
	err := key.UnmarshalText(secret)
	return key.Public(), err
}
