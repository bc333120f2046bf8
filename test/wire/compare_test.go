package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// expectation is a recorded reply. Only the parts that are present are compared.
//
// JSON types and key sets must be exact, as must XML names, attributes, text and element order. Free are white space
// between elements and the order of JSON keys, applications, instances and metadata keys. A delta counts by the last
// entry of each instance. {time:number} and {time:string} stand for the server's clock, {digits} for any version,
// and {hash} for the status counts of a full fetch from the same server.
type expectation struct {
	Status         statuses
	Type, Encoding string
	Body           *body
}

// statuses is written as one status, or as a list of those allowed.
type statuses []int

func (s *statuses) UnmarshalJSON(data []byte) error {
	return json.Unmarshal([]byte("["+strings.Trim(string(data), "[]")+"]"), (*[]int)(s))
}

func (want expectation) compare(got reply, tidy normalizer) []string {
	switch {
	case !slices.Contains(want.Status, got.status):
		return []string{fmt.Sprintf("got status %d %.200q, want %v", got.status, got.body, want.Status)}
	case want.Type != "" && got.mediaType != want.Type:
		return []string{fmt.Sprintf("got type %q, want %q", got.mediaType, want.Type)}
	case want.Encoding != "" && got.encoding != want.Encoding:
		return []string{fmt.Sprintf("got encoding %q, want %q", got.encoding, want.Encoding)}
	case want.Body == nil:
		return nil
	}
	wanted, err := parse(want.Type, *want.Body)
	if err != nil {
		return []string{"the recording: " + err.Error()}
	}
	found, err := parse(want.Type, got.body)
	if err != nil {
		return []string{err.Error()}
	}
	tidy.rewrite(found)
	return differences("body", wanted, found)
}

// normalizer rewrites the reply to one request into the form of the recordings.
type normalizer struct {
	path string
	apps []string      // the scenario's own; lists are compared only for these
	hash func() string // counts a full fetch
}

var (
	deltaPath  = regexp.MustCompile(`/apps/+delta/*(\?|$)`)
	vipPath    = regexp.MustCompile(`/s?vips/`)
	clockField = regexp.MustCompile(`^(registration|lastRenewal|eviction|serviceUp|lastUpdated|lastDirty)Timestamp$`)
)

func (z normalizer) rewrite(n *node) {
	switch n.name {
	case "metadata":
		slices.SortStableFunc(n.children, byName)
		return
	case "applications":
		n.rearrange("application", z.ownApps)
	case "application":
		n.rearrange("instance", z.instances)
	}
	z.mask(n)
	for _, child := range n.children {
		z.rewrite(child)
	}
}

// rearrange replaces the first run of children that have this name.
func (n *node) rearrange(name string, arrange func([]*node) []*node) {
	start := slices.Index(n.names(), name)
	if start < 0 {
		return
	}
	end := start
	for end < len(n.children) && n.children[end].name == name {
		end++
	}
	n.children = slices.Concat(n.children[:start], arrange(n.children[start:end]), n.children[end:])
}

func (z normalizer) ownApps(apps []*node) []*node {
	apps = slices.DeleteFunc(apps, func(app *node) bool { return !slices.Contains(z.apps, strings.ToUpper(app.field("name"))) })
	slices.SortStableFunc(apps, func(a, b *node) int { return cmp.Compare(a.field("name"), b.field("name")) })
	return apps
}

func (z normalizer) instances(instances []*node) []*node {
	if deltaPath.MatchString(z.path) {
		last := map[string]*node{}
		for _, in := range instances {
			last[identity(in)] = in
		}
		instances = slices.Collect(maps.Values(last))
	}
	slices.SortStableFunc(instances, func(a, b *node) int { return cmp.Compare(identity(a), identity(b)) })
	return instances
}

func identity(instance *node) string {
	return cmp.Or(instance.field("instanceId"), instance.field("hostName"))
}

func (z normalizer) mask(n *node) {
	number, err := strconv.ParseUint(n.text, 10, 63)
	isNow := err == nil && time.Since(time.UnixMilli(int64(number))).Abs() < 24*time.Hour
	switch {
	case clockField.MatchString(n.name) && isNow && n.kind == "json.Number":
		n.kind, n.text = "string", "{time:number}"
	case clockField.MatchString(n.name) && isNow:
		n.text = "{time:string}"
	case n.name == "versions__delta" && err == nil:
		n.text = "{digits}"
	case n.name == "apps__hashcode" && !vipPath.MatchString(z.path): // A VIP's reply counts only what it lists.
		if counted := z.hash(); n.text == counted {
			n.text = "{hash}"
		} else {
			n.text += ", but a full fetch counts " + counted
		}
	}
}

// countedHash returns the hash of a server's full list, or why there is none.
func countedHash(address string) (hash string) {
	list, err := get("/eureka/apps").document(address)
	if err != nil {
		return err.Error()
	}
	counts := map[string]int{}
	for _, status := range list.all("applications", "application", "instance", "status") {
		counts[status.text]++
	}
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		hash += fmt.Sprintf("%s_%d_", status, counts[status])
	}
	return hash
}

func TestComparisonIsStrict(t *testing.T) {
	const (
		jsonList = `{"applications":{"versions__delta":"7","apps__hashcode":"UP_1_","application":[{"name":"A","instance":[` +
			`{"instanceId":"a","port":{"$":80,"@enabled":"true"},"evictionTimestamp":NOW,"metadata":{}}]}]}}`
		xmlList = `<applications><versions__delta>7</versions__delta><apps__hashcode>UP_1_</apps__hashcode><application>` +
			`<name>A</name><instance><instanceId>a</instanceId><port enabled="true">80</port>` +
			`<metadata><a>1</a><b>2</b></metadata></instance></application></applications>`
	)
	recorded := strings.NewReplacer("7", "{digits}", "UP_1_", "{hash}", "NOW", `"{time:number}"`)
	tidy := normalizer{"/eureka/apps", []string{"A"}, func() string { return "UP_1_" }}
	for _, c := range []struct {
		mediaType, old, new string
		same                bool
	}{
		{jsonType, `"$":80,"@enabled":"true"`, `"@enabled":"true", "$":80`, true},
		{jsonType, `[{"name":"A"`, `[{"name":"OTHER"},{"name":"A"`, true},
		{jsonType, `80`, `"80"`, false},
		{jsonType, `80`, `80.0`, false},
		{jsonType, `"true"`, `true`, false},
		{jsonType, `"7"`, `7`, false},
		{jsonType, `NOW`, `"NOW"`, false},
		{jsonType, `NOW`, `0`, false},
		{jsonType, `UP_1_`, `UP_2_`, false},
		{jsonType, `{}`, `null`, false},
		{jsonType, `{}`, `[{}]`, false},
		{jsonType, `{}`, `{},"extra":1`, false},
		{jsonType, `,"metadata":{}`, ``, false},
		{jsonType, `"instance":[`, `"instance":[{"instanceId":"a"},`, false},
		{jsonType, `]}}`, `]}}{}`, false},
		{xmlType, `<name>`, "\n  <name>", true},
		{xmlType, `<a>1</a><b>2</b>`, `<b>2</b><a>1</a>`, true},
		{xmlType, `<instanceId>a</instanceId><port enabled="true">80</port>`, `<port enabled="true">80</port><instanceId>a</instanceId>`, false},
		{xmlType, `>80<`, `> 80<`, false},
		{xmlType, ` enabled="true"`, ``, false},
		{xmlType, `<metadata>`, `<metadata class="x">`, false},
		{xmlType, `<name>`, `stray<name>`, false},
		{xmlType, `</applications>`, `</applications><more/>`, false},
	} {
		list := map[string]string{jsonType: jsonList, xmlType: xmlList}[c.mediaType]
		want := body(recorded.Replace(list))
		got := strings.ReplaceAll(strings.Replace(list, c.old, c.new, 1), "NOW", fmt.Sprint(time.Now().UnixMilli()))
		problems := expectation{statuses{200}, c.mediaType, "", &want}.compare(reply{200, c.mediaType, "", []byte(got)}, tidy)
		if (len(problems) == 0) != c.same {
			t.Errorf("%s for %s: want same=%t, got %q", c.new, c.old, c.same, problems)
		}
	}
}
