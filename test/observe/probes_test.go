package observe

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

func TestActuatorWithAndWithoutAQuorum(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3, withUsers(t))
	await := func(path, want string) {
		t.Helper()
		harness.Eventually(t, func() error {
			reply := get(c.Nodes[0].URL + "/actuator/health" + path)
			return differ(fmt.Sprint(reply.Status, " ", strings.TrimSpace(string(reply.Body))), want)
		})
	}
	await("", `200 {"status":"UP","groups":["liveness","readiness"]}`)
	await("/readiness", `200 {"status":"UP"}`)
	c.Nodes[1].Kill()
	c.Nodes[2].Kill()
	await("", `503 {"status":"OUT_OF_SERVICE","groups":["liveness","readiness"]}`)
	await("/readiness", `503 {"status":"OUT_OF_SERVICE"}`)
	await("/liveness", `200 {"status":"UP"}`)
}

func TestWhoMayLook(t *testing.T) {
	t.Parallel()
	root := harness.Start(t, 1, withUsers(t), "--pprof", "--base-path=/registry").Nodes[0].URL + "/registry"
	for _, path := range []string{
		"/", "/ui/main.js", "/metrics", "/v1/events", "/v1/prometheus", "/v1/openapi.json", "/v1/openapi.yaml",
		"/v1/dashboard/node", "/v1/dashboard/charts", "/v1/dashboard/apps", "/v1/dashboard/instances",
	} {
		harness.Check(t, get(root+path).Want(http.StatusUnauthorized))
		harness.Check(t, get(root+path, as("reader")).Want(http.StatusOK))
	}
	for _, name := range []string{"", "heap", "goroutine?debug=1", "profile?seconds=1"} {
		harness.Check(t, get(root+"/debug/pprof/"+name, as("shop")).Want(http.StatusForbidden))
		harness.Check(t, get(root+"/debug/pprof/"+name, as("admin")).Want(http.StatusOK))
	}
	harness.Check(t, get(root+"/debug/pprof/cmdline", as("admin")).Want(http.StatusNotFound))
	harness.Check(t, get(harness.Start(t, 1).Nodes[0].URL+"/debug/pprof/heap").Want(http.StatusNotFound))
}

func TestThePageIsFoundAndLockedDown(t *testing.T) {
	t.Parallel()
	root := harness.Start(t, 1, "--base-path=/a/b").Nodes[0].URL
	for _, path := range []string{"/", "/a/b", "/a/b/"} {
		reply, err := harness.HTTP.Get(root + path)
		harness.Check(t, err)
		reply.Body.Close()
		expect(t, "where "+path+" leads", fmt.Sprint(reply.StatusCode, " ", reply.Request.URL.Path), "200 /a/b/")
		if policy := reply.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("the policy is %q", policy)
		}
	}
	for _, path := range []string{"/ui/", "/ui/none.js", "/ui/../files.go", "/ui/replies.d.ts"} {
		harness.Check(t, get(root+path).Want(http.StatusNotFound))
	}
}
