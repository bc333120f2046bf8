package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

// sidecar is the flags of the register command.
type sidecar struct {
	app, id, host, ip, vip, zone string
	port, securePort             uint16
	metadata                     []string
	renewal, lease               time.Duration
	healthURL                    string
	config                       client.RegistrationConfig
}

func registerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "register --app NAME --port N",
		Short:   "Keep a program registered, following its health, until this is stopped",
		Example: "  eurekad register --app orders --port 8080 --health-url /health",
		Args:    usageArgs(cobra.NoArgs),
	}
	conn, s, flags := connectionFlags(cmd), &sidecar{}, cmd.Flags()
	flags.StringVar(&s.app, "app", "", "the application's `name`")
	flags.Uint16Var(&s.port, "port", 0, "the program's plain `port`")
	flags.Uint16Var(&s.securePort, "secure-port", 0, "the program's TLS `port`")
	flags.StringVar(&s.host, "host", "", "the `host` at which others reach the program (default --ip)")
	flags.StringVar(&s.ip, "ip", "", "its IP `address` (default this machine's, on its route to the server)")
	flags.StringVar(&s.id, "id", "", "the instance's `id` (default HOST:APP:PORT)")
	flags.StringVar(&s.vip, "vip", "", "comma-separated virtual `names` (default --app)")
	flags.StringVar(&s.zone, "zone", "", "the instance's `zone`")
	flags.StringArrayVar(&s.metadata, "metadata", nil, "a `KEY=VALUE` of the instance; repeatable")
	flags.StringVar(&s.healthURL, "health-url", "", "`URL` or path that answers 2xx while the program is well (default: its port takes a connection)")
	flags.DurationVar(&s.config.HealthInterval, "health-interval", 5*time.Second, "time between health checks, and the time limit of each")
	flags.DurationVar(&s.renewal, "renewal-interval", eureka.DefaultRenewalInterval*time.Second, "time between heartbeats")
	flags.DurationVar(&s.lease, "lease-duration", eureka.DefaultLeaseDuration*time.Second, "how long the instance outlives its last heartbeat")
	flags.DurationVar(&s.config.Linger, "linger", 0, "on exit, how long the instance stays DOWN before it is deregistered")
	flags.BoolVar(&s.config.Required, "required", false, "exit if no server answers at the start")
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, _ []string) error {
		return s.run(ctx, cmd, registry)
	}, func(config *client.Config) {
		config.InOrder, config.Zone, config.Logger = false, s.zone, commandLogger(cmd)
	})
	return cmd
}

func (s *sidecar) run(ctx context.Context, cmd *cobra.Command, registry *client.Client) error {
	in, err := s.instance(ctx, registry)
	if err != nil {
		return exitError{exitUsage, err}
	}
	log := commandLogger(cmd).With("instance", in.Key().String(), "address", instanceURL(&in))
	if s.config.Health, err = healthProbe(s.healthURL, &in, log); err != nil {
		return exitError{exitUsage, err}
	}
	s.config.OnStatus = func(_, current eureka.Status) { log.Info("the status changed", "status", current) }
	registration, err := registry.StartRegistration(ctx, in, s.config)
	if err != nil {
		return err
	}
	if _, refused := errors.AsType[*client.StatusError](registration.Err()); refused { // Waiting would not mend it.
		_ = registration.Close() // Nothing was registered.
		return registration.Err()
	} else if registration.Err() == nil {
		log.Info("registered", "status", registration.Instance().Status)
	}
	<-ctx.Done()
	if err := registration.Close(); err != nil {
		return fmt.Errorf("cannot deregister %s, so it stays until its lease ends: %w", in.Key(), err)
	}
	log.Info("deregistered")
	return nil
}

func (s *sidecar) check() error {
	for _, d := range []time.Duration{s.renewal, s.lease} {
		if d < time.Second || d%time.Second != 0 || d > eureka.MaxLeaseSeconds*time.Second {
			return fmt.Errorf("--renewal-interval and --lease-duration are whole seconds, from 1s to a year, not %v", d)
		}
	}
	_, notIP := netip.ParseAddr(s.ip)
	_, _, noPort := net.SplitHostPort(s.host)
	switch {
	case eureka.AppName(s.app) == "":
		return errors.New("--app is missing")
	case s.port == 0 && s.securePort == 0:
		return errors.New("--port or --secure-port is missing")
	case s.lease <= s.renewal:
		return fmt.Errorf("--lease-duration %v must be longer than --renewal-interval %v", s.lease, s.renewal)
	case s.config.HealthInterval <= 0:
		return errors.New("--health-interval must be positive")
	case s.ip != "" && notIP != nil:
		return fmt.Errorf("--ip %.80q is no IP address", s.ip)
	case noPort == nil:
		return fmt.Errorf("--host %.80q must be a name or address alone, without a scheme or port", s.host)
	}
	return nil
}

func (s *sidecar) instance(ctx context.Context, registry *client.Client) (in eureka.Instance, err error) {
	if err := s.check(); err != nil {
		return in, err
	}
	if _, err := netip.ParseAddr(s.host); err == nil {
		s.ip = cmp.Or(s.ip, s.host)
	}
	if s.ip == "" {
		if s.ip, err = ownAddress(ctx, registry); err != nil {
			return in, fmt.Errorf("cannot tell this machine's address, so give --ip: %w", err)
		}
	}
	in = client.NewInstance(s.app, cmp.Or(s.host, s.ip), int(cmp.Or(s.port, s.securePort)))
	in.ID, in.IPAddr, in.Status, in.Port.Enabled = cmp.Or(s.id, in.ID), s.ip, eureka.Starting, s.port != 0
	if s.securePort != 0 {
		in.SecurePort = eureka.Port{Number: int32(s.securePort), Enabled: true}
	}
	if s.vip != "" {
		in.VIPAddress, in.SecureVIPAddress = s.vip, s.vip
	}
	in.Lease = eureka.Lease{RenewalInterval: int32(s.renewal.Seconds()), Duration: int32(s.lease.Seconds())}
	if in.Metadata, err = parseMetadata(s.metadata); err != nil {
		return in, err
	}
	_, err = in.AsRegistration()
	return in, err
}

// ownAddress returns the address from which this machine reaches a server. Dialling UDP sends nothing.
func ownAddress(ctx context.Context, registry *client.Client) (string, error) {
	roots, err := registry.Servers(ctx)
	for _, root := range roots {
		u, _ := url.Parse(root) // The client has checked it.
		for _, network := range []string{"udp4", "udp6"} {
			conn, failure := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80")))
			if failure == nil {
				defer conn.Close()
				return conn.LocalAddr().(*net.UDPAddr).IP.String(), nil
			}
			err = cmp.Or(err, failure)
		}
	}
	return "", err
}
