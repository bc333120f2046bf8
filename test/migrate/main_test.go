package migrate

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/server/bridge"
	"example.com/eurekad/test/harness"
)

func TestMain(m *testing.M) { harness.RunAtOnce(m, 8) }

// done repeats a call until it succeeds: a busy machine may refuse it.
func done(t *testing.T, call func() harness.Reply) {
	t.Helper()
	harness.Eventually(t, func() error {
		if reply := call(); reply.Status != http.StatusNoContent {
			return reply.Want(http.StatusOK)
		}
		return nil
	})
}

func register(t *testing.T, api harness.API, instances ...eureka.Instance) {
	t.Helper()
	for _, in := range instances {
		done(t, func() harness.Reply { return api.Register(in) })
	}
}

// shows waits until a registry holds an instance with a status.
func shows(t *testing.T, api harness.API, key eureka.Key, status eureka.Status) (in eureka.Instance) {
	t.Helper()
	harness.Eventually(t, func() (err error) {
		if in, err = api.Read(key).Instance(); err == nil && in.Status != status {
			err = fmt.Errorf("%s shows %s as %s, want %s", api, key, in.Status, status)
		}
		return err
	})
	return in
}

// lacks waits until a registry does not hold an instance.
func lacks(t *testing.T, api harness.API, key eureka.Key) {
	t.Helper()
	harness.Eventually(t, func() error { return api.Read(key).Want(http.StatusNotFound) })
}

// throughout fails if a registry answers for an instance with anything but a status, or a refusal, within a time.
func throughout(t *testing.T, d time.Duration, api harness.API, key eureka.Key, status int) {
	t.Helper()
	answered := false
	for end := time.Now().Add(d); time.Now().Before(end) || !answered; time.Sleep(50 * time.Millisecond) {
		if reply := api.Read(key); reply.Status != http.StatusServiceUnavailable {
			harness.Check(t, reply.Want(status))
			answered = true
		}
	}
}

func getJSON(url string, into any) error {
	reply := harness.Do(http.MethodGet, url, nil)
	if err := reply.Want(http.StatusOK); err != nil {
		return err
	}
	return json.Unmarshal(reply.Body, into)
}

// bridgeUntil waits for a status of the bridge.
func bridgeUntil(t *testing.T, n *harness.Node, want func(bridge.Status) bool) (status bridge.Status) {
	t.Helper()
	harness.Eventually(t, func() error {
		status = bridge.Status{}
		if err := getJSON(n.URL+"/v1/bridge", &status); err != nil || want(status) {
			return err
		}
		return fmt.Errorf("the bridge is %+v", status)
	})
	return status
}

// compared waits for a whole comparison that begins after now.
func compared(t *testing.T, n *harness.Node) {
	t.Helper()
	for range 2 {
		now := time.Now()
		bridgeUntil(t, n, func(s bridge.Status) bool { return s.Peers[0].Reconciled.After(now) })
	}
}

func leader(t *testing.T, c *harness.Cluster) *harness.Node {
	t.Helper()
	n, err := c.Leader()
	harness.Check(t, err)
	return n
}

func eurekad(t *testing.T, args ...string) harness.Outcome {
	t.Helper()
	binary, err := harness.Binary()
	harness.Check(t, err)
	return harness.Finish(exec.Command(binary, args...))
}

// keepRenewing sends heartbeats until the test ends.
func keepRenewing(t *testing.T, api harness.API, key eureka.Key) {
	go func() {
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(300 * time.Millisecond) {
			api.Renew(key)
		}
	}()
}

func everCompared(s bridge.Status) bool { return !s.Peers[0].Reconciled.IsZero() }
