package cli

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/eurekad/client"
)

// passwordVariable is no flag, because other users can read a command line.
const passwordVariable = "EUREKAD_PASSWORD"

// connection is the flags with which a command reaches a registry.
type connection struct {
	servers                   []string
	user, passwordFile        string
	caFile, certFile, keyFile string
	timeout                   time.Duration
}

// connectionFlags gives a command and its subcommands the connection flags.
func connectionFlags(cmd *cobra.Command) *connection {
	c, flags := &connection{}, cmd.PersistentFlags()
	// Not a StringSlice, whose errors quote the value, and so a password.
	flags.StringArrayVar(&c.servers, "server", []string{"http://127.0.0.1:8761"}, "comma-separated root or /eureka/ `URLs` of the servers, tried in order")
	flags.StringVar(&c.user, "user", "", "`name` for basic auth; the password is in $"+passwordVariable+" or --password-file")
	flags.StringVar(&c.passwordFile, "password-file", "", "`file` that holds the password of --user")
	flags.StringVar(&c.caFile, "ca-file", "", "PEM `file` of the authorities to trust, in place of the system's")
	flags.StringVar(&c.certFile, "client-cert-file", "", "PEM `file` of a client certificate")
	flags.StringVar(&c.keyFile, "client-key-file", "", "PEM `file` of the client certificate's key")
	flags.DurationVar(&c.timeout, "timeout", 8*time.Second, "how long a server may be silent before the next is tried")
	return c
}

// run makes a RunE that hands action a client, and gives the client's errors their exit codes.
func (c *connection) run(action func(ctx context.Context, registry *client.Client, args []string) error,
	adjustments ...func(*client.Config),
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		registry, err := c.open(adjustments...)
		if err != nil {
			return err
		}
		return withExitCode(action(cmd.Context(), registry, args))
	}
}

// withExitCode gives an error of the client package its exit code.
func withExitCode(err error) error {
	switch {
	case errors.Is(err, client.ErrUnavailable):
		return exitError{exitUnreachable, err}
	case errors.Is(err, client.ErrNotFound):
		return exitError{exitNotFound, err}
	}
	return err
}

// open returns a client for the flags, after any adjustments. Its Do sends any request with failover, and its
// Servers and HTTPClient reach one node in particular.
func (c *connection) open(adjustments ...func(*client.Config)) (*client.Client, error) {
	config := client.Config{InOrder: true, Username: c.user, Timeout: c.timeout}
	config.Servers = slices.DeleteFunc(strings.Split(strings.Join(c.servers, ","), ","), func(url string) bool { return strings.TrimSpace(url) == "" })
	var err error
	if config.Password, err = c.password(); err != nil {
		return nil, exitError{exitUsage, err}
	}
	if config.TLS, err = c.tls(); err != nil {
		return nil, exitError{exitUsage, err}
	}
	for _, adjust := range adjustments {
		adjust(&config)
	}
	registry, err := client.New(config)
	if err != nil {
		return nil, exitError{exitUsage, err}
	}
	return registry, nil
}

func (c *connection) password() (string, error) {
	password := os.Getenv(passwordVariable)
	if c.passwordFile != "" {
		data, err := readText(c.passwordFile)
		if err != nil {
			return "", fmt.Errorf("--password-file: %w", err)
		}
		password = strings.TrimSpace(string(data))
	}
	switch {
	case c.user != "" && password == "":
		return "", errors.New("--user needs a password, in " + passwordVariable + " or --password-file")
	case c.user == "" && c.passwordFile != "":
		return "", errors.New("--password-file needs --user")
	}
	return password, nil
}

func (c *connection) tls() (*tls.Config, error) {
	config := &tls.Config{}
	if c.caFile != "" {
		data, err := readText(c.caFile)
		if err != nil {
			return nil, fmt.Errorf("--ca-file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(data) {
			return nil, fmt.Errorf("--ca-file: %s holds no PEM certificate", c.caFile)
		}
	}
	if (c.certFile == "") != (c.keyFile == "") {
		return nil, errors.New("--client-cert-file and --client-key-file go together")
	}
	if c.certFile != "" {
		// Read at each handshake, so that a sidecar outlives its certificate.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return c.certificate() }
		if _, err := c.certificate(); err != nil {
			return nil, err
		}
	}
	return config, nil
}

func (c *connection) certificate() (*tls.Certificate, error) {
	cert, err := readText(c.certFile)
	if err != nil {
		return nil, fmt.Errorf("--client-cert-file: %w", err)
	}
	key, err := readText(c.keyFile)
	if err != nil {
		return nil, fmt.Errorf("--client-key-file: %w", err)
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", c.certFile, c.keyFile, err)
	}
	return &pair, nil
}

// readText reads a file as UTF-8, or as its byte-order mark says.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return data, err
}

// callJSON sends a request with failover, and decodes the reply into reply, unless that is nil.
func callJSON(ctx context.Context, registry *client.Client, request client.Request, reply any) error {
	response, err := registry.Do(ctx, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if reply == nil {
		return nil
	}
	if err := json.NewDecoder(response.Body).Decode(reply); err != nil {
		return fmt.Errorf("the reply of %s is unreadable: %w", response.Request.URL.Redacted(), err)
	}
	return nil
}
