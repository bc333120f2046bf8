package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/bench/load"
)

// fleet is Spring services as they run on Kubernetes. Instance i is a function of i, so a million cost no memory.
type fleet struct {
	size, apps int
	lease      eureka.Lease
	format     eureka.Format // of the bodies that it sends
	release    int           // two releases of a fleet share no id
	padding    int           // bytes of further metadata in each instance
	headers    string        // further header lines in each request
}

// perApp is the usual number of instances in an application.
const perApp = 20

// newFleet's leases outlast any suite, so that a row need not send heartbeats that it does not measure.
func newFleet(size int) fleet {
	return fleet{size: size, apps: max(1, size/perApp), format: eureka.JSON, lease: eureka.Lease{RenewalInterval: 30, Duration: 1800}}
}

var (
	domains = strings.Fields(`orders billing catalog search payments shipping inventory accounts pricing reviews
		checkout identity ledger media loyalty returns fraud tax notifications recommendations`)
	roles = strings.Fields("api service worker gateway query sync admin events scheduler export")
	began = time.Now().UnixMilli()
)

// member is what tells one instance from another.
type member struct {
	eureka.Key
	name, ip string
	port     int
	started  int64
}

func (f fleet) appName(app int) string {
	return fmt.Sprintf("%s-%s-%d", domains[app%len(domains)], roles[app/len(domains)%len(roles)], app/len(domains)/len(roles)+1)
}

// appSize returns how many instances an application has.
func (f fleet) appSize(app int) int { return (f.size - app + f.apps - 1) / f.apps }

func (f fleet) member(i int) member {
	app := i % f.apps
	m := member{name: f.appName(app), port: 8080 + app%7*100, started: began - 1 - int64(noise(i, f.release)%1e9)}
	// Multiplying by an odd number scatters the addresses over 127.0.0.0/8, and repeats none.
	host := (i + 1 + f.release<<21) * 0x9e3779
	m.ip = fmt.Sprintf("127.%d.%d.%d", byte(host>>16), byte(host>>8), byte(host))
	m.Key = eureka.NewKey(m.name, fmt.Sprintf("%s-%09x-%06x:%s:%d", m.name, noise(app, ^f.release)>>28, host&0xffffff, m.name, m.port))
	return m
}

func noise(a, b int) uint64 {
	var source rand.PCG
	source.Seed(uint64(a), uint64(b))
	source.Uint64()
	return source.Uint64()
}

// springBody is a registration as Spring Cloud sends it.
const springBody = `{"instance":{"instanceId":"%[1]s","app":"%[2]s","appGroupName":null,"ipAddr":"%[3]s","sid":"na",` +
	`"homePageUrl":"http://%[3]s:%[4]d/","statusPageUrl":"http://%[3]s:%[4]d/actuator/info",` +
	`"healthCheckUrl":"http://%[3]s:%[4]d/actuator/health","secureHealthCheckUrl":null,"vipAddress":"%[5]s",` +
	`"secureVipAddress":"%[5]s","countryId":1,"dataCenterInfo":{"@class":"com.netflix.appinfo.InstanceInfo$DefaultDataCenterInfo",` +
	`"name":"MyOwn"},"hostName":"%[3]s","status":"UP","overriddenStatus":"UNKNOWN","leaseInfo":{"renewalIntervalInSecs":%[6]d,` +
	`"durationInSecs":%[7]d,"registrationTimestamp":0,"lastRenewalTimestamp":0,"evictionTimestamp":0,"serviceUpTimestamp":0},` +
	`"isCoordinatingDiscoveryServer":false,"lastUpdatedTimestamp":%[8]d,"lastDirtyTimestamp":%[9]d,"actionType":null,"asgName":null,` +
	`"port":{"$":%[4]d,"@enabled":"true"},"securePort":{"$":443,"@enabled":"false"},` +
	`"metadata":{"management.port":"%[4]d","zone":"zone-%[10]c","version":"%[11]d.%[12]d.%[13]d"%[14]s}}}`

// registration returns the request that registers instance i. Each edition after 0 is a newer, different record.
func (f fleet) registration(scratch []byte, i int, edition int64) load.Request {
	m, app := f.member(i), i%f.apps
	dirty := m.started
	if edition > 0 {
		dirty = time.Now().UnixMilli()
	}
	body := fmt.Appendf(scratch, springBody, m.ID, m.App, m.ip, m.port, m.name, f.lease.RenewalInterval, f.lease.Duration,
		m.started-2800, dirty, 'a'+i/f.apps%3, 1+app%4, app%23+f.release, edition, f.paddingOf(i))
	if f.format == eureka.XML {
		in, _ := eureka.JSON.DecodeRegistration(body) // The server would refuse an empty one.
		body = eureka.XML.AppendInstance(nil, &in)
	}
	return f.post("/eureka/apps/"+m.App, body, http.StatusNoContent)
}

// post builds a request in the spare room behind its body.
func (f fleet) post(path string, body []byte, status int) load.Request {
	head := fmt.Appendf(body[len(body):], "POST %s HTTP/1.1\r\n%s%s%sContent-Length: %d\r\n\r\n",
		path, f.springHeaders(), acceptGzip, f.headers, len(body))
	return load.Request{Bytes: append(head, body...), Status: status}
}

// paddingOf returns metadata entries of 200 bytes, about half of which compress away.
func (f fleet) paddingOf(i int) (b []byte) {
	for key := range f.padding / 200 {
		b = fmt.Appendf(b, `,"route.%03d":"`, key)
		for part := range 6 {
			b = fmt.Appendf(b, "/api/v1/items/%016x;", noise(i, key*6+part))
		}
		b = append(b, '"')
	}
	return b
}

func (f fleet) springHeaders() string {
	return "Host: 127.0.0.1\r\nUser-Agent: Apache-HttpClient/5.6.5 (Java/17.0.15)\r\nConnection: keep-alive\r\n" +
		"Content-Type: " + f.format.MediaType() + "\r\n"
}

const (
	acceptGzip = "Accept-Encoding: gzip\r\n"
	acceptJSON = "Accept: application/json\r\n"
)

// request returns a request with no body, which wants a 200.
func (f fleet) request(method, path, headers string) load.Request {
	if method != http.MethodGet {
		headers += "Content-Length: 0\r\n"
	}
	text := method + " " + path + " HTTP/1.1\r\n" + f.springHeaders() + headers + f.headers + "\r\n"
	return load.Request{Bytes: []byte(text), Status: http.StatusOK}
}

func (m member) path() string { return "/eureka/apps/" + m.String() }

// joins registers each instance for the first time.
func (f fleet) joins() load.Source {
	return func(n int, scratch []byte) load.Request { return f.registration(scratch, n%f.size, 0) }
}

var editions atomic.Int64

// changes registers count instances, spread over the fleet, again and again with new metadata.
func (f fleet) changes(count int) load.Source {
	count = min(count, f.size)
	return func(n int, scratch []byte) load.Request {
		return f.registration(scratch, n%count*f.size/count, editions.Add(1))
	}
}

// each makes one call for every instance: method, on its path followed by suffix.
func (f fleet) each(method, suffix string) load.Source {
	return load.Cycle(f.size, func(i int) load.Request {
		return f.request(method, f.member(i).path()+suffix, acceptJSON+acceptGzip)
	})
}

func (f fleet) heartbeats() load.Source {
	return load.Cycle(f.size, func(i int) load.Request {
		m := f.member(i)
		return f.request(http.MethodPut, fmt.Sprintf("%s?status=UP&lastDirtyTimestamp=%d", m.path(), m.started), acceptJSON+acceptGzip)
	})
}

// metadataChanges gives a key of each instance in turn a new value.
func (f fleet) metadataChanges() load.Source {
	return func(n int, _ []byte) load.Request {
		return f.request(http.MethodPut, fmt.Sprint(f.member(n%f.size).path(), "/metadata?weight=", editions.Add(1)), "")
	}
}

// overrides goes round the fleet, setting the other status each time, so that every request is a change.
func (f fleet) overrides(sent *atomic.Int64) load.Source {
	statuses := []load.Source{f.each(http.MethodPut, "/status?value=OUT_OF_SERVICE"), f.each(http.MethodPut, "/status?value=DOWN")}
	return func(int, []byte) load.Request {
		n := int(sent.Add(1))
		return statuses[n/f.size%2](n, nil)
	}
}

// realRate is the requests a second that the fleet makes: a heartbeat and a delta from each instance every 30 s.
func (f fleet) realRate() float64 { return float64(f.size) * 2 / 30 }
