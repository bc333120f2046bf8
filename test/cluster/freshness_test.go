package cluster

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// writes is one of each kind of write, in an order, with how each leaves the instance.
var writes = []struct {
	do   func(harness.API, eureka.Instance) harness.Reply
	want string
}{
	{harness.API.Register, "UP "},
	{func(a harness.API, in eureka.Instance) harness.Reply {
		return a.Override(in.Key(), eureka.OutOfService)
	}, "OUT_OF_SERVICE "},
	{func(a harness.API, in eureka.Instance) harness.Reply { return a.SetMetadata(in.Key(), "team", "blue") }, "OUT_OF_SERVICE blue"},
	{func(a harness.API, in eureka.Instance) harness.Reply { return a.DeleteOverride(in.Key()) }, "UP blue"},
	{func(a harness.API, in eureka.Instance) harness.Reply { return a.Cancel(in.Key()) }, "gone"},
}

func TestWriteIsInTheNextReadOnAnotherNode(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3)
	in := harness.Instance("fresh", "one")
	in.SecureVIPAddress = "secure"
	for _, path := range []string{"apps", "apps/delta", "apps/FRESH", "apps/FRESH/one", "instances/one", "vips/fresh", "svips/secure"} {
		for _, format := range []eureka.Format{eureka.JSON, eureka.XML} {
			for i, writer := range c.Nodes {
				for j, reader := range c.Others(writer) {
					encoding := []string{"Accept-Encoding: identity", "Accept-Encoding: "}[(i+j)%2] // Go fills in gzip.
					for _, write := range writes {
						acknowledged(t, func() harness.Reply { return write.do(writer.API(), in) })
						reply := get(t, reader, path, "Accept: "+format.MediaType(), encoding)
						if got := shown(t, reply, path, format, in.Key()); got != write.want {
							t.Fatalf("%s in %s on %s, after a write to %s: got %q, want %q",
								path, format.MediaType(), reader.ID, writer.ID, got, write.want)
						}
					}
				}
			}
		}
	}
}

// A frozen node is certain to be behind when it wakes. If it led, it also believes that it still does.
func TestWriteIsInTheFirstReadOfANodeThatSleptThroughIt(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3)
	in := harness.Instance("fresh", "one")
	for i, write := range writes {
		sleeper := leader(t, c)
		if i%2 == 0 {
			sleeper = c.Others(sleeper)[0]
		}
		get(t, sleeper, "apps") // so that it has a list to be wrong with
		sleeper.Freeze()
		writer := c.Others(sleeper)[0]
		get(t, writer, "apps") // outwaits an election, so that the write is sent once
		acknowledged(t, func() harness.Reply { return write.do(writer.API(), in) })
		sleeper.Thaw()
		if got := shown(t, get(t, sleeper, "apps"), "apps", eureka.JSON, in.Key()); got != write.want {
			t.Fatalf("write %d: %s shows %q, want %q", i, sleeper.ID, got, write.want)
		}
	}
}

// shown returns an instance's status and team in the reply to any read, or "gone".
func shown(t *testing.T, reply harness.Reply, path string, format eureka.Format, key eureka.Key) string {
	t.Helper()
	var (
		list eureka.Applications
		err  error
	)
	switch isInstance := path == "apps/FRESH/one" || path == "instances/one"; {
	case reply.Status == http.StatusNotFound && (isInstance || path == "apps/FRESH"):
	case isInstance:
		list.Apps = []eureka.Application{{Instances: make([]eureka.Instance, 1)}}
		list.Apps[0].Instances[0], err = format.DecodeInstance(reply.Body)
	case path == "apps/FRESH":
		list.Apps = make([]eureka.Application, 1)
		list.Apps[0], err = format.DecodeApplication(reply.Body)
	default:
		list, err = format.DecodeApplications(reply.Body)
	}
	harness.Check(t, err)
	in, found := harness.ByKey(list)[key]
	switch {
	case path == "apps/delta" && !found:
		return "no entry"
	case path == "apps/delta" && in.Action == eureka.Deleted, !found:
		return "gone"
	}
	return fmt.Sprint(in.Status, " ", in.Metadata.Get("team"))
}
