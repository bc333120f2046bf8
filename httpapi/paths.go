package httpapi

import (
	"errors"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"example.com/eurekad/eureka"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/server"
)

// resource is the routes of one kind of Eureka path, by method.
type resource struct{ get, post, put, delete *Route }

func readRoute(operation string, p priority, handler func(*Call) error) *Route {
	return &Route{Operation: operation, Role: access.Read, Handler: handler, priority: p, silentFail: true}
}

func writeRoute(operation string, handler func(*Call) error) *Route {
	return &Route{Operation: operation, Role: access.Register, Handler: handler, priority: writes}
}

func refusal(status int, text string) *Route {
	err := statusError{status, errors.New(text)}
	return &Route{Operation: "unknown", Role: access.Public, Handler: func(*Call) error { return err }, silentFail: true}
}

var (
	readInstance = readRoute("instance", reads, getInstance)
	heartbeat    = &Route{Operation: "heartbeat", Role: access.Register, Handler: renew, priority: heartbeats, silentFail: true}

	fullResource     = resource{get: readRoute("full", fullFetches, getFull)}
	deltaResource    = resource{get: readRoute("delta", reads, getDelta), post: appResource.post}
	appResource      = resource{get: readRoute("application", reads, getApp), post: writeRoute("register", register)}
	instanceResource = resource{get: readInstance, put: heartbeat, delete: writeRoute("cancel", cancel)}
	statusResource   = resource{put: writeRoute("override", setOverride), delete: writeRoute("delete-override", deleteOverride)}
	metadataResource = resource{put: writeRoute("metadata", setMetadata)}

	// These take one name after their own.
	namedResources = map[string]*resource{
		"instances": {get: readInstance},
		"vips":      {get: readRoute("vip", reads, getVIP(false))},
		"svips":     {get: readRoute("secure-vip", reads, getVIP(true))},
		"asg":       {put: writeRoute("asg", setASGStatus)},
	}

	noSuchPath   = refusal(http.StatusNotFound, "no such path")
	noSuchMethod = refusal(http.StatusMethodNotAllowed, "the path does not take this method")
)

func (a *API) findEurekaRoute(c *Call) *Route {
	r := a.findResource(c)
	if r == nil {
		return noSuchPath
	}
	var route *Route
	switch c.Request.Method {
	case http.MethodGet, http.MethodHead:
		route = r.get
	case http.MethodPost:
		route = r.post
	case http.MethodPut:
		route = r.put
	case http.MethodDelete:
		route = r.delete
	}
	if route == nil {
		return noSuchMethod
	}
	return route
}

// segment splits off the first segment of a path. It never redirects for a doubled slash: Go's and Python's clients
// would turn a heartbeat into a GET, and think that it worked.
func segment(path string) (first, rest string) {
	first, rest, _ = strings.Cut(strings.TrimLeft(path, "/"), "/")
	return first, strings.TrimLeft(rest, "/")
}

// findResource also notes in the call what the path names.
func (a *API) findResource(c *Call) *resource {
	var word string
	rest := c.Request.URL.EscapedPath()
	for base := a.config.BasePath; base != ""; {
		var want string
		want, base = segment(base)
		if word, rest = segment(rest); word != want {
			return nil
		}
	}
	if word, rest = segment(rest); word != "eureka" {
		return nil
	}
	if word, rest = segment(rest); word == "v2" {
		word, rest = segment(rest)
	}

	if word != "apps" {
		if c.name("", rest); c.key.ID == "" {
			return nil
		}
		return namedResources[word]
	}
	switch c.name(segment(rest)); {
	case c.rawApp == "":
		return &fullResource
	case c.rawID == "" && c.rawApp == "delta":
		return &deltaResource
	case c.rawID == "":
		return &appResource
	}
	return c.instanceOrPart()
}

// instanceOrPart tells an instance's status or metadata from an id with a raw slash that ends the same way.
func (c *Call) instanceOrPart() *resource {
	path := strings.TrimRight(c.rawID, "/")
	slash, part := strings.LastIndexByte(path, '/'), &metadataResource
	if slash < 0 || path[slash:] != "/status" && path[slash:] != "/metadata" {
		return &instanceResource
	} else if path[slash:] == "/status" {
		part = &statusResource
	}
	whole, state := c.key, c.Server.State()
	if c.name(c.rawApp, path[:slash]); state.Get(c.key) == nil && state.Get(whole) != nil {
		c.name(c.rawApp, path)
		return &instanceResource
	}
	return part
}

func (c *Call) name(rawApp, rawID string) {
	c.rawApp, c.rawID = rawApp, rawID
	c.key = decodeKey(url.PathUnescape, rawApp, strings.TrimRight(rawID, "/"))
}

func decodeKey(unescape func(string) (string, error), rawApp, rawID string) eureka.Key {
	app, _ := unescape(rawApp) // net/http has refused bad escapes.
	id, _ := unescape(rawID)
	return eureka.NewKey(app, id)
}

// withKey calls do with what the path names, and after a miss with what else it may mean: Steeltoe writes a space
// as a plus, and several clients send the slashes of an id raw, even a last one.
func (c *Call) withKey(do func(eureka.Key) error) error {
	err := do(c.key)
	if !errors.Is(err, server.ErrNotFound) {
		return err
	}
	for _, other := range [...]eureka.Key{
		decodeKey(url.QueryUnescape, c.rawApp, strings.TrimRight(c.rawID, "/")),
		decodeKey(url.PathUnescape, c.rawApp, c.rawID),
	} {
		if other != c.key && errors.Is(err, server.ErrNotFound) && (c.Request.Method == http.MethodGet || c.User.MayWrite(other.App)) {
			err = do(other)
		}
	}
	return err
}

// rawQuery yields a query's names and values, still escaped. Unlike net/url, and like stock, it reads a semicolon as text.
func (c *Call) rawQuery() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for pair := range strings.SplitSeq(c.Request.URL.RawQuery, "&") {
			if name, value, _ := strings.Cut(pair, "="); pair != "" && !yield(name, value) {
				return
			}
		}
	}
}

// Query returns the first value of a parameter, whatever the case of its name, without the spaces around it.
func (c *Call) Query(name string) string {
	for found, raw := range c.rawQuery() {
		if !strings.EqualFold(found, name) {
			continue
		}
		if value, err := url.QueryUnescape(raw); err == nil {
			return strings.TrimSpace(value)
		}
		return raw
	}
	return ""
}
