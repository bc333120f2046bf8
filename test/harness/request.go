package harness

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/eurekad/eureka"
)

// HTTP is the client behind Do. It outwaits any node that is not frozen.
var HTTP = &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 128}}

// Reply is a whole HTTP reply, or in Err the reason for none.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	Err    error

	request string
}

// Do makes one request, which sends and accepts JSON unless headers, each "Name: value", say otherwise.
func Do(method, url string, body []byte, headers ...string) Reply {
	reply := Reply{request: method + " " + url}
	request, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		reply.Err = err
		return reply
	}
	for _, header := range append([]string{"Accept: application/json", "Content-Type: application/json"}, headers...) {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := HTTP.Do(request)
	if err != nil {
		reply.Err = err
		return reply
	}
	defer response.Body.Close()
	reply.Status, reply.Header = response.StatusCode, response.Header
	reply.Body, reply.Err = io.ReadAll(response.Body)
	return reply
}

// Want returns an error unless the reply has this status.
func (r Reply) Want(status int) error {
	if r.Err != nil || r.Status == status {
		return r.Err
	}
	return fmt.Errorf("%s: got %d %.200q %s, want %d", r.request, r.Status, r.Body, r.Header.Get(eureka.ErrorHeader), status)
}

func (r Reply) format() eureka.Format {
	if strings.Contains(r.Header.Get("Content-Type"), "json") {
		return eureka.JSON
	}
	return eureka.XML
}

// List decodes a reply of 200 that is a full list, a delta or a VIP's list.
func (r Reply) List() (eureka.Applications, error) {
	if err := r.Want(http.StatusOK); err != nil {
		return eureka.Applications{}, err
	}
	return r.format().DecodeApplications(r.Body)
}

// Instance decodes a reply of 200 that is one instance.
func (r Reply) Instance() (eureka.Instance, error) {
	if err := r.Want(http.StatusOK); err != nil {
		return eureka.Instance{}, err
	}
	return r.format().DecodeInstance(r.Body)
}

// API makes Eureka's calls at a service URL such as http://127.0.0.1:8761/eureka/, with no retries.
type API string

// API returns the calls of this node.
func (n *Node) API() API { return API(n.EurekaURL()) }

// Get reads a path such as apps or apps/delta.
func (a API) Get(path string, headers ...string) Reply {
	return Do(http.MethodGet, string(a)+path, nil, headers...)
}

// Register registers an instance.
func (a API) Register(in eureka.Instance) Reply {
	return Do(http.MethodPost, string(a)+"apps/"+url.PathEscape(in.App), eureka.JSON.AppendInstance(nil, &in))
}

// Read reads one instance.
func (a API) Read(key eureka.Key, headers ...string) Reply { return a.Get(Path(key), headers...) }

// Renew sends a heartbeat.
func (a API) Renew(key eureka.Key) Reply { return Do(http.MethodPut, string(a)+Path(key), nil) }

// Cancel deregisters an instance.
func (a API) Cancel(key eureka.Key) Reply { return Do(http.MethodDelete, string(a)+Path(key), nil) }

// Override sets an override.
func (a API) Override(key eureka.Key, status eureka.Status) Reply {
	return Do(http.MethodPut, string(a)+Path(key)+"/status?value="+status.String(), nil)
}

// DeleteOverride deletes an override.
func (a API) DeleteOverride(key eureka.Key) Reply {
	return Do(http.MethodDelete, string(a)+Path(key)+"/status", nil)
}

// SetMetadata sets one metadata key.
func (a API) SetMetadata(key eureka.Key, name, value string) Reply {
	return Do(http.MethodPut, string(a)+Path(key)+"/metadata?"+url.Values{name: {value}}.Encode(), nil)
}

// Registry returns the full list by key.
func (a API) Registry(headers ...string) (map[eureka.Key]eureka.Instance, error) {
	list, err := a.Get("apps", headers...).List()
	return ByKey(list), err
}

// ByKey indexes a list.
func ByKey(list eureka.Applications) map[eureka.Key]eureka.Instance {
	instances := map[eureka.Key]eureka.Instance{}
	for _, app := range list.Apps {
		for _, in := range app.Instances {
			instances[in.Key()] = in
		}
	}
	return instances
}

// Path returns an instance's path below a service URL.
func Path(key eureka.Key) string {
	return "apps/" + url.PathEscape(key.App) + "/" + url.PathEscape(key.ID)
}

// Instance returns a plain instance on loopback that is UP, with its application's name in lower case as its VIP,
// and the default lease.
func Instance(app, id string) eureka.Instance {
	return eureka.Instance{
		ID: id, App: eureka.AppName(app), HostName: "localhost", IPAddr: "127.0.0.1", Status: eureka.Up,
		Port: eureka.Port{Number: 8080, Enabled: true}, VIPAddress: strings.ToLower(app),
		DataCenter: eureka.DataCenter{Name: eureka.MyOwn}, LastDirty: 1_700_000_000_000,
	}
}

// ShortLease is the shortest lease that an instance which renews every second can have.
var ShortLease = eureka.Lease{RenewalInterval: 1, Duration: 3}
