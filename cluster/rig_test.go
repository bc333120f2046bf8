package cluster

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"example.com/eurekad/pack"
	"example.com/eurekad/test/harness"
)

// counter is a Machine that counts its commands.
type counter struct{ atomic.Uint64 }

func (c *counter) Apply(_ uint64, commands [][]byte) ([]byte, error) {
	c.Add(uint64(len(commands)))
	return make([]byte, len(commands)), nil
}

func (c *counter) Snapshot() func(*pack.FrameWriter) error {
	count := c.Load()
	return func(w *pack.FrameWriter) error { return w.Write(func(c *pack.Codec) { pack.Int(c, &count) }) }
}

func (c *counter) Restore(r *pack.FrameReader) error {
	var count uint64
	err := r.Read(func(c *pack.Codec) { pack.Int(c, &count) })
	c.Store(count)
	return err
}

func (*counter) Promote(uint64) func(context.Context) {
	return func(ctx context.Context) { <-ctx.Done() }
}
func (*counter) Answer(uint64, string, [][]byte) ([]byte, error) { return nil, errors.ErrUnsupported }
func (*counter) Serve(context.Context, []byte) ([]byte, error)   { return nil, errors.ErrUnsupported }

// configs lays out the nodes a, b and so on, on real ports and disks.
func configs(t *testing.T, size int) (all []Config) {
	t.Parallel()
	key, err := ParseKey(NewKeyText())
	harness.Check(t, err)
	peers := make([]Peer, size)
	for i := range peers {
		peers[i] = Peer{string(rune('a' + i)), harness.FreeAddress()}
		all = append(all, Config{
			ID: peers[i].ID, DataDir: t.TempDir(), Peers: peers, Keys: []Key{key},
			ElectionTimeout: time.Second, Log: slog.New(slog.DiscardHandler),
		})
	}
	return all
}

type running struct {
	*Node
	count *counter
	stop  func()
}

func start(t *testing.T, config Config) running {
	count := new(counter)
	n, err := Open(config, count)
	harness.Check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- n.Run(ctx) }()
	stop := sync.OnceFunc(func() {
		cancel()
		harness.Check(t, <-done)
	})
	t.Cleanup(stop)
	return running{n, count, stop}
}

// startAll returns the nodes with the leader first.
func startAll(t *testing.T, configs []Config) (nodes []running) {
	for _, config := range configs {
		nodes = append(nodes, start(t, config))
	}
	harness.Eventually(t, func() error {
		for i, n := range nodes {
			if err := n.Sync(); err != nil {
				return err
			}
			if n.view.Load().isReady() {
				nodes[0], nodes[i] = nodes[i], nodes[0]
			}
		}
		return holds(nodes[0].view.Load().isReady() && len(nodes[0].voters()) == len(nodes), "there is no leader of all")
	})
	return nodes
}

func holds(ok bool, otherwise string) error {
	if ok {
		return nil
	}
	return errors.New(otherwise)
}

const testCluster = "test"

// startPuppet gives a node its real transport and no Raft, so that a test can speak and answer for it.
func startPuppet(t *testing.T, config Config) running {
	n, err := Open(config, new(counter))
	harness.Check(t, err)
	n.transport = newTransport(n)
	n.network.join(testCluster)
	ctx, cancel := context.WithCancel(context.Background())
	var accepting sync.WaitGroup
	accepting.Go(func() { n.acceptPeers(ctx) })
	stop := sync.OnceFunc(func() {
		cancel()
		n.transport.Close()
		accepting.Wait()
		n.caller.close()
		harness.Check(t, n.Close())
	})
	t.Cleanup(stop)
	return running{Node: n, stop: stop}
}

// agree has a puppet grant whatever it is asked, and hands each request to see.
func (n running) agree(see func(request any)) running {
	go func() {
		for {
			select {
			case rpc := <-n.transport.Consumer():
				see(rpc.Command)
				rpc.Respond(map[string]any{"Success": true, "Granted": true}, nil)
			case <-n.stream.ctx.Done():
				return
			}
		}
	}()
	return n
}

// found writes the first entry of a cluster with these voters, as joining would.
func found(t *testing.T, config Config, voters ...string) Config {
	n := startPuppet(t, config)
	defer n.stop()
	members := n.firstVoters()
	members.Servers = slices.DeleteFunc(members.Servers, func(s raft.Server) bool { return !slices.Contains(voters, string(s.ID)) })
	harness.Check(t, n.store.claim(testCluster))
	harness.Check(t, raft.BootstrapCluster(n.raftConfig(), n.store, n.store, n.store.snapshots, n.transport, members))
	return config
}

var fromA = raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte("a"), Addr: []byte("a")}
