package cli

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"example.com/eurekad/cluster"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/server"
)

const (
	defaultDataDir = "./eurekad-data"
	loneNodeID     = "eurekad"
)

// serveOptions is the flags of serve. Configure completes server and api from the rest.
type serveOptions struct {
	server server.Config
	api    httpapi.Config

	http, consistency        string
	peers                    []string
	keyFile, previousKeyFile string
	usersFile                string
	allowedHosts             []string
	tls                      access.Certificates
	logFormat, logLevel      string
}

func serveFlags(f *pflag.FlagSet) *serveOptions {
	o := new(serveOptions)
	f.SortFlags = false
	f.StringVar(&o.http, "http", "127.0.0.1:8761", "`HOST:PORT` for the Eureka API, the /v1 API and the dashboard")
	f.StringVar(&o.api.BasePath, "base-path", "", "`path` in front of /eureka/, like Spring's context path")
	f.StringVar(&o.server.Cluster.DataDir, "data-dir", defaultDataDir, "`directory` for the log and snapshots; created if absent")

	f.StringVar(&o.server.Cluster.ID, "node-id", loneNodeID, "this node's `name` in --peers")
	f.StringSliceVar(&o.peers, "peers", nil, "the first voters as `ID=HOST:PORT,…`, the same on every node; none for a lone node")
	f.StringVar(&o.server.Cluster.Listen, "cluster-addr", "", "`HOST:PORT` to listen on for peers (default: this node's address in --peers)")
	f.StringVar(&o.keyFile, "cluster-key-file", "", "`file` with the cluster's secret, made by keygen; required with --peers")
	f.StringVar(&o.previousKeyFile, "previous-cluster-key-file", "", "`file` with a second key to honour, during a rotation")
	f.DurationVar(&o.server.Cluster.ElectionTimeout, "election-timeout", time.Second, "silence after which a leader is replaced; raise it for slow disks or distant zones")

	f.StringVar(&o.consistency, "consistency", string(server.Strict), "`mode` of reads: strict, available or local")
	f.BoolVar(&o.server.Preservation.On, "self-preservation", false, "hold every lease while many instances are silent at once")
	f.DurationVar(&o.server.Preservation.Limit, "self-preservation-limit", 15*time.Minute, "how long past its end self-preservation may hold a lease")
	f.DurationVar(&o.server.DeltaRetention, "delta-retention", 3*time.Minute, "how long a change stays in /apps/delta")

	f.StringVar(&o.tls.CertFile, "tls-cert-file", "", "PEM `file` of the certificate for HTTPS; read again when it changes")
	f.StringVar(&o.tls.KeyFile, "tls-key-file", "", "PEM `file` of that certificate's key")
	f.StringVar(&o.tls.ClientCAFile, "tls-client-ca-file", "", "PEM `file` of the authorities whose certificate every client must show")
	f.StringVar(&o.usersFile, "users-file", "", "YAML `file` of users; with it, requests need basic auth")
	f.StringSliceVar(&o.allowedHosts, "allowed-host", nil, "a public `name` under which browsers may open a node without users or HTTPS; repeatable")

	rates := &o.api.Rates
	f.Float64Var(&rates.Fetches, "fetch-rate", 0, "limit on fetches of the full list, the delta and applications, per second; 0 for none")
	f.Float64Var(&rates.FullFetches, "full-fetch-rate", 0, "limit on fetches of the full list, per second; 0 for none")
	f.IntVar(&rates.Burst, "fetch-burst", 10, "how many fetches may come at once, above those rates")
	f.StringSliceVar(&rates.Privileged, "privileged-client", nil, "a DiscoveryIdentity-Name that is never limited; repeatable")
	f.BoolVar(&rates.ThrottleStandard, "throttle-standard-clients", false, "limit Netflix's own clients too")

	f.StringVar(&o.logFormat, "log-format", "text", "text or json")
	f.StringVar(&o.logLevel, "log-level", "info", "debug, info, warn or error")
	return o
}

func (o *serveOptions) configure(logTo io.Writer) (err error) {
	if o.api.Log, err = newLog(logTo, o.logFormat, o.logLevel); err != nil {
		return err
	}
	o.server.Cluster.Log = o.api.Log
	if o.server.Consistency, err = server.ParseMode(o.consistency); err != nil {
		return fmt.Errorf("--consistency: %w", err)
	}
	if o.api.BasePath, err = httpapi.CleanBasePath(o.api.BasePath); err != nil {
		return fmt.Errorf("--base-path: %w", err)
	}
	switch rates := o.api.Rates; {
	case o.server.DeltaRetention < time.Second:
		return errors.New("--delta-retention must be 1s or more, and several times the clients' fetch interval")
	case o.server.Preservation.Limit <= 0:
		return errors.New("--self-preservation-limit must be more than 0")
	case rates.Fetches < 0 || rates.FullFetches < 0 || rates.Burst < 1:
		return errors.New("--fetch-rate and --full-fetch-rate cannot be negative, and --fetch-burst must be 1 or more")
	}
	if err := o.configureCluster(); err != nil {
		return err
	}
	return o.configureAccess()
}

func newLog(to io.Writer, format, levelName string) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(levelName)); err != nil {
		return nil, fmt.Errorf("--log-level is %q, want debug, info, warn or error", levelName)
	}
	switch options := (&slog.HandlerOptions{Level: level}); strings.ToLower(format) {
	case "text":
		return slog.New(slog.NewTextHandler(to, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(to, options)), nil
	}
	return nil, fmt.Errorf("--log-format is %q, want text or json", format)
}

func (o *serveOptions) configureCluster() (err error) {
	c := &o.server.Cluster
	if c.Peers, err = cluster.ParsePeers(o.peers); err != nil {
		return fmt.Errorf("--peers: %w", err)
	}
	switch {
	case o.keyFile == "" && (len(c.Peers) > 0 || o.previousKeyFile != ""):
		return errors.New("a cluster needs --cluster-key-file: make a key with `eurekad keygen`, and give the same one to every node")
	case len(c.Peers) == 0 && c.Listen != "":
		return errors.New("--cluster-addr needs --peers, which may name only this node")
	}
	for _, path := range []string{o.keyFile, o.previousKeyFile} {
		if path != "" {
			key, err := readKey(path)
			if err != nil {
				return err
			}
			c.Keys = append(c.Keys, key)
		}
	}
	return nil
}

func (o *serveOptions) configureAccess() (err error) {
	guard := &access.Guard{Proofs: &access.Proofs{Keys: o.server.Cluster.Keys}, NeedsCertificate: o.tls.ClientCAFile != ""}
	if guard.Hosts, err = access.ParseHosts(o.allowedHosts); err != nil {
		return fmt.Errorf("--allowed-host: %w", err)
	}
	if o.api.Guard = guard; o.usersFile != "" {
		data, err := readText(o.usersFile)
		if err == nil {
			guard.Users, err = access.ParseUsers(data, os.Getenv)
		}
		if err != nil {
			return fmt.Errorf("--users-file %s: %w", o.usersFile, err)
		}
	}
	switch tls := &o.tls; {
	case tls.CertFile == "" && tls.KeyFile == "" && tls.ClientCAFile == "":
		return nil
	case tls.CertFile == "" || tls.KeyFile == "":
		return errors.New("HTTPS needs both --tls-cert-file and --tls-key-file")
	default:
		tls.ReadFile, tls.Log, o.api.TLS = readText, o.api.Log, tls
		return tls.Load()
	}
}

// url is what a client is given.
func (o *serveOptions) url(address net.Addr) string {
	scheme := "http"
	if o.api.TLS != nil {
		scheme = "https"
	}
	return fmt.Sprintf("%s://%s%s/eureka/", scheme, address, o.api.BasePath)
}
