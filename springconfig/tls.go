package springconfig

import (
	"cmp"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Where the user is asked to put what Eureka keeps in another form. The node does not start without these files, so
// that a server which had TLS never comes up without it.
const (
	certFile = "eurekad-cert.pem"
	keyFile  = "eurekad-key.pem"
	caFile   = "eurekad-client-ca.pem"
)

// tlsKeys names the keys that say where the certificates are.
type tlsKeys struct{ cert, key, keyPassword, keyStore, ca, trustStore string }

func (c *converter) tls() {
	if len(c.entries("server.ssl")) == 0 {
		return
	}
	if !c.boolean("server.ssl.enabled", true) {
		c.leaveAll("server.ssl.enabled is false", "server.ssl")
		c.leave("", "server.ssl.enabled")
		return
	}
	keys := tlsKeys{
		"server.ssl.certificate", "server.ssl.certificate-private-key", "server.ssl.key-password",
		"server.ssl.key-store", "server.ssl.trust-certificate", "server.ssl.trust-store",
	}
	if bundle := c.text("server.ssl.bundle"); bundle != "" {
		pem, jks := "spring.ssl.bundle.pem."+bundle, "spring.ssl.bundle.jks."+bundle
		keys = tlsKeys{
			pem + ".keystore.certificate", pem + ".keystore.private-key", pem + ".keystore.private-key-password",
			jks + ".keystore.location", pem + ".truststore.certificate", jks + ".truststore.location",
		}
	}
	c.serverCertificate(keys)
	c.clientCertificates(keys)
}

func (c *converter) serverCertificate(keys tlsKeys) {
	if c.find(keys.cert) == nil && c.find(keys.keyStore) != nil {
		c.set("tls-cert-file", certFile)
		c.set("tls-key-file", keyFile)
		c.todo("eurekad reads PEM files. Make them from the key store:\n%s\n%s\n%s", c.exportStore(keys.keyStore),
			"openssl pkcs12 -in export.p12 -nokeys -out "+certFile,
			"openssl pkcs12 -in export.p12 -nocerts -nodes -out "+keyFile+" && rm export.p12")
		return
	}
	c.set("tls-cert-file", c.pemFile(keys.cert, certFile))
	key := c.pemFile(keys.key, keyFile)
	if c.find(keys.keyPassword) != nil {
		c.todo("eurekad reads a key that is not encrypted. Make one:\nopenssl pkey -in %s -out plain-%s",
			shellescape.Quote(key), keyFile)
		key = "plain-" + keyFile
	}
	c.set("tls-key-file", key)
}

func (c *converter) clientCertificates(keys tlsKeys) {
	const clientAuth = "server.ssl.client-auth"
	switch strings.ToLower(c.text(clientAuth)) {
	case "need":
		if c.find(keys.ca) != nil || c.find(keys.trustStore) == nil {
			c.set("tls-client-ca-file", c.pemFile(keys.ca, caFile))
			return
		}
		c.set("tls-client-ca-file", caFile)
		c.todo("eurekad reads PEM files. Make one from the trust store:\n%s\n%s", c.exportStore(keys.trustStore),
			"openssl pkcs12 -in export.p12 -nokeys -out "+caFile+" && rm export.p12")
		return
	case "want":
		c.leave("eurekad requires a client certificate or asks for none; tls-client-ca-file requires one", clientAuth)
	case "", "none":
	default:
		c.invalid(clientAuth, "need, want or none")
	}
	c.leave("client certificates are not required", keys.ca, keys.trustStore)
}

// exportStore returns a command that copies a Java store of any type into a form that OpenSSL reads.
func (c *converter) exportStore(key string) string {
	return "keytool -importkeystore -srckeystore " + shellescape.Quote(cmp.Or(c.location(key), "STORE")) +
		" -destkeystore export.p12 -deststoretype PKCS12"
}

// pemFile returns the file that a key names. If it names none, the user is asked to make the fallback.
func (c *converter) pemFile(key, fallback string) string {
	if path := c.location(key); path != "" {
		return path
	}
	c.leave("it is not the name of a file", key)
	c.todo("%s names no file. Save that in PEM form as %s.", key, fallback)
	return fallback
}

// location returns the path of the Spring resource that a key names. It is "" if the key holds the content itself.
func (c *converter) location(key string) string {
	text := c.text(key)
	if strings.Contains(text, "-----BEGIN") || strings.HasPrefix(text, "base64:") {
		return ""
	}
	if path, ok := strings.CutPrefix(text, "classpath:"); ok {
		// In a source tree, application.yml is at the root of the class path.
		return filepath.Join(filepath.Dir(c.Files[0]), path)
	}
	return strings.TrimPrefix(strings.TrimPrefix(text, "file://"), "file:")
}
