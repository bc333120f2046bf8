package access

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Hosts is the public names under which a browser may reach an open node over plain HTTP.
//
// Whoever owns a name can point it at any address, and a page from that name then counts as the node's own (DNS rebinding).
type Hosts []string

// ParseHosts reads host names, each with or without a port.
func ParseHosts(names []string) (hosts Hosts, err error) {
	for _, name := range names {
		host := hostName(strings.TrimSpace(name))
		if host == "" || strings.ContainsAny(host, "/:* ") {
			return nil, fmt.Errorf("%q is not a host name, such as eureka.example.com", name)
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

func hostName(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

func (hosts Hosts) check(r *http.Request) error {
	if r.TLS != nil || !fromPlainPage(r.Header) {
		return nil
	}
	if name := hostName(r.Host); isPublic(name) && !slices.Contains(hosts, name) {
		return fmt.Errorf("%w: to open this node in a browser as %.100q, give it that name with --allowed-host, or users, or HTTPS", ErrForbidden, name)
	}
	return nil
}

// fromPlainPage reports whether a browser sent the request to an http:// address. A page can empty Accept-Language
// but not remove it, and cannot set Sec-Fetch-Mode, which goes only to HTTPS (here a proxy's) and to localhost.
func fromPlainPage(header http.Header) bool {
	return (header["Accept-Language"] != nil || header["Origin"] != nil) && header["Sec-Fetch-Mode"] == nil
}

// isPublic reports whether a stranger could own the name. Nobody can own an address, a bare name, or one under .internal.
func isPublic(name string) bool {
	if !strings.Contains(name, ".") || net.ParseIP(name) != nil {
		return false
	}
	suffix, icann := publicsuffix.PublicSuffix(name)
	return icann || strings.Contains(suffix, ".")
}
