package observe

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// contract makes requests, and holds each and its reply against the document that the node serves.
type contract struct {
	t         *testing.T
	root      string
	document  *openapi3.T
	router    routers.Router
	succeeded map[string]bool // by operation
}

func loadContract(t *testing.T, n *harness.Node) *contract {
	document, err := openapi3.NewLoader().LoadFromData(get(n.URL+"/v1/openapi.json", as("reader")).Body)
	harness.Check(t, err)
	harness.Check(t, document.Validate(t.Context()))
	document.Servers = nil
	router, err := gorillamux.NewRouter(document)
	harness.Check(t, err)
	return &contract{t, n.URL, document, router, map[string]bool{}}
}

// call takes a method and a path, such as GET /healthz.
func (c *contract) call(want int, line string, body []byte, headers ...string) []byte {
	c.t.Helper()
	ctx, hangUp := context.WithTimeout(c.t.Context(), harness.Patience)
	defer hangUp()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, c.root+path, bytes.NewReader(body))
	harness.Check(c.t, err)
	for _, header := range append([]string{"Accept: application/json", "Content-Type: application/json", as("admin")}, headers...) {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	route, parameters, err := c.router.FindRoute(request)
	if err != nil {
		c.t.Fatalf("%s: %v", line, err)
	}
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route, Options: &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true,
	}}
	if err := openapi3filter.ValidateRequest(ctx, input); (err != nil) != (want == http.StatusBadRequest) {
		c.t.Errorf("%s: want status %d, and the document says of the request: %v", line, want, err)
	}

	reply, err := http.DefaultClient.Do(request)
	harness.Check(c.t, err)
	defer reply.Body.Close()
	endless := reply.Header.Get("Content-Type") == "text/event-stream"
	if body = nil; !endless {
		body, err = io.ReadAll(reply.Body)
		harness.Check(c.t, err)
	}
	output := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: reply.StatusCode, Header: reply.Header,
		Options: &openapi3filter.Options{IncludeResponseStatus: true, ExcludeResponseBody: endless},
	}
	if err := openapi3filter.ValidateResponse(ctx, output.SetBodyBytes(body)); err != nil || reply.StatusCode != want {
		c.t.Errorf("%s: got %d %.200q, want %d: %.600v", line, reply.StatusCode, body, want, err)
	}
	if reply.StatusCode/100 == 2 {
		c.succeeded[route.Operation.OperationID] = true
	}
	return body
}

func (c *contract) each(want int, lines ...string) {
	c.t.Helper()
	for _, line := range lines {
		c.call(want, line, nil)
	}
}

// fullInstance has every optional field. It is only ever a body that a test writes.
func fullInstance(id string) eureka.Instance {
	in := lasting("orders", id)
	in.SID, in.AppGroupName, in.ASGName, in.SecureVIPAddress, in.CountryID = "s", "SHOP", "orders-v1", "orders-secure", 44
	in.HomePageURL, in.StatusPageURL = "http://127.0.0.1:8080/?a&b", "http://127.0.0.1:8080/info"
	in.HealthCheckURL, in.SecureHealthCheckURL = "http://127.0.0.1:8080/health", "https://127.0.0.1:8443/health"
	in.SecurePort = eureka.Port{Number: 8443, Enabled: true}
	in.DataCenter = eureka.DataCenter{Name: eureka.Amazon, Metadata: eureka.NewMetadata(map[string]string{"availability-zone": "eu-west-1a"})}
	in.Metadata = eureka.NewMetadata(map[string]string{"management.port": "8081", "team_name": "blue", "a$b c:d": "1", "größe": "ü", "9th": "", "a.b": "x", "a-b": "y"})
	return in
}

func TestEveryOperationKeepsToTheOpenAPIDocument(t *testing.T) {
	t.Parallel()
	node := withLinks(t, withUsers(t))
	c := loadContract(t, node)
	c.each(200, "GET /eureka/apps", "GET /eureka/apps/delta", "GET /v1/events", "GET /v1/prometheus", "GET /v1/dashboard/apps", "GET /v1/dashboard/instances")

	full, plain, bridged := fullInstance("full"), lasting("orders", "plain"), lasting("old", "bridged")
	c.call(204, "POST /eureka/apps/orders", eureka.JSON.AppendInstance(nil, &full))
	c.call(204, "POST /eureka/apps/orders", eureka.XML.AppendInstance(nil, &plain), "Content-Type: application/xml")
	c.call(200, "POST /eureka/peerreplication/batch", eureka.AppendBatch(nil, []eureka.BatchItem{
		{Call: eureka.CallRegister, Key: bridged.Key(), Status: eureka.Up, LastDirty: bridged.LastDirty, Instance: &bridged},
		{Call: eureka.CallHeartbeat, Key: full.Key(), Status: eureka.Up, LastDirty: 1},
	}))
	c.each(200, "PUT /eureka/apps/orders/full?status=UP&lastDirtyTimestamp=1", "PUT /eureka/apps/orders/full/metadata?a=b",
		"PUT /eureka/apps/orders/full/status?value=OUT_OF_SERVICE", "GET /v1/dashboard/instance?app=orders&id=full", "DELETE /eureka/apps/orders/full/status")
	for _, path := range []string{"apps", "apps?regions=west", "apps/delta", "apps/orders", "apps/orders/full", "instances/plain", "vips/orders", "svips/orders-secure", "vips/none"} {
		for _, header := range []string{"X-Eureka-Consistency: local", "X-Eureka-Accept: compact", "Accept: application/xml"} {
			c.call(200, "GET /eureka/"+path, nil, header)
		}
	}
	c.each(200, "DELETE /eureka/apps/orders/plain", "GET /eureka/apps/delta")

	c.each(204, "POST /v1/admin/expiry/pause?for=1m")
	harness.Eventually(t, func() error {
		return differ(len(getJSON[[]any](t, node.URL+"/v1/dashboard/charts", as("reader"))) > 0, true)
	})
	for _, path := range strings.Fields(`/healthz /readyz /readyz?reads /actuator/health /actuator/health/liveness /actuator/health/readiness /metrics
		/v1/watch /v1/watch?brief&app=orders /v1/events /v1/events?kind=registered,cancelled&limit=1 /v1/prometheus?status=UP /v1/openapi.json /v1/openapi.yaml
		/v1/cluster /v1/expiry /v1/bridge /v1/bridge/instances /v1/regions /v1/admin/digest
		/v1/dashboard/node /v1/dashboard/charts /v1/dashboard/apps?health=healthy /v1/dashboard/instances?q=full`) {
		c.call(200, "GET "+path, nil)
	}
	c.each(204, "POST /v1/admin/expiry/resume", "POST /v1/admin/snapshot")
	c.call(204, "POST /v1/admin/restore", c.call(200, "GET /v1/admin/backup", nil), "Content-Type: application/octet-stream")

	c.each(404, "GET /eureka/apps/none", "GET /eureka/instances/none", "PUT /eureka/apps/orders/none", "DELETE /eureka/apps/orders/none")
	c.each(400, "PUT /eureka/apps/orders/full/status?value=ASLEEP", "GET /v1/events?limit=0", "GET /v1/dashboard/apps?health=fine", "POST /v1/admin/expiry/pause")
	c.call(400, "POST /eureka/apps/orders", []byte(`{"instance":{}}`))
	c.call(401, "GET /eureka/apps", nil, as("nobody"))
	c.call(403, "GET /v1/admin/backup", nil, as("reader"))

	three := harness.Start(t, 3, withUsers(t))
	c.root = three.Nodes[0].URL
	c.each(200, "POST /v1/admin/members?action=lead")
	c.each(404, "GET /v1/bridge", "GET /v1/regions")
	three.Nodes[1].Kill()
	three.Nodes[2].Kill()
	c.each(503, "GET /eureka/apps", "GET /actuator/health", "GET /v1/events", "PUT /eureka/apps/orders/full")

	for path, item := range c.document.Paths.Map() {
		for method, operation := range item.Operations() {
			if !c.succeeded[operation.OperationID] {
				t.Errorf("%s %s was never tried with success", method, path)
			}
		}
	}
}
