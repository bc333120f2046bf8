package cluster

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"
	"unicode/utf8"
)

const minKeyLength = 32

// Key is a cluster's shared secret.
type Key struct{ secret []byte }

// NewKeyText returns the text of a new random key.
func NewKeyText() string { return rand.Text() + rand.Text() }

// ParseKey reads a key: any text that is long enough, without the white space around it.
func ParseKey(text string) (Key, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")
	if n := utf8.RuneCountInString(text); n < minKeyLength {
		return Key{}, fmt.Errorf("the cluster key is too short, %d characters of at least %d: make one with `eurekad keygen`", n, minKeyLength)
	}
	return Key{[]byte(text)}, nil
}

// String hides the key from logs.
func (Key) String() string { return "(secret)" }

// Derive returns a secret for one purpose, which tells nothing of those for others.
func (k Key) Derive(purpose string) []byte {
	secret, _ := hkdf.Key(sha256.New, k.secret, nil, "eurekad "+purpose, ed25519.SeedSize) // It fails only on sizes.
	return secret
}

var errOtherKey = errors.New("the peer has another cluster key")

// credentials is one TLS key pair, certified once by each cluster key. During a rotation a node holds two keys,
// and so is known to peers that hold either.
type credentials struct {
	certificate tls.Certificate
	authorities []ed25519.PublicKey
}

func newCredentials(id string, keys []Key) (*credentials, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	c := &credentials{certificate: tls.Certificate{PrivateKey: private}}
	// The dates are never checked: a wrong clock must not split the cluster.
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: id}, NotBefore: time.Unix(0, 0), NotAfter: time.Unix(1<<35, 0)}
	for _, key := range keys {
		authority := ed25519.NewKeyFromSeed(key.Derive("peer authority"))
		der, err := x509.CreateCertificate(rand.Reader, template, &x509.Certificate{Subject: pkix.Name{CommonName: "eurekad"}}, public, authority)
		if err != nil {
			return nil, err
		}
		c.certificate.Certificate = append(c.certificate.Certificate, der)
		c.authorities = append(c.authorities, authority.Public().(ed25519.PublicKey))
	}
	return c, nil
}

// verify returns the id that one of our keys certifies for the key pair of the handshake.
func (c *credentials) verify(state tls.ConnectionState) (id string, err error) {
	for _, certificate := range state.PeerCertificates {
		public, ok := certificate.PublicKey.(ed25519.PublicKey)
		if !ok || !public.Equal(state.PeerCertificates[0].PublicKey) {
			continue
		}
		for _, authority := range c.authorities {
			if ed25519.Verify(authority, certificate.RawTBSCertificate, certificate.Signature) {
				return certificate.Subject.CommonName, nil
			}
		}
	}
	return "", errOtherKey
}

// tlsConfig serves both ends. A dialler names the peer that it wants.
func (c *credentials) tlsConfig(self, want string) *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{c.certificate},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		ServerName:             self + ".eurekad", // The dialler's own id, for proxies and packet captures.
		InsecureSkipVerify:     true,              // VerifyConnection takes the place of the check by host name.
		VerifyConnection: func(state tls.ConnectionState) error {
			id, err := c.verify(state)
			if err == nil && want != "" && id != want {
				return fmt.Errorf("the node there is %q, not %q", id, want)
			}
			return err
		},
	}
}
