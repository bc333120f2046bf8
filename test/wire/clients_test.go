package wire

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

// clientRequest is one request of a real client, as it was on the wire. Those of a client are in its own order.
type clientRequest struct {
	Client, Step string
	request
}

var statusOfStep = map[string]int{
	"lookup":        http.StatusNotFound, // Clients ask this before they register.
	"register":      http.StatusNoContent,
	"register-down": http.StatusNoContent,
	"heartbeat":     http.StatusOK,
	"fetch":         http.StatusOK,
	"delta":         http.StatusOK,
	"cancel":        http.StatusOK,
}

func TestClientRequests(t *testing.T) {
	t.Parallel()
	playClients(t, threeNodes(t))
}

// playClients sends each request to the next server, and looks for its effect on the one after that.
func playClients(t *testing.T, addresses []string) {
	registered := map[string]*node{} // each client's last registration, until it cancels
	for k, r := range load[clientRequest](t, "client-requests.json") {
		t.Run(r.Client+"/"+r.Step, func(t *testing.T) {
			got, err := r.send(addresses[k%len(addresses)])
			harness.Check(t, err)
			if got.status != statusOfStep[r.Step] {
				t.Fatalf("got %d %.200q, want %d", got.status, got.body, statusOfStep[r.Step])
			}
			switch r.Step {
			case "fetch", "delta":
				wantType := xmlType
				if strings.Contains(r.header("Accept"), "json") {
					wantType = jsonType
				}
				if got.mediaType != wantType {
					t.Fatalf("got type %q, want %q", got.mediaType, wantType)
				}
				list, err := parse(got.mediaType, got.body)
				harness.Check(t, err)
				wantListed(t, list, registered[r.Client])
				return
			case "register", "register-down":
				mediaType, _, _ := strings.Cut(r.header("Content-Type"), ";")
				sent, err := parse(mediaType, r.Body)
				harness.Check(t, err)
				registered[r.Client] = sent.all("instance")[0]
			case "cancel":
				delete(registered, r.Client)
			}
			if len(got.body) > 0 && got.status != http.StatusNotFound {
				t.Errorf("got a body: %.200q", got.body)
			}
			list, err := get("/eureka/apps").document(addresses[(k+1)%len(addresses)])
			harness.Check(t, err)
			wantListed(t, list, registered[r.Client])
			if listed := len(list.all("applications", "application", "instance")); listed != len(registered) {
				t.Errorf("%d instances are listed, want %d", listed, len(registered))
			}
		})
	}
}

// wantListed checks that a list shows a registration, if there is one, as the client sent it.
func wantListed(t *testing.T, list, sent *node) {
	t.Helper()
	if len(list.all("applications", "apps__hashcode")) != 1 {
		t.Fatal("the reply is not a list")
	}
	if sent == nil {
		return
	}
	instances := list.all("applications", "application", "instance")
	i := slices.IndexFunc(instances, func(in *node) bool { return identity(in) == identity(sent) })
	if i < 0 {
		t.Fatalf("%s is not listed", identity(sent))
	}
	essence := func(in *node) []string {
		return []string{
			strings.ToUpper(in.field("app")), in.field("hostName"), in.field("ipAddr"), in.field("status"),
			in.field("vipAddress"), cmp.Or(in.field("port", "$"), in.field("port")), in.field("port", "@enabled"),
			in.field("metadata", "team"), in.field("metadata", "build.id"),
		}
	}
	if got, want := essence(instances[i]), essence(sent); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
