package migrate

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

type message struct{ Method, Path, Body string }

// recorded is one case of the recording of a real Eureka with a peer.
type recorded struct {
	Case          string
	ClientRequest message `json:"client_request"`
	Batches       []message
	Request       message
	Response      message
	After         *struct{ Status, OverriddenStatus, LastDirtyTimestamp string } `json:"instance_after"`
}

func recording(t *testing.T) (sends, answers []recorded) {
	t.Helper()
	var file struct {
		Sends   []recorded `json:"stock_sends"`
		Answers []recorded `json:"stock_answers"`
	}
	data, err := os.ReadFile("../testdata/wire/peer-replication.json")
	harness.Check(t, err)
	harness.Check(t, json.Unmarshal(data, &file))
	return file.Sends, file.Answers
}

var recordedKey = eureka.NewKey("orders", "127.0.0.1:orders:8080")

func (m message) sendTo(api harness.API) harness.Reply {
	return harness.Do(m.Method, string(api)+strings.TrimPrefix(m.Path, "/eureka/"), []byte(m.Body))
}

// holds checks that a registry holds what Eureka did after the case.
func (r recorded) holds(api harness.API) error {
	reply := api.Read(recordedKey)
	if r.After == nil {
		return reply.Want(http.StatusNotFound)
	}
	in, err := reply.Instance()
	got := [...]string{in.Status.String(), in.Override.String(), strconv.FormatInt(in.LastDirty, 10)}
	if err == nil && got != [...]string{r.After.Status, r.After.OverriddenStatus, r.After.LastDirtyTimestamp} {
		err = fmt.Errorf("%s: the instance is %v, want %v", r.Case, got, *r.After)
	}
	return err
}

var serversTimes = regexp.MustCompile(`"(registration|lastRenewal|serviceUp|lastUpdated)Timestamp": ?("?)\d+|"actionType": ?"\w+"`)

// sameJSON compares two documents, but for the bookkeeping of a server.
func sameJSON(got, want string) error {
	var values [2]any
	for i, text := range []string{got, want} {
		text = serversTimes.ReplaceAllStringFunc(text, func(field string) string {
			if strings.HasPrefix(field, `"actionType"`) {
				return `"actionType":""`
			}
			return strings.TrimRight(field, "0123456789") + "0"
		})
		if err := json.Unmarshal([]byte(text), &values[i]); err != nil {
			return fmt.Errorf("%s: %w", text, err)
		}
	}
	if !reflect.DeepEqual(values[0], values[1]) {
		return fmt.Errorf("got  %s\nwant %s", got, want)
	}
	return nil
}

// answersLikeEureka plays the batches that Eureka was sent. It leaves out the override that Eureka takes from a
// heartbeat: the registration that follows the 404 carries it too.
func answersLikeEureka(t *testing.T, api harness.API, edit *strings.Replacer) {
	_, answers := recording(t)
	for _, r := range answers {
		if strings.HasSuffix(r.Case, "and an override") || r.Case == "Heartbeat after that" || r.Case == "Gzipped batch" {
			continue
		}
		var reply harness.Reply
		done(t, func() harness.Reply { reply = r.Request.sendTo(api); return reply })
		if err := sameJSON(string(reply.Body), edit.Replace(r.Response.Body)); err != nil {
			t.Errorf("%s:\n%v", r.Case, err)
		}
		harness.Check(t, r.holds(api))
	}
}

func TestTheMockAnswersLikeEureka(t *testing.T) {
	answersLikeEureka(t, startMock(t).api(), strings.NewReplacer())
}

func TestBatchesAreAnsweredAsEurekaDoes(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3, "--bridge", "http://"+harness.FreeAddress())
	answersLikeEureka(t, c.Others(leader(t, c))[0].API(), strings.NewReplacer(":500}", ":400}")) // Bad input is never a 5xx.
}

// The first cases of the recording are a client's calls, and its last is the cancel.
func clientCalls(t *testing.T) []recorded {
	sends, _ := recording(t)
	return append(sends[:6:6], sends[len(sends)-1])
}

func TestEurekasBatchesTakeEffectAndDoNotEcho(t *testing.T) {
	t.Parallel()
	m := startMock(t)
	c := harness.Start(t, 3, "--bridge", m.url, "--bridge-interval", "1h")
	for _, r := range clientCalls(t) {
		for _, api := range []harness.API{m.api(), c.Nodes[0].API(), c.Nodes[1].API(), c.Nodes[2].API()} {
			done(t, func() harness.Reply { return r.Batches[0].sendTo(api) })
			harness.Eventually(t, func() error { return r.holds(api) })
		}
	}
	last := harness.Instance("last", "1") // An echo would be ahead of it in the queue.
	register(t, c.Nodes[0].API(), last)
	shows(t, m.api(), last.Key(), eureka.Up)
	if got := m.received(recordedKey); len(got) != len(clientCalls(t)) {
		t.Errorf("Eureka got %v, which is more than the test sent it", got)
	}
	if got := strings.Count(leader(t, c).Log(), "id="+recordedKey.ID); got > 5 {
		t.Errorf("five changes, each sent to three nodes, were applied %d times", got)
	}
}

func TestOurBatchesAreThoseThatEurekaSends(t *testing.T) {
	t.Parallel()
	m := startMock(t)
	n := harness.Start(t, 1, "--bridge", m.url, "--bridge-interval", "1h").Nodes[0]
	bridgeUntil(t, n, everCompared)
	for i, r := range clientCalls(t) {
		done(t, func() harness.Reply { return r.ClientRequest.sendTo(n.API()) })
		harness.Eventually(t, func() (err error) {
			err = fmt.Errorf("%s was not sent", r.Case)
			m.do(func() {
				if len(m.bodies) == i+1 {
					err = sameJSON(m.bodies[i], r.Batches[0].Body)
				}
			})
			return err
		})
		harness.Check(t, r.holds(m.api()))
	}
}
