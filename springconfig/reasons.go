package springconfig

import (
	"cmp"
	"regexp"
	"slices"
)

// reasons says why eurekad has no setting for a key. The patterns are for relaxed keys, and the first match counts.
var reasons = []struct {
	keys   *regexp.Regexp
	reason string
}{
	{keys(`eurekaserver.*(responsecache|readonly)`), "eurekad has no stale cache: every read is fresh"},
	{keys(`eurekaserver(evictioninterval|deltaretentiontimer)`), "eurekad has no sweep: things expire on time"},
	{keys(`eurekaserver(renewal|expected|defaultopen)|eurekainstanceregistry`), "self-preservation goes by each instance's own renewal interval, and starts when over 15% are late"},
	{keys(`eurekaserver(aws|eip|asg|route53|bindingstrategy|useaws|primeaws|listautoscaling)`), "eurekad makes no calls to AWS"},
	{keys(`eurekaserverremoteregionurls$`), "Eureka ignores it too, and reads remote-region-urls-with-name"},
	{keys(`eurekaserverremoteregiontruststore`), "eurekad trusts the system's certificates, or those in SSL_CERT_FILE"},
	{keys(`eurekaserver(remoteregionappwhitelist|disabletransparent)`), "it applies to no region that was carried over"},
	{keys(`eurekaserver.*remoteregion`), "how eurekad follows a region needs no tuning"},
	{keys(`eurekaserver.*(peer|replicat|sync|myurl)`), "nodes replicate through Raft, which needs no such tuning"},
	{keys(`eurekaserverdisabledelta`), "eurekad always serves deltas"},
	{keys(`eurekaserver(json|xml)codec`), "eurekad has one codec for each format"},
	{keys(`eurekaserver`), "eurekad has no such setting"},
	{keys(`eureka(client|instance)`), "eurekad is not a Eureka client, and does not register itself"},
	{keys(`eureka(dashboard|environment|datacenter)`), "eurekad's dashboard has no settings"},
	{keys(`(serverssl|springssl).*(password|type|alias|provider)$`), "eurekad reads PEM files that are not encrypted"},
	{keys(`serverssl(ciphers|.*protocol)`), "eurekad uses Go's choice of ciphers, with TLS 1.2 or later"},
	{keys(`serverssl|springssl`), "the server's own certificate does not use it"},
	{keys(`(spring)?securityuserrole`), "the user gets the role operate, which may do all that Eureka's API allows"},
	{keys(`(spring)?security`), "eurekad has basic authentication and client certificates only"},
	{keys(`management|endpoints|info`), "eurekad has no Actuator; it serves /healthz, /readyz and /metrics on its one port"},
	{keys(`logging`), "eurekad logs to standard error; see log-level and log-format"},
	{keys(`springconfig|springcloudconfig`), "only the named files, and those of their profiles, are read"},
	{keys(`server`), "it tunes Spring's web server"},
	{keys(`spring`), "it configures Spring itself"},
	{keys(``), "it is not a setting of Eureka's server, though a placeholder may refer to it"},
}

func keys(prefixes string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + prefixes + `)`) }

// listLeftKeys lists each key of the files that is in force and was not carried over.
func (c *converter) listLeftKeys() {
	for key, p := range c.keys {
		reason, decided := c.fates[key]
		for i := 0; !decided; i++ {
			reason, decided = reasons[i].reason, reasons[i].keys.MatchString(key)
		}
		if reason != "" {
			c.Left = append(c.Left, LeftKey{p.key, reason})
		}
	}
	slices.SortFunc(c.Left, func(a, b LeftKey) int { return cmp.Compare(a.Key, b.Key) })
}
