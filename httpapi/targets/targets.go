// Package targets serves the registry at /v1/prometheus, for Prometheus's HTTP service discovery.
// The labels are those of its eureka_sd, so relabelling rules carry over.
package targets

import (
	"bufio"
	"cmp"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
)

// replyTime is enough to send the largest registry to a slow reader.
const replyTime = 5 * time.Minute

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
	list := c.Server.State().Full()
	if apps := c.Apps(); len(apps) > 0 {
		list = c.Server.State().Apps(apps...)
	}
	c.TakeTime(replyTime)
	c.SetRevision(list.Revision)
	c.Writer.Header().Set("Content-Type", "application/json")
	_ = c.Start(http.StatusOK)
	return write(c.Writer, list.Pages, func(r *fsm.Record) bool { return !narrowed || r.Status == status })
}

// write holds one instance's labels at a time: the whole is larger than the registry.
func write(to io.Writer, pages fsm.Pages, wanted func(*fsm.Record) bool) error {
	w, separator := bufio.NewWriterSize(to, 64<<10), ""
	g := group{Labels: map[string]string{}}
	_ = w.WriteByte('[') // The writer keeps its first error.
	for record := range pages.All() {
		if !wanted(record) {
			continue
		}
		g.describe(&record.Instance)
		_, _ = w.WriteString(separator)
		if err := json.MarshalWrite(w, &g); err != nil {
			return err
		}
		separator = ",\n"
	}
	_, _ = w.WriteString("]\n")
	return w.Flush()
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
	clear(labels)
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
