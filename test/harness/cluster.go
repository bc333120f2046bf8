package harness

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Patience is how long the harness waits for what should take a second or two. It is no measure of speed.
const Patience = 30 * time.Second

// Cluster is a set of eurekad processes. One node is a lone node.
type Cluster struct {
	Dir     string
	KeyFile string
	Binary  string
	Nodes   []*Node
}

// Node is one eurekad. Its fields may be changed while it is not running.
type Node struct {
	*Process // nil before the first Start

	ID          string
	URL         string // http://127.0.0.1:port
	ClusterAddr string // where it listens for peers
	Peers       string // the value of --peers; "" for a lone node
	DataDir     string
	KeyFile     string
	Flags       []string
	Env         []string

	cluster *Cluster
}

// NewCluster lays out size nodes, n1 and up, under dir, each with these flags. It starts none.
func NewCluster(dir string, size int, flags ...string) (*Cluster, error) {
	binary, err := Binary()
	if err != nil {
		return nil, err
	}
	c := &Cluster{Dir: dir, KeyFile: filepath.Join(dir, "cluster.key"), Binary: binary}
	for range size {
		c.AddNode(flags...)
	}
	if size > 1 {
		for _, n := range c.Nodes {
			n.Peers = c.Peers()
		}
	}
	return c, os.WriteFile(c.KeyFile, []byte(rand.Text()+rand.Text()+"\n"), 0o600)
}

// AddNode lays out one more node, with no peers. It does not start it.
func (c *Cluster) AddNode(flags ...string) *Node {
	id := fmt.Sprintf("n%d", len(c.Nodes)+1)
	n := &Node{
		ID: id, URL: "http://" + FreeAddress(), ClusterAddr: FreeAddress(), DataDir: filepath.Join(c.Dir, id),
		KeyFile: c.KeyFile, Flags: slices.Clone(flags), cluster: c,
	}
	c.Nodes = append(c.Nodes, n)
	return n
}

// Peers returns a value for --peers that names every node.
func (c *Cluster) Peers() string {
	var peers []string
	for _, n := range c.Nodes {
		peers = append(peers, n.ID+"="+n.ClusterAddr)
	}
	return strings.Join(peers, ",")
}

// Start starts every node that is not running, and waits until all are ready.
func (c *Cluster) Start() error {
	for _, n := range c.Nodes {
		if !n.Running() {
			if err := n.Start(); err != nil {
				return err
			}
		}
	}
	for _, n := range c.Nodes {
		if err := n.WaitReady(); err != nil {
			return err
		}
	}
	return nil
}

// Close kills every node.
func (c *Cluster) Close() {
	for _, n := range c.Nodes {
		n.Kill()
	}
}

// EurekaURLs returns each node's service URL, as a Eureka client is given it.
func (c *Cluster) EurekaURLs() (urls []string) {
	for _, n := range c.Nodes {
		urls = append(urls, n.EurekaURL())
	}
	return urls
}

// Leader waits for a node that calls itself the leader and is ready.
func (c *Cluster) Leader() (leader *Node, err error) {
	err = Poll(Patience, func() error {
		for _, n := range c.Nodes {
			if view, err := n.View(); err == nil && view.Leader == n.ID && n.Ready() == nil {
				leader = n
				return nil
			}
		}
		return errors.New("no node leads")
	})
	return leader, err
}

// Others returns the nodes that are not among these.
func (c *Cluster) Others(these ...*Node) []*Node {
	return slices.DeleteFunc(slices.Clone(c.Nodes), func(n *Node) bool { return slices.Contains(these, n) })
}

// Start starts the process, and does not wait for it to be ready.
func (n *Node) Start() (err error) {
	_, address, _ := strings.Cut(n.URL, "://")
	args := []string{"serve", "--http", address, "--data-dir", n.DataDir, "--node-id", n.ID}
	if n.Peers != "" {
		args = append(args, "--peers", n.Peers, "--cluster-addr", n.ClusterAddr, "--cluster-key-file", n.KeyFile)
	}
	cmd := exec.Command(n.cluster.Binary, append(args, n.Flags...)...)
	cmd.Env = append(os.Environ(), n.Env...)
	n.Process, err = Launch(cmd, n.logPath())
	return err
}

// EurekaURL returns the node's service URL, as a Eureka client is given it.
func (n *Node) EurekaURL() string { return n.URL + "/eureka/" }

// Wipe kills the node and deletes its data.
func (n *Node) Wipe() error {
	n.Kill()
	return os.RemoveAll(n.DataDir)
}

func (n *Node) logPath() string { return filepath.Join(n.cluster.Dir, n.ID+".log") }

// Log returns all that the node has printed, over every start.
func (n *Node) Log() string { return readLog(n.logPath()) }

// Ready returns nil if /readyz answers 200.
func (n *Node) Ready() error { return Do(http.MethodGet, n.URL+"/readyz", nil).Want(http.StatusOK) }

// WaitReady waits for Ready.
func (n *Node) WaitReady() error {
	if err := Poll(Patience, n.Ready); err != nil {
		return fmt.Errorf("%s is not ready %w\n%s", n.ID, err, Tail(n.Log(), 10))
	}
	return nil
}

// View is the reply of /v1/cluster.
type View struct {
	Node, Leader string
	Term, Index  uint64
	Members      []struct {
		ID, Address      string
		Voter, Reachable bool
	}
}

// View reads /v1/cluster.
func (n *Node) View() (view View, err error) {
	reply := Do(http.MethodGet, n.URL+"/v1/cluster", nil)
	if err := reply.Want(http.StatusOK); err != nil {
		return view, err
	}
	return view, json.Unmarshal(reply.Body, &view)
}

// Tail returns the last lines of text.
func Tail(text string, lines int) string {
	all := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n")
}
