package security

import (
	"bufio"
	"net/http"
	"testing"

	"example.com/eurekad/test/harness"
)

// The keep-alive comes later than a write's deadline, which HTTP/2 also applies to a stream that is only waiting.
func TestAWatchOverHTTP2LastsUntilItsKeepAlive(t *testing.T) {
	t.Parallel()
	n := startHTTPS(t)
	client := http.Client{Timeout: 2 * harness.Patience, Transport: &http.Transport{TLSClientConfig: trusting(root), ForceAttemptHTTP2: true}}
	response, err := client.Get(n.URL + "/v1/watch")
	harness.Check(t, err)
	defer response.Body.Close()
	want(t, register(n.Node, harness.Instance("app", "i")), http.StatusNoContent)

	lines := bufio.NewScanner(response.Body)
	for seen := 0; seen < 2; { // the event, then the keep-alive
		if !lines.Scan() || response.ProtoMajor != 2 {
			t.Fatalf("the %s stream ended: %v", response.Proto, lines.Err())
		}
		if lines.Text() == "id: 1" {
			seen++
		}
	}
}
