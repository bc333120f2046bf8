package dashboard

import (
	"encoding/json"
	"math"

	"example.com/eurekad/eureka"
	"example.com/eurekad/httpapi"
)

const (
	defaultRows = 50
	maxRows     = 500
)

// window is the part of a list that a request asks for.
type window struct{ offset, limit int }

func readWindow(c *httpapi.Call) (w window, err error) {
	if w.offset, err = c.Number("offset", 0, math.MaxInt32, 0); err == nil {
		w.limit, err = c.Number("limit", 1, maxRows, defaultRows)
	}
	return w, err
}

func (w window) holds(place int) bool { return place >= w.offset && place-w.offset < w.limit }

// counts is eureka.Counts, written as an object by status.
type counts eureka.Counts

func (c *counts) add(more counts) {
	for status, n := range more {
		c[status] += n
	}
}

func (c counts) MarshalJSON() ([]byte, error) {
	named := map[string]int{}
	for _, status := range eureka.Statuses {
		named[status.String()] = c[status]
	}
	return json.Marshal(named)
}
