package cluster

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func TestMain(m *testing.M) { harness.RunAtOnce(m, 8) }

// answered repeats a request for as long as it is refused, as it may be on a busy machine. Any other reply is final.
func answered(t *testing.T, request func() harness.Reply) (reply harness.Reply) {
	t.Helper()
	harness.Eventually(t, func() error {
		if reply = request(); refused(reply) {
			return reply.Want(http.StatusOK)
		}
		return nil
	})
	return reply
}

func refused(reply harness.Reply) bool {
	return reply.Err != nil || reply.Status == http.StatusServiceUnavailable
}

// acknowledged makes a write that must succeed.
func acknowledged(t *testing.T, write func() harness.Reply) {
	t.Helper()
	if reply := answered(t, write); reply.Status != http.StatusNoContent {
		harness.Check(t, reply.Want(http.StatusOK))
	}
}

func register(t *testing.T, n *harness.Node, in eureka.Instance) {
	t.Helper()
	acknowledged(t, func() harness.Reply { return n.API().Register(in) })
}

func get(t *testing.T, n *harness.Node, path string, headers ...string) harness.Reply {
	t.Helper()
	return answered(t, func() harness.Reply { return n.API().Get(path, headers...) })
}

func leader(t *testing.T, c *harness.Cluster) *harness.Node {
	t.Helper()
	n, err := c.Leader()
	harness.Check(t, err)
	return n
}

// instances is the content of a list, without the time of the last renewal, in which nodes may differ.
type instances map[eureka.Key]eureka.Instance

func content(list eureka.Applications) instances {
	all := harness.ByKey(list)
	for key, in := range all {
		in.Lease.Renewed = 0
		all[key] = in
	}
	return all
}

// list reads a full list, a delta or a VIP's list.
func list(t *testing.T, n *harness.Node, path string, headers ...string) instances {
	t.Helper()
	list, err := get(t, n, path, headers...).List()
	harness.Check(t, err)
	return content(list)
}

// equal returns an error that names one difference, if there is any.
func (got instances) equal(want instances) error {
	either := instances{}
	maps.Copy(either, got)
	maps.Copy(either, want)
	for key := range either {
		if got[key] != want[key] {
			return fmt.Errorf("got %d instances, want %d; %s is\n%+v, want\n%+v", len(got), len(want), key, got[key], want[key])
		}
	}
	return nil
}
