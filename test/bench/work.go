package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/bench/load"
	"example.com/eurekad/test/harness"
)

// work is a kind of request, and how to tell that a server answers it rightly.
type work struct {
	source load.Source
	check  func(harness.API) error // decodes whole replies; nil where the status says it all
	listed int                     // instances in a reply
}

// minInstanceBytes is less than an instance takes in any reply, even compressed.
const minInstanceBytes = 10

func heartbeat(g *group) work { return work{source: g.fleet.heartbeats()} }

func register(g *group) work { return registrations(g.fleet) }

func registerInXML(g *group) work {
	f := g.fleet
	f.format = eureka.XML
	return registrations(f)
}

func registrations(f fleet) work {
	return work{source: f.changes(f.size), check: func(api harness.API) error {
		m := f.member(1)
		in, err := api.Read(m.Key).Instance()
		if err == nil && in.LastDirty == m.started {
			return fmt.Errorf("%s is as it first registered", m.Key)
		}
		return err
	}}
}

func metadata(g *group) work { return work{source: g.fleet.metadataChanges()} }

func override(g *group) work { return work{source: g.fleet.overrides(&g.overridesSent)} }

func readInstance(g *group) work {
	f := g.fleet
	return work{source: f.each(http.MethodGet, ""), listed: 1, check: func(api harness.API) error {
		m := f.member(f.size - 1)
		in, err := api.Read(m.Key).Instance()
		if err == nil && (in.Key() != m.Key || in.IPAddr != m.ip) {
			return fmt.Errorf("got %s at %s, want %s at %s", in.Key(), in.IPAddr, m.Key, m.ip)
		}
		return err
	}}
}

func readApplication(g *group) work {
	path := func(name string) string { return "apps/" + eureka.AppName(name) }
	return readApps(g.fleet, path, func(reply harness.Reply) (int, error) {
		app, err := eureka.JSON.DecodeApplication(reply.Body)
		return len(app.Instances), errors.Join(reply.Want(http.StatusOK), err)
	})
}

func readVIP(g *group) work {
	return readApps(g.fleet, func(name string) string { return "vips/" + name }, countListed)
}

// readApps reads each application in turn. Its check reads the first 500, which also fills stock's cache.
func readApps(f fleet, path func(name string) string, count func(harness.Reply) (int, error)) work {
	source := load.Cycle(f.apps, func(app int) load.Request {
		request := f.request(http.MethodGet, "/eureka/"+path(f.appName(app)), acceptJSON+acceptGzip)
		request.MinBody = f.appSize(app) * minInstanceBytes
		return request
	})
	return work{source: source, listed: f.size / f.apps, check: func(api harness.API) error {
		for app := range min(f.apps, 500) {
			got, err := count(api.Get(path(f.appName(app))))
			if err != nil {
				return err
			}
			if got != f.appSize(app) {
				return fmt.Errorf("%s has %d instances, want %d", path(f.appName(app)), got, f.appSize(app))
			}
		}
		return nil
	}}
}

func countListed(reply harness.Reply) (int, error) {
	list, err := reply.List()
	return len(harness.ByKey(list)), err
}

// The headers that choose a list's form. Without them it is JSON and compressed.
const (
	asXML     = "Accept: application/xml"
	asPlain   = "Accept-Encoding: identity"
	asCompact = "X-Eureka-Accept: compact"
)

func fullList(headers ...string) func(*group) work {
	return func(g *group) work { return readList(g.fleet, "apps", g.fleet.size, 0, headers...) }
}

// delta allows a tenth more or fewer entries, because stock trims its window on a timer.
func delta(g *group) work { return readList(g.fleet, "apps/delta", g.changing, g.changing/10) }

// readList reads a list that has count instances, give or take slack.
func readList(f fleet, path string, count, slack int, headers ...string) work {
	lines := strings.Join(append(headers, ""), "\r\n")
	if !strings.Contains(lines, asXML) {
		lines += acceptJSON
	}
	compressed := !strings.Contains(lines, asPlain)
	if compressed {
		lines += acceptGzip
	}
	request := f.request(http.MethodGet, "/eureka/"+path, lines)
	request.MinBody, request.Gzip = count*minInstanceBytes, compressed
	return work{source: always(request), listed: count, check: func(api harness.API) error {
		list, err := api.Get(path, headers...).List()
		if err != nil {
			return err
		}
		hash := eureka.Counts{eureka.Up: f.size}.Hash()
		if got := len(harness.ByKey(list)); got < count-slack || got > count+slack || list.Hash != hash {
			return fmt.Errorf("%s has %d instances and the hash %s, want %d and %s", path, got, list.Hash, count, hash)
		}
		return nil
	}}
}

func always(request load.Request) load.Source {
	return func(int, []byte) load.Request { return request }
}

// realMix is what a fleet sends: heartbeats and deltas in equal parts, and a full fetch in every 200 requests.
func realMix(g *group) work {
	deltas, lists := delta(g), fullList()(g)
	routine := load.Alternate(g.fleet.heartbeats(), deltas.source)
	return work{
		source: func(n int, scratch []byte) load.Request {
			if n%200 == 199 { // An odd number, so it takes the place of a delta and no heartbeat is left out.
				return lists.source(n, scratch)
			}
			return routine(n, scratch)
		},
		check: func(api harness.API) error { return errors.Join(deltas.check(api), lists.check(api)) },
	}
}
