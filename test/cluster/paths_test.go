package cluster

import (
	"net/http"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func TestBasePath(t *testing.T) {
	t.Parallel()
	for _, written := range []string{"/my/registry", "my/registry/"} {
		n := harness.Lay(t, 1, "--base-path", written).Nodes[0]
		harness.Check(t, n.Start())
		base, in := n.URL+"/my/registry", harness.Instance("based", "one")
		acknowledged(t, func() harness.Reply { return harness.API(base + "/eureka/").Register(in) })
		acknowledged(t, func() harness.Reply { return harness.API(base + "/eureka/v2/").Renew(in.Key()) })
		for path, status := range map[string]int{
			"/my/registry/eureka/apps/BASED/one":    http.StatusOK,
			"/my/registry/eureka/v2/apps/BASED/one": http.StatusOK,
			"/my/registry/v1/cluster":               http.StatusOK,
			"/my/registry/readyz":                   http.StatusOK,
			"/eureka/apps":                          http.StatusNotFound,
			"/my/registryeureka/apps":               http.StatusNotFound,
		} {
			harness.Check(t, answered(t, func() harness.Reply { return probe(n, path) }).Want(status))
		}
	}
}

// RestTemplate, Jersey and the Python client leave a slash in an id as it is. Steeltoe 4 writes a space as a plus.
func TestIdsAsClientsWriteThemInPaths(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3)
	for _, test := range []struct{ id, written string }{
		{"host/127.0.0.1:80", "host/127.0.0.1:80"},
		{"a/b/c", "a/b/c"},
		{"a+b", "a+b"},
		{"a b", "a+b"},
		{"a b/c", "a+b%2Fc"},
	} {
		in := harness.Instance("raw", test.id)
		register(t, c.Nodes[0], in)
		path := "apps/RAW/" + test.written
		for i, request := range [][2]string{
			{http.MethodPut, path + "?status=UP"},
			{http.MethodPut, path + "/status?value=DOWN"},
			{http.MethodDelete, path + "/status"},
			{http.MethodPut, path + "/status?value=OUT_OF_SERVICE"},
			{http.MethodPut, path + "/metadata?team=blue"},
		} {
			acknowledged(t, func() harness.Reply { return harness.Do(request[0], c.Nodes[i%3].EurekaURL()+request[1], nil) })
		}
		for _, path := range []string{path, "instances/" + test.written} {
			got, err := get(t, c.Nodes[1], path).Instance()
			if err != nil || got.ID != test.id || got.Status != eureka.OutOfService || got.Metadata.Get("team") != "blue" {
				t.Errorf("%s: got %+v and %v", path, got, err)
			}
		}
		acknowledged(t, func() harness.Reply { return harness.Do(http.MethodDelete, c.Nodes[2].EurekaURL()+path, nil) })
		harness.Check(t, list(t, c.Nodes[0], "apps").equal(nil))
	}
}

func TestPlusIsASpaceOnlyAfterAMiss(t *testing.T) {
	t.Parallel()
	n := harness.Start(t, 1).Nodes[0]
	plus, space := harness.Instance("raw", "a+b"), harness.Instance("raw", "a b")
	register(t, n, space)
	register(t, n, plus)
	acknowledged(t, func() harness.Reply { return harness.Do(http.MethodDelete, n.EurekaURL()+"apps/RAW/a+b", nil) })
	if left := list(t, n, "apps"); len(left) != 1 || left[space.Key()].ID != space.ID {
		t.Errorf("got %v, want only the id with a space", left)
	}
}
