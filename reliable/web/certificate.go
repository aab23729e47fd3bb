//go:build !js

package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"sync"
	"time"
)

// A certificate is presented for certificateTurn, and is valid for clockSkew before and after.
// Browsers take one by its hash only if that is under 14 days in all.
const (
	certificateTurn = 5 * 24 * time.Hour
	clockSkew       = 4 * 24 * time.Hour
)

// certificates are WebTransport's own. The next one is published a turn ahead, so that
// a client may fetch the hashes before a change and connect after it.
type certificates struct {
	mu      sync.Mutex
	since   time.Time // when the present one's turn began
	present *tls.Certificate
	next    *tls.Certificate
}

// at returns the certificate to present, and the hashes to publish.
func (c *certificates) at(now time.Time) (*tls.Certificate, [][]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.rotate(now.Round(0)); err != nil { // by the wall clock, as browsers judge
		return nil, nil, err
	}
	present := sha256.Sum256(c.present.Certificate[0])
	next := sha256.Sum256(c.next.Certificate[0])
	return c.present, [][]byte{present[:], next[:]}, nil
}

func (c *certificates) rotate(now time.Time) (err error) {
	since := c.since.Add(certificateTurn)
	present := c.next
	switch age := now.Sub(c.since); {
	case age < -clockSkew/2 || age >= 2*certificateTurn: // the first call, a long rest, or a clock that was set
		since = now
		if present, err = newCertificate(since); err != nil {
			return err
		}
	case age < certificateTurn:
		return nil
	}
	next, err := newCertificate(since.Add(certificateTurn))
	if err != nil {
		return err
	}
	c.since = since
	c.present = present
	c.next = next
	return nil
}

// newCertificate makes one that browsers accept by hash: ECDSA P-256, with an extension and a random serial.
func newCertificate(turn time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "Gamewire"},
		NotBefore:   turn.Add(-clockSkew),
		NotAfter:    turn.Add(certificateTurn + clockSkew),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}
