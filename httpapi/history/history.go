// Package history serves the registry's record of events at /v1/events.
package history

import (
	"iter"
	"net/http"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
)

// DefaultLimit is how many events a reply holds, unless the request says.
const DefaultLimit = 100

// Reply is the events that match a request, newest first.
type Reply struct {
	Events []Event `json:"events"`
	// More means that older events match too. The last one's revision, as the before parameter, gets them.
	More bool `json:"more"`
	// KeptSince is the time of the oldest event that is kept, if the search came to it and older ones have been dropped.
	KeptSince time.Time `json:"keptSince,omitzero"`
}

// Event is what happened to an instance.
type Event struct {
	Revision uint64        `json:"revision"`
	Time     time.Time     `json:"time"`
	Kind     fsm.Kind      `json:"kind"`
	App      string        `json:"app"`
	ID       string        `json:"id"`
	Status   eureka.Status `json:"status"`
	Detail   string        `json:"detail,omitempty"`
	By       fsm.Actor     `json:"by"`
}

// Attach adds the route.
func Attach(api *httpapi.API) {
	api.Handle(http.MethodGet, "/v1/events", httpapi.Route{Operation: "events", Role: access.Read, Handler: get})
}

func get(c *httpapi.Call) error {
	f, err := readFilter(c)
	if err != nil {
		return err
	}
	if err := c.Read(); err != nil {
		return err
	}
	state := c.Server.State()
	c.SetRevision(state.Summary().Revision)
	return c.JSON(http.StatusOK, search(state.History(), f))
}

func search(events iter.Seq[fsm.Event], f filter) Reply {
	reply := Reply{Events: []Event{}}
	var oldest fsm.Event
	for e := range events {
		if oldest = e; !f.matches(&e) {
			continue
		}
		if reply.More = len(reply.Events) == f.limit; reply.More {
			return reply
		}
		reply.Events = append(reply.Events, Event{e.Revision, time.UnixMilli(e.Time).UTC(), e.Kind, e.App, e.ID, e.Status, e.Detail, e.By})
	}
	if oldest.Revision > 1 && oldest.Time >= f.since {
		reply.KeptSince = time.UnixMilli(oldest.Time).UTC()
	}
	return reply
}
