package security

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/test/harness"
)

type certificate struct {
	*x509.Certificate
	key             ed25519.PrivateKey
	certPEM, keyPEM string
}

var root = issue("root", nil)

// issue makes a certificate for loopback. One with no issuer is an authority.
func issue(name string, issuer *certificate) *certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	c := &certificate{key: private, Certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: issuer == nil, BasicConstraintsValid: true,
	}}
	if issuer == nil {
		issuer = c
	}
	der, err := x509.CreateCertificate(rand.Reader, c.Certificate, issuer.Certificate, public, issuer.key)
	if err != nil {
		panic(err)
	}
	c.Certificate, _ = x509.ParseCertificate(der)
	keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
	c.certPEM = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	c.keyPEM = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
	return c
}

func trusting(authority *certificate) *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AddCert(authority.Certificate)
	return config
}

type httpsNode struct {
	*harness.Node
	certFile, keyFile string
}

func startHTTPS(t *testing.T, flags ...string) httpsNode {
	t.Helper()
	first := issue("first", root)
	certFile, keyFile := writeFile(t, first.certPEM), writeFile(t, first.keyPEM)
	c := harness.Lay(t, 1, append(flags, "--tls-cert-file", certFile, "--tls-key-file", keyFile)...)
	n := c.Nodes[0]
	n.URL = strings.Replace(n.URL, "http:", "https:", 1)
	harness.Check(t, c.Start())
	return httpsNode{n, certFile, keyFile}
}

func (n httpsNode) address() string { return strings.TrimPrefix(n.URL, "https://") }

func (n httpsNode) shows(name string) error {
	conn, err := tls.Dial("tcp", n.address(), trusting(root))
	if err != nil {
		return err
	}
	defer conn.Close()
	if got := conn.ConnectionState().PeerCertificates[0].Subject.CommonName; got != name {
		return fmt.Errorf("the node shows the certificate %q, want %q", got, name)
	}
	return nil
}

func TestHTTPSTakesUpARenewedCertificate(t *testing.T) {
	t.Parallel()
	n := startHTTPS(t)
	want(t, register(n.Node, harness.Instance("app", "i")), http.StatusNoContent)
	want(t, harness.Do(http.MethodGet, "http://"+n.address()+"/eureka/apps", nil), http.StatusBadRequest)
	harness.Check(t, eurekad(n.Node, "ready").Want(1, "certificate"))
	harness.Check(t, eurekad(n.Node, "ready", "--ca-file", writeFile(t, root.certPEM)).Want(0))
	old := trusting(root)
	old.MinVersion, old.MaxVersion = tls.VersionTLS10, tls.VersionTLS11
	if _, err := tls.Dial("tcp", n.address(), old); err == nil {
		t.Error("TLS 1.1 is accepted")
	}

	second := issue("second", root)
	harness.Check(t, os.WriteFile(n.certFile, []byte("\uFEFF"+strings.ReplaceAll(second.certPEM, "\n", "\r\n")), 0o600))
	harness.Eventually(t, func() error { // Half a renewal must not stop the node.
		harness.Check(t, n.shows("first"))
		return n.Logged("keeping the old certificate")
	})
	harness.Check(t, os.WriteFile(n.keyFile, []byte(second.keyPEM), 0o600))
	harness.Eventually(t, func() error { return n.shows("second") })
}

func TestClientCertificates(t *testing.T) {
	t.Parallel()
	ours, theirs := issue("clients", nil), issue("clients", nil)
	authorities, trust := writeFile(t, ours.certPEM), writeFile(t, root.certPEM)
	n := startHTTPS(t, "--tls-client-ca-file", authorities)
	as := func(authority *certificate, command string) harness.Outcome {
		c := issue("client", authority)
		return eurekad(n.Node, command, "--ca-file", trust, "--client-cert-file", writeFile(t, c.certPEM), "--client-key-file", writeFile(t, c.keyPEM))
	}
	want(t, harness.Do(http.MethodGet, n.URL+"/healthz", nil), http.StatusOK)
	want(t, n.API().Get("apps"), http.StatusForbidden)
	want(t, register(n.Node, harness.Instance("app", "i")), http.StatusForbidden)
	harness.Check(t, as(ours, "members").Want(0, "leader"))
	harness.Check(t, as(ours, "snapshot").Want(1, "administration needs the cluster key"))
	harness.Check(t, as(theirs, "members").Want(3))

	harness.Check(t, os.WriteFile(authorities, []byte(theirs.certPEM), 0o600))
	harness.Eventually(t, func() error { return as(theirs, "members").Want(0) })
	harness.Check(t, as(ours, "members").Want(3))
}

func TestAnUnusableSecuritySettingStopsTheNode(t *testing.T) {
	t.Parallel()
	n, a, b := harness.Lay(t, 1).Nodes[0], issue("a", root), issue("b", root)
	cert, key := writeFile(t, a.certPEM), writeFile(t, a.keyPEM)
	for message, flags := range map[string][]string{
		"needs both":               {"--tls-client-ca-file", cert},
		"does not match":           {"--tls-cert-file", cert, "--tls-key-file", writeFile(t, b.keyPEM)},
		"holds no PEM certificate": {"--tls-cert-file", cert, "--tls-key-file", key, "--tls-client-ca-file", key},
		"want a YAML list":         {"--users-file", writeFile(t, "# nobody\n")},
		"no such file":             {"--users-file", cert + ".missing"},
		"too short":                {"--cluster-key-file", writeFile(t, "short")},
	} {
		if err := eurekad(n, append([]string{"serve", "--http", harness.FreeAddress(), "--data-dir", n.DataDir}, flags...)...).Want(2, message); err != nil {
			t.Error(err)
		}
	}
}
