package observe

import (
	"testing"

	"example.com/eurekad/test/harness"
)

// withLinks starts a lone node that follows the region west, which has one instance, and bridges to a server that is away.
func withLinks(t *testing.T, flags ...string) *harness.Node {
	west := harness.Start(t, 1).Nodes[0]
	register(t, west.API(), lasting("remote", "far"))
	return harness.Start(t, 1, append(flags, "--remote-region=west="+west.EurekaURL(), "--bridge=http://"+harness.FreeAddress()+"/eureka/")...).Nodes[0]
}
