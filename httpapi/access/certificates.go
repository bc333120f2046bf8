package access

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// Certificates is a node's HTTPS files. It reads them again when they change, so a renewal needs no restart.
type Certificates struct {
	CertFile, KeyFile string
	ClientCAFile      string // "" if clients need no certificate
	ReadFile          func(path string) ([]byte, error)
	Log               *slog.Logger

	mu      sync.Mutex
	readAt  time.Time
	files   [3][]byte
	current *tls.Config
}

// Load reads the files for the first time.
func (c *Certificates) Load() error {
	_, err := c.reload()
	return err
}

// Config returns the configuration for a server.
func (c *Certificates) Config() *tls.Config {
	return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if time.Since(c.readAt) > time.Second {
			if changed, err := c.reload(); err != nil {
				c.Log.Warn("keeping the old certificate", "error", err)
			} else if changed {
				c.Log.Info("certificate reloaded", "file", c.CertFile)
			}
		}
		return c.current, nil
	}}
}

func (c *Certificates) reload() (changed bool, err error) {
	c.readAt = time.Now()
	var files [3][]byte
	for i, path := range [...]string{c.CertFile, c.KeyFile, c.ClientCAFile} {
		if path == "" {
			continue
		}
		if files[i], err = c.ReadFile(path); err != nil {
			return false, err
		}
	}
	if c.current != nil && slices.EqualFunc(files[:], c.files[:], bytes.Equal) {
		return false, nil
	}
	c.files = files
	pair, err := tls.X509KeyPair(files[0], files[1])
	if err != nil {
		return false, fmt.Errorf("%s and %s: %w", c.CertFile, c.KeyFile, err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{pair}, NextProtos: []string{"h2", "http/1.1"}}
	if c.ClientCAFile != "" {
		config.ClientAuth, config.ClientCAs = tls.VerifyClientCertIfGiven, x509.NewCertPool()
		if !config.ClientCAs.AppendCertsFromPEM(files[2]) {
			return false, fmt.Errorf("%s holds no PEM certificate", c.ClientCAFile)
		}
	}
	c.current = config
	return true, nil
}
