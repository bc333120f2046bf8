package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/bcrypt"

	"example.com/eurekad/test/harness"
)

type identity struct {
	cert, key []byte // PEM
	client    *tls.Config
}

// loopbackIdentity is a certificate for 127.0.0.1, which harness.HTTP then trusts.
var loopbackIdentity = sync.OnceValues(func() (id identity, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return id, err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour)}
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	id.cert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	id.key = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	id.client = &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	id.client.RootCAs.AppendCertsFromPEM(id.cert)
	harness.HTTP.Transport = &http.Transport{TLSClientConfig: id.client}
	return id, errors.Join(certErr, keyErr)
})

func withTLS(g *group) error {
	id, err := loopbackIdentity()
	if err != nil {
		return err
	}
	for i, node := range g.cluster.Nodes {
		node.URL = "https://" + g.servers[i].Address
		g.servers[i].api, g.servers[i].TLS = node.API(), id.client
	}
	return errors.Join(g.giveFile("--tls-cert-file", id.cert), g.giveFile("--tls-key-file", id.key))
}

// withPassword adds a user with a bcrypt hash, the dearest kind of password to check. It comes after withTLS.
func withPassword(g *group) error {
	password := rand.Text()
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	if err != nil {
		return err
	}
	credentials := "bench:" + password
	g.fleet.headers += "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(credentials)) + "\r\n"
	for _, s := range g.servers {
		s.api = harness.API(strings.Replace(string(s.api), "://", "://"+credentials+"@", 1))
	}
	return g.giveFile("--users-file", fmt.Appendf(nil, "- {name: bench, role: operate, password-bcrypt: %q}\n", hash))
}

// giveFile writes a file, and names it to every node with a flag.
func (g *group) giveFile(flag string, content []byte) error {
	path := filepath.Join(g.cluster.Dir, strings.TrimLeft(flag, "-"))
	return errors.Join(os.WriteFile(path, content, 0o600), withFlags(flag, path)(g))
}
