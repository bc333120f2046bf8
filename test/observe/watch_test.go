package observe

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// stream is a watch, read as the bytes come.
type stream struct {
	t    *testing.T
	body *bufio.Reader
}

func watch(t *testing.T, n *harness.Node, query string, headers ...string) *stream {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, n.URL+"/v1/watch?"+query, nil)
	harness.Check(t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	reply, err := http.DefaultClient.Do(request) //nolint:bodyclose // The context closes it.
	harness.Check(t, err)
	harness.Check(t, differ(reply.StatusCode, http.StatusOK))
	return &stream{t, bufio.NewReader(reply.Body)}
}

// block returns the fields of the next block.
func (s *stream) block() (map[string]string, error) {
	for fields := map[string]string{}; ; {
		line, err := s.body.ReadString('\n')
		if err != nil || line == "\n" {
			return fields, err
		}
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		fields[name] = value
	}
}

// next returns the next event as its name, its revision and the ids of its instances. It passes over keep-alives.
func (s *stream) next() string {
	s.t.Helper()
	fields, err := s.block()
	harness.Check(s.t, err)
	words := []string{fields["event"], fields["id"]}
	switch fields["event"] {
	case "":
		return s.next()
	case "revision":
	case eureka.EventSnapshot:
		list, err := eureka.JSON.DecodeApplications([]byte(fields["data"]))
		harness.Check(s.t, err)
		for _, app := range list.Apps {
			for _, in := range app.Instances {
				words = append(words, in.ID)
			}
		}
	default:
		in, err := eureka.JSON.DecodeInstance([]byte(fields["data"]))
		harness.Check(s.t, err)
		words = append(words, in.ID)
	}
	return strings.Join(words, " ")
}

func (s *stream) expect(events ...string) {
	s.t.Helper()
	for _, want := range events {
		harness.Check(s.t, differ(s.next(), want))
	}
}

func TestAWatchResumesOnAnotherNodeWithNoGapAndNoRepeat(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3)
	first := leaderOf(t, c)
	second, api := c.Others(first)[0], c.Others(first)[1].API()
	a, short := lasting("orders", "a"), harness.Instance("orders", "short")
	register(t, api, a)
	s := watch(t, first, "")
	register(t, api, lasting("orders", "b"))
	s.expect("snapshot 1 a", "registered 2 b")

	harness.Check(t, api.Override(a.Key(), eureka.OutOfService).Want(http.StatusOK))
	first.Kill()
	leaderOf(t, c)
	harness.Check(t, api.Cancel(a.Key()).Want(http.StatusOK))
	s = watch(t, second, "", "Last-Event-ID: 2")
	short.Lease = harness.ShortLease
	register(t, api, short)
	s.expect("changed 3 a", "cancelled 4 a", "registered 5 short", "expired 6 short")
}

// heavy returns an instance of a quarter of a megabyte. The node keeps some 130 changes of this size.
func heavy() eureka.Instance {
	in := lasting("heavy", "heavy")
	in.Metadata = eureka.NewMetadata(map[string]string{"load": strings.Repeat("x", 250<<10)})
	return in
}

func TestASlowWatcherIsDroppedAndComesBackToASnapshot(t *testing.T) {
	t.Parallel()
	const writes = 250
	node := harness.Start(t, 1).Nodes[0]
	slow := watch(t, node, "")
	slow.expect("snapshot 0")
	for range writes { // None waits for the watcher.
		register(t, node.API(), heavy())
	}
	harness.Eventually(t, func() error { return differ(scrape(t, node)["eurekad_watchers"], 0) })

	last := 0
	for fields, err := slow.block(); err == nil; fields, err = slow.block() {
		if fields["event"] != "" {
			last++
		}
		harness.Check(t, differ(fields["id"], last))
	}
	for _, id := range []string{strconv.Itoa(last), "999999", "junk"} { // too old, from another history, and none at all
		watch(t, node, "", "Last-Event-ID: "+id).expect(fmt.Sprint("snapshot ", writes, " heavy"))
	}
	ours := get(node.EurekaURL() + "apps").Header.Get(eureka.ClusterHeader)
	for cluster, event := range map[string]string{ours: "changed ", "another": "snapshot "} {
		watch(t, node, "", fmt.Sprint("Last-Event-ID: ", writes-1), eureka.ClusterHeader+": "+cluster).expect(fmt.Sprint(event, writes, " heavy"))
	}
}

func TestANarrowedWatchHearsOnlyItsApplicationsAndHowFarTheRegistryHasCome(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, 1).Nodes[0]
	register(t, node.API(), lasting("orders", "a"), lasting("other", "x"), lasting("billing", "b"))
	s := watch(t, node, "app=Orders&app=billing&app=orders&app=later")
	register(t, node.API(), lasting("other", "y"), lasting("later", "c"), lasting("other", "z"))
	s.expect("snapshot 3 b a", "registered 5 c")
	keepAlive, err := s.block()
	harness.Check(t, err)
	expect(t, "the keep-alive", keepAlive, "map[id:6]")
}

func TestABriefWatchSendsNoInstance(t *testing.T) {
	t.Parallel()
	const writes = 500
	node := harness.Start(t, 1).Nodes[0]
	register(t, node.API(), lasting("orders", "a"))
	s := watch(t, node, "brief")
	s.expect("revision 1")
	registerMany(t, node.API(), writes, func(i int) eureka.Instance { return lasting("orders", fmt.Sprint(i)) })
	heard := 1
	for event := s.next(); event != fmt.Sprint("revision ", writes+1); event = s.next() {
		if heard++; !strings.HasPrefix(event, "revision ") || heard == writes {
			t.Fatalf("event %d is %q, want only revisions, and fewer than the writes", heard, event)
		}
	}
}

func TestAStrandedNodeEndsOnlyStrictWatches(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3)
	node := c.Nodes[0]
	strict, available := watch(t, node, ""), watch(t, node, "", eureka.ConsistencyHeader+": available")
	strict.expect("snapshot 0")
	c.Nodes[1].Kill()
	c.Nodes[2].Kill()
	if _, err := io.ReadAll(strict.body); err != nil {
		t.Fatal("the strict watch did not end cleanly:", err)
	}
	harness.Check(t, get(node.URL+"/v1/watch").Want(http.StatusServiceUnavailable))

	harness.Check(t, c.Start())
	register(t, node.API(), lasting("orders", "a"))
	available.expect("snapshot 0", "registered 1 a")
}
