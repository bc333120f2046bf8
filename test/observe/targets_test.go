package observe

import (
	"net/http"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func TestTargetsCanBeNarrowed(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, 1).Nodes[0]
	down := lasting("orders", "down")
	down.Status = eureka.Down
	register(t, node.API(), lasting("billing", "b"), down, lasting("orders", "up"))
	for query, want := range map[string]string{
		"": "[b down up]", "status=up": "[b up]", "app=Orders": "[down up]", "app=orders&app=billing&status=DOWN": "[down]", "app=none": "[]",
	} {
		var ids []string
		for _, group := range getJSON[[]struct {
			Targets []string
			Labels  map[string]string
		}](t, node.URL+"/v1/prometheus?"+query) {
			expect(t, "the targets", group.Targets, "[localhost:8080]")
			ids = append(ids, group.Labels["instance"])
		}
		expect(t, query, ids, want)
	}
	harness.Check(t, get(node.URL+"/v1/prometheus?status=asleep").Want(http.StatusBadRequest))
}
