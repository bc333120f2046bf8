package springconfig

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	serviceURLs = "eureka.client.service-url"
	registers   = "eureka.client.register-with-eureka"
	clusterPort = 8861 // as in the compose file and the manifests
)

// peers makes the server's Eureka peers the other end of the bridge.
func (c *converter) peers(port string) {
	c.leaveAll("no availability zone of this server's region has that name", serviceURLs)
	if c.boolean("eureka.client.use-dns-for-fetching-service-urls", false) {
		c.leaveAll("Eureka finds its peers in DNS instead", serviceURLs)
		c.leave("eurekad does not read DNS TXT records", "eureka.client.use-dns-for-fetching-service-urls")
		c.todo("Eureka finds its peers in DNS. Set bridge to their URLs.")
		return
	}
	own := c.ownHosts()
	var bridge, hosts []string
	seen := map[string]bool{}
	zones := c.zoneURLs()
	for _, p := range zones {
		c.leave("it names only this server; to run beside it for a while, set bridge to its URL", p.key)
		urls := c.urls(p, "bridge")
		// A lone server often names itself by an alias, such as its container's name.
		lone := len(zones) == 1 && len(urls) == 1 && strings.EqualFold(strings.TrimSpace(c.peek(c.find(registers)).text), "false")
		for _, u := range urls {
			if (lone || own[hostName(u.Hostname())]) && portOf(u) == port {
				continue
			}
			c.leave("", p.key)
			if !seen[u.Host] {
				seen[u.Host], bridge, hosts = true, append(bridge, u.String()), append(hosts, u.Hostname())
			}
		}
	}
	if len(bridge) == 0 {
		return
	}
	c.set("bridge", strings.Join(bridge, ","))
	c.todo("bridge must name every Eureka server that keeps running, and none that eurekad replaces. " +
		"Add eurekad's URL to their service-url.")
	c.todo("This is a lone node. For a cluster, run three, each with its own node-id and the same key from eurekad keygen:\n"+
		"node-id: n1\npeers: %s\ncluster-key-file: cluster.key", suggestPeers(c.ownName(), hosts))
}

// zoneURLs returns the service-url of each zone in the server's region, where Eureka looks for its peers.
func (c *converter) zoneURLs() (found []*property) {
	region := "us-east-1"
	if len(c.entries("eureka.client.availability-zones")) > 0 {
		region = cmp.Or(c.text("eureka.client.region"), region)
	}
	seen := map[*property]bool{nil: true}
	for _, zone := range splitList(cmp.Or(c.text("eureka.client.availability-zones."+region), "defaultZone")) {
		if p := cmp.Or(c.find(serviceURLs+"."+zone), c.find(serviceURLs+".defaultZone")); !seen[p] {
			seen[p], found = true, append(found, p)
		}
	}
	return found
}

func (c *converter) ownName() string {
	return hostName(c.peek(c.find("eureka.instance.hostname")).text)
}

func hostName(text string) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimSpace(text), "."))
}

// ownHosts returns the names by which the server may stand in its own list of peers.
func (c *converter) ownHosts() map[string]bool {
	hosts := map[string]bool{"localhost": true, "127.0.0.1": true, "::1": true, c.ownName(): true}
	for _, key := range []string{"eureka.instance.ip-address", "server.address"} {
		hosts[hostName(c.peek(c.find(key)).text)] = true
	}
	if u, err := url.Parse(c.peek(c.find("eureka.server.my-url")).text); err == nil {
		hosts[hostName(u.Hostname())] = true
	}
	return hosts
}

func portOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

// suggestPeers returns a value for --peers that puts a node on each of three hosts.
func suggestPeers(own string, others []string) string {
	var hosts, peers []string
	for _, host := range slices.Concat([]string{own}, others, []string{"HOST-A", "HOST-B", "HOST-C"}) {
		if len(hosts) < 3 && host != "" && host != "localhost" && !strings.Contains(host, "$") && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
			peers = append(peers, fmt.Sprintf("n%d=%s", len(hosts), net.JoinHostPort(host, fmt.Sprint(clusterPort))))
		}
	}
	return strings.Join(peers, ",")
}

var credentials = regexp.MustCompile(`(?s)://.*@`)

// urls returns the URLs that a property lists for a flag. It leaves out credentials if any part of the list comes from
// the environment, and the whole list if one URL cannot be read.
func (c *converter) urls(p *property, flag string) (urls []*url.URL) {
	reason, withheld := c.fates[relax(p.key)], false
	v := c.take(p)
	c.leave(reason, p.key)
	for _, text := range splitList(v.text) {
		plain := !strings.ContainsAny(text, "?#") // A query could hold a token.
		if len(v.variables)+len(v.missing) > 0 && credentials.MatchString(text) {
			text, withheld = credentials.ReplaceAllString(text, "://"), true
		}
		u, err := url.Parse(text)
		if err != nil || !plain || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Contains(text, "${") {
			reason = "it is not a list of http or https URLs without queries"
			if len(v.missing) > 0 {
				reason = fmt.Sprintf("${%s} has no value here", strings.Join(v.missing, "}, ${"))
			}
			c.leave(reason, p.key)
			c.todo("%s was not read: %s. Set %s yourself, if you need it.", p.key, reason, flag)
			return nil
		}
		urls = append(urls, &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: strings.TrimRight(u.Path, "/") + "/"})
	}
	if withheld {
		c.todo("The credentials in %s may come from the environment, and are left out. To use them, give the whole of %s in EUREKAD_%s.",
			p.key, flag, strings.ToUpper(variableName.Replace(flag)))
	}
	return urls
}
