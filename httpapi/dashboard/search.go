package dashboard

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi"
)

const (
	maxSearches = 16 // that are remembered
	maxWords    = 8
)

// searches lists instances. An open page repeats its search at each change, so the latest ones are remembered.
type searches struct {
	mu     sync.Mutex
	recent []*search // the latest last
}

type search struct {
	query
	memo[matches]
}

// query is what makes an instance match, apart from its status.
type query struct{ app, zone, text string }

// matches is what a query finds on one page.
type matches struct {
	records []*fsm.Record
	counts  counts
}

func (s *searches) find(q query) *search {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := &search{query: q}
	if i := slices.IndexFunc(s.recent, func(other *search) bool { return other.query == q }); i >= 0 {
		found = s.recent[i]
		s.recent = slices.Delete(s.recent, i, i+1)
	} else if len(s.recent) == maxSearches {
		s.recent = slices.Delete(s.recent, 0, 1)
	}
	s.recent = append(s.recent, found)
	return found
}

func (s *searches) dropIdle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, search := range s.recent {
		search.dropIfIdle()
	}
}

func keep(records []*fsm.Record, wanted func(*fsm.Record) bool) (m matches) {
	for _, record := range records {
		if wanted(record) {
			m.records = append(m.records, record)
			m.counts[record.Status]++
		}
	}
	return m
}

// match is given only records of the query's application.
func (q query) match(records []*fsm.Record) matches {
	words := bytes.Fields([]byte(strings.ToLower(q.text)))
	var text []byte
	return keep(records, func(record *fsm.Record) bool {
		if q.zone != "" && q.zone != record.Zone() {
			return false
		}
		if len(words) > 0 {
			text = searchable(text[:0], &record.Instance)
		}
		return !slices.ContainsFunc(words, func(word []byte) bool { return !bytes.Contains(text, word) })
	})
}

// searchable returns all the text by which an instance can be found, in lower case, with spaces between the parts.
func searchable(b []byte, in *eureka.Instance) []byte {
	for _, part := range [...]string{in.App, in.ID, in.VIPAddress, in.SecureVIPAddress} {
		b = append(append(b, part...), ' ')
	}
	for _, host := range [...]string{in.HostName, in.IPAddr} {
		b = append(strconv.AppendInt(append(append(b, host...), ':'), int64(servingPort(in)), 10), ' ')
	}
	for _, metadata := range [...]eureka.Metadata{in.Metadata, in.DataCenter.Metadata} {
		for key, value := range metadata.All() {
			b = append(append(append(append(b, key...), '='), value...), ' ')
		}
	}
	return bytes.ToLower(b)
}

type instanceList struct {
	Total     int           `json:"total"`
	Counts    counts        `json:"counts"` // whatever status was asked for
	Instances []instanceRow `json:"instances"`
}

// listInstances returns those found that have one status, or with nil any.
func listInstances(found []matches, status *eureka.Status, w window) instanceList {
	list := instanceList{Instances: []instanceRow{}}
	for _, m := range found {
		list.Counts.add(m.counts)
		place := list.Total
		if status == nil {
			list.Total += len(m.records)
		} else {
			list.Total += m.counts[*status]
		}
		if list.Total <= w.offset || len(list.Instances) == w.limit {
			continue
		}
		for _, record := range m.records {
			if status == nil || *status == record.Status {
				if w.holds(place) {
					list.Instances = append(list.Instances, rowOf(record))
				}
				place++
			}
		}
	}
	return list
}

func (s *searches) get(c *httpapi.Call) error {
	q := query{eureka.AppName(c.Query("app")), c.Query("zone"), c.Query("q")}
	if len(strings.Fields(q.text)) > maxWords {
		return httpapi.Errorf(http.StatusBadRequest, "a search takes up to %d words", maxWords)
	}
	var only *eureka.Status
	if status, given, err := c.Status(); err != nil {
		return err
	} else if given {
		only = &status
	}
	w, err := readWindow(c)
	if err != nil {
		return err
	}
	if err := c.Read(); err != nil {
		return err
	}
	scope := c.Server.State().Full()
	if q.app != "" {
		scope = c.Server.State().Apps(q.app)
	}
	c.SetRevision(scope.Revision)
	found := s.find(q).over(scope.Pages, q.match)
	if c.Request.URL.Query().Has("late") { // Renewals change no page, so this cannot be remembered.
		now := time.Now()
		for i := range found {
			found[i] = keep(found[i].records, func(r *fsm.Record) bool { return late(r, now) })
		}
	}
	return c.JSON(http.StatusOK, listInstances(found, only, w))
}
