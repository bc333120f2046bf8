// Package targets serves the registry at /v1/prometheus, for Prometheus's HTTP service discovery.
// The labels are those of its eureka_sd, so relabelling rules carry over.
package targets

import (
	"bytes"
	"cmp"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/httpapi/listing"
)

// Attach adds the route.
func Attach(api *httpapi.API) {
	api.Handle(http.MethodGet, "/v1/prometheus", httpapi.Route{Operation: "prometheus", Role: access.Read, Handler: get})
}

func get(c *httpapi.Call) error {
	status, narrowed, err := c.Status()
	if err != nil {
		return err
	}
	if err := c.Read(); err != nil {
		return err
	}
	name, list := "prometheus", c.Server.State().Full()
	if apps := c.Apps(); len(apps) > 0 {
		name, list = listing.Unkept, c.Server.State().Apps(apps...)
	}
	if narrowed && name != listing.Unkept {
		name += " " + status.String()
	}
	if narrowed {
		list.Pages = withStatus(list.Pages, status)
	}
	c.SetRevision(list.Revision)
	return c.SendArray(name, groups{}, list.Pages)
}

// withStatus keeps whole pages as they are, so that their encoding is kept too.
func withStatus(pages fsm.Pages, status eureka.Status) (kept fsm.Pages) {
	other := func(r *fsm.Record) bool { return r.Status != status }
	for _, page := range pages {
		if slices.ContainsFunc(page, other) {
			page = slices.DeleteFunc(slices.Clone(page), other)
		}
		if len(page) > 0 {
			kept = append(kept, page)
		}
	}
	return kept
}

// groups is the listing.Array of target groups.
type groups struct{}

func (groups) AppendItem(b []byte, in *eureka.Instance) []byte {
	g, text := group{Labels: make(map[string]string, 32)}, bytes.NewBuffer(b)
	g.describe(in)
	_ = json.MarshalWrite(text, &g, json.Deterministic(true)) // Its text is UTF-8. In order, it compresses far better.
	return text.Bytes()
}

type group struct {
	Targets [1]string         `json:"targets"`
	Labels  map[string]string `json:"labels"`
}

const prefix = "__meta_eureka_app_instance_"

func (g *group) describe(in *eureka.Instance) {
	number := func(n int32) string { return strconv.Itoa(int(n)) }
	g.Targets[0] = net.JoinHostPort(in.HostName, number(in.Port.Number))
	labels := g.Labels
	labels["instance"] = in.ID
	labels["__meta_eureka_app_name"] = in.App
	labels[prefix+"id"] = in.ID
	labels[prefix+"hostname"] = in.HostName
	labels[prefix+"ip_addr"] = in.IPAddr
	labels[prefix+"status"] = in.Status.String()
	labels[prefix+"port"] = number(in.Port.Number)
	labels[prefix+"port_enabled"] = strconv.FormatBool(in.Port.Enabled)
	labels[prefix+"secure_port"] = number(in.SecurePort.Number)
	labels[prefix+"secure_port_enabled"] = strconv.FormatBool(in.SecurePort.Enabled)
	labels[prefix+"vip_address"] = in.VIPAddress
	labels[prefix+"secure_vip_address"] = in.SecureVIPAddress
	labels[prefix+"homepage_url"] = in.HomePageURL
	labels[prefix+"statuspage_url"] = in.StatusPageURL
	labels[prefix+"healthcheck_url"] = in.HealthCheckURL
	labels[prefix+"country_id"] = number(in.CountryID)
	labels[prefix+"datacenterinfo_name"] = cmp.Or(in.DataCenter.Name, eureka.MyOwn)
	for key, value := range in.DataCenter.Metadata.All() {
		labels[prefix+"datacenterinfo_metadata_"+labelName(key)] = value
	}
	for key, value := range in.Metadata.All() {
		labels[prefix+"metadata_"+labelName(key)] = value
	}
}

// labelName starts from the key's XML name, as eureka_sd does, so team_name becomes team__name.
func labelName(key string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, eureka.ElementName(key))
}
