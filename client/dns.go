package client

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"
)

// DNS finds servers as Eureka defines it: the TXT record of txt.REGION.DOMAIN lists a name for each zone, such as
// us-east-1a.DOMAIN, and that of txt.us-east-1a.DOMAIN lists the zone's hosts.
type DNS struct {
	Domain, Region string

	Port     int           // default 8761
	Path     string        // above apps/; default eureka
	Secure   bool          // use https
	Interval time.Duration // between look-ups; default 5 minutes
	Resolver *net.Resolver // default [net.DefaultResolver]
}

// servers returns those that it found, even if one zone's record gave an error.
func (d *DNS) servers(ctx context.Context) (found []*server, err error) {
	zones, err := d.names(ctx, d.Region+"."+d.Domain)
	for _, zoneName := range zones {
		hosts, lookupErr := d.names(ctx, zoneName)
		err = cmp.Or(err, lookupErr)
		for _, host := range hosts {
			s, parseErr := parseServer(d.url(host), true)
			if parseErr != nil {
				err = cmp.Or(err, fmt.Errorf("the TXT record of %s lists %.80q, which is no host", zoneName, host))
				continue
			}
			s.zone, _, _ = strings.Cut(strings.TrimPrefix(zoneName, "txt."), ".")
			found = append(found, s)
		}
	}
	return found, err
}

func (d *DNS) url(host string) string {
	scheme := "http://"
	if d.Secure {
		scheme = "https://"
	}
	address := net.JoinHostPort(strings.TrimSuffix(host, "."), strconv.Itoa(cmp.Or(d.Port, 8761)))
	return scheme + address + "/" + strings.Trim(cmp.Or(d.Path, "eureka"), "/")
}

func (d *DNS) names(ctx context.Context, name string) ([]string, error) {
	name = "txt." + strings.TrimPrefix(name, "txt.")
	records, err := d.Resolver.LookupTXT(ctx, name)
	names := strings.Fields(strings.ReplaceAll(strings.Join(records, " "), `"`, " "))
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("the TXT record of %s is empty", name)
	}
	return names, err
}
