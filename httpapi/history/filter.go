package history

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi"
)

// filter is what a request asks for. An empty field matches every event.
type filter struct {
	apps   []string // sorted
	id, by string
	kinds  []fsm.Kind
	text   string // in lower case
	since  int64  // milliseconds
	before int    // a revision
	limit  int
}

func readFilter(c *httpapi.Call) (f filter, err error) {
	f = filter{apps: c.Apps(), id: c.Query("id"), by: c.Query("by"), text: strings.ToLower(c.Query("q"))}
	if f.kinds, err = ParseKinds(c.Request.URL.Query()["kind"]); err != nil {
		return f, httpapi.Errorf(http.StatusBadRequest, "the kind parameter: %w", err)
	}
	if text := c.Query("since"); text != "" {
		since, err := ParseSince(text, time.Now())
		if err != nil {
			return f, httpapi.Errorf(http.StatusBadRequest, "the since parameter: %w", err)
		}
		f.since = since.UnixMilli()
	}
	if f.before, err = c.Number("before", 1, math.MaxInt, math.MaxInt); err != nil {
		return f, err
	}
	f.limit, err = c.Number("limit", 1, fsm.HistorySize, DefaultLimit)
	return f, err
}

// ParseKinds reads comma-separated lists of kinds, in any letter case.
func ParseKinds(lists []string) (kinds []fsm.Kind, err error) {
	for name := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		switch kind := fsm.Kind(strings.ToLower(strings.TrimSpace(name))); {
		case kind == "", slices.Contains(kinds, kind):
		case slices.Contains(fsm.Kinds, kind):
			kinds = append(kinds, kind)
		default:
			return nil, fmt.Errorf("%.40q is not a kind of event: use one of %v", name, fsm.Kinds)
		}
	}
	return kinds, nil
}

// ParseSince reads a time, or a duration before now.
func ParseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if ago, err := time.ParseDuration(strings.ToLower(text)); err == nil {
		return now.Add(-ago.Abs()), nil
	}
	// The plus of an offset arrives as a space if the sender did not escape it.
	if at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.ReplaceAll(text, " ", "+"))); err == nil {
		return at, nil
	}
	return time.Time{}, fmt.Errorf("%.40q is neither a duration such as 90m nor a time such as 2027-01-02T15:04:05Z", text)
}

func (f *filter) matches(e *fsm.Event) bool {
	_, ofApp := slices.BinarySearch(f.apps, e.App)
	return e.Revision < uint64(f.before) && e.Time >= f.since &&
		(len(f.apps) == 0 || ofApp) &&
		(f.id == "" || f.id == e.ID) &&
		(len(f.kinds) == 0 || slices.Contains(f.kinds, e.Kind)) &&
		(f.by == "" || f.by == e.By.User || f.by == e.By.Address || f.by == e.By.Agent) &&
		(f.text == "" || slices.ContainsFunc([]string{e.App, e.ID, e.By.User, e.By.Address, e.By.Agent}, func(field string) bool {
			return strings.Contains(strings.ToLower(field), f.text)
		}))
}
