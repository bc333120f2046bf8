package operate

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/eurekad/cluster"
	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func TestMain(m *testing.M) { harness.RunAtOnce(m, 8) }

// site is a cluster, and an operator's shell as the runbook sets it up.
type site struct {
	*harness.Cluster
	t     *testing.T
	peers string // $PEERS
	want  registry
}

func lay(t *testing.T, size int, flags ...string) *site {
	t.Helper()
	c := harness.Lay(t, size, flags...)
	s := &site{c, t, c.Peers(), registry{}}
	t.Cleanup(s.excuseRaftsRace) // It runs before the harness reads the logs.
	return s
}

// When a member's address changes, raft v1.7.3 writes its id again, unchanged, while updateLastAppended reads the id
// without the lock. Either value is right.
func (s *site) excuseRaftsRace() {
	s.Close()
	for _, n := range s.Nodes {
		reports := slices.DeleteFunc(strings.Split(n.Log(), "==================\n"), func(report string) bool {
			return strings.Contains(report, ":\n  github.com/hashicorp/raft.updateLastAppended()") &&
				strings.Contains(report, ":\n  github.com/hashicorp/raft.(*Raft).startStopReplication()")
		})
		s.check(os.WriteFile(filepath.Join(s.Dir, n.ID+".log"), []byte(strings.Join(reports, "")), 0o600))
	}
}

// start returns a running cluster that holds a few instances.
func start(t *testing.T, size int) *site {
	t.Helper()
	s := lay(t, size)
	s.check(s.Start())
	s.fill(s.Nodes[0], "first")
	return s
}

func (s *site) check(err error) {
	s.t.Helper()
	harness.Check(s.t, err)
}

func (s *site) eventually(check func() error) {
	s.t.Helper()
	harness.Eventually(s.t, check)
}

var exampleHost = regexp.MustCompile(`(http://)?host\d:\d+`)

// shell prepares a command line for a node's machine. The runbook's host1, host2 and so on become the nodes' addresses.
func (s *site) shell(on *harness.Node, line string) *exec.Cmd {
	line = exampleHost.ReplaceAllStringFunc(line, func(example string) string {
		scheme, rest, _ := strings.Cut(example, "host")
		n := s.Nodes[rest[0]-'1']
		if scheme == "" {
			return n.ClusterAddr
		}
		return n.URL
	})
	servers := []string{on.URL}
	for _, n := range s.Others(on) {
		servers = append(servers, n.URL)
	}
	cmd := exec.Command("sh", "-c", "exec "+line)
	cmd.Dir, cmd.Env = s.Dir, append(os.Environ(), "PATH="+filepath.Dir(s.Binary), "ID="+on.ID, "PEERS="+s.peers, "DATA="+on.DataDir,
		"EUREKAD_SERVER="+strings.Join(servers, ","), "EUREKAD_HTTP="+strings.TrimPrefix(on.URL, "http://"), "EUREKAD_DATA_DIR="+on.DataDir)
	if on.Peers != "" {
		cmd.Env = append(cmd.Env, "EUREKAD_CLUSTER_KEY_FILE="+on.KeyFile)
	}
	return cmd
}

// try runs a command line once.
func (s *site) try(on *harness.Node, line string) harness.Outcome {
	return harness.Finish(s.shell(on, line))
}

// run expects an exit code and some texts. It tries again after "no quorum", which a busy machine can bring about.
func (s *site) run(on *harness.Node, line string, code int, texts ...string) (outcome harness.Outcome) {
	s.t.Helper()
	s.eventually(func() error {
		if outcome = s.try(on, line); outcome.Code == 3 {
			return outcome.Want(code)
		}
		return nil
	})
	s.check(outcome.Want(code, texts...))
	return outcome
}

// serve starts a node by a command line, and does not wait for it.
func (s *site) serve(n *harness.Node, line string) {
	s.t.Helper()
	var err error
	n.Peers = s.peers
	n.Process, err = harness.Launch(s.shell(n, line), filepath.Join(s.Dir, n.ID+".log"))
	s.check(err)
}

const serveAsBefore = "eurekad serve --node-id $ID --peers $PEERS --data-dir $DATA"

func (s *site) leader() *harness.Node {
	s.t.Helper()
	n, err := s.Leader()
	s.check(err)
	return n
}

// awaitMembers waits until a node lists just these members, reachable and at their addresses.
func (s *site) awaitMembers(on *harness.Node, voters []*harness.Node, replicas ...*harness.Node) {
	s.t.Helper()
	want := map[string]cluster.Member{}
	for i, n := range slices.Concat(voters, replicas) {
		want[n.ID] = cluster.Member{Peer: cluster.Peer{ID: n.ID, Address: n.ClusterAddr}, Voter: i < len(voters), Replica: i >= len(voters), Reachable: true}
	}
	s.eventually(func() error {
		var status cluster.Status
		if err := json.Unmarshal(harness.Do(http.MethodGet, on.URL+"/v1/cluster", nil).Body, &status); err != nil {
			return err
		}
		got := map[string]cluster.Member{}
		for _, m := range status.Members {
			m.Index, m.Lag = 0, 0
			got[m.ID] = m
		}
		if !maps.Equal(got, want) {
			return fmt.Errorf("%s lists %+v, want %+v", on.ID, got, want)
		}
		return nil
	})
}

// registry is what clients and operators have put in, without the times that a server stamps.
type registry map[eureka.Key]eureka.Instance

func (r registry) put(in eureka.Instance) {
	in.Lease = eureka.Lease{RenewalInterval: in.Lease.RenewalInterval, Duration: in.Lease.Duration}
	in.LastUpdated, in.Action = 0, 0
	r[in.Key()] = in
}

func readRegistry(n *harness.Node, headers ...string) (registry, error) {
	all, err := n.API().Registry(headers...)
	r := registry{}
	for _, in := range all {
		r.put(in)
	}
	return r, err
}

func (s *site) write(status int, request func() harness.Reply) {
	s.t.Helper()
	s.eventually(func() error { return request().Want(status) })
}

// fill registers three instances with long leases, one of them with metadata and one with an override.
func (s *site) fill(n *harness.Node, app string) {
	s.t.Helper()
	var keys []eureka.Key
	for i := range 3 {
		in := harness.Instance(app, fmt.Sprint("i", i))
		in.Lease = eureka.Lease{RenewalInterval: 30, Duration: eureka.MaxLeaseSeconds}
		s.write(http.StatusNoContent, func() harness.Reply { return n.API().Register(in) })
		keys = append(keys, in.Key())
	}
	s.write(http.StatusOK, func() harness.Reply { return n.API().SetMetadata(keys[0], "zone", "zürich <1>") })
	s.write(http.StatusOK, func() harness.Reply { return n.API().Override(keys[1], eureka.OutOfService) })
	for _, key := range keys {
		s.eventually(func() error {
			in, err := n.API().Read(key).Instance()
			if err == nil {
				s.want.put(in)
			}
			return err
		})
	}
}

// holdAll expects each node's first answer to be all that was written.
func (s *site) holdAll(nodes ...*harness.Node) {
	s.t.Helper()
	for _, n := range nodes {
		var got registry
		s.eventually(func() (err error) {
			got, err = readRegistry(n)
			return err
		})
		if !maps.Equal(got, s.want) {
			s.t.Fatalf("%s holds\n%+v, want\n%+v", n.ID, got, s.want)
		}
	}
}
