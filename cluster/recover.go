package cluster

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/raft"
)

// checkOwner refuses a data directory that the settings do not fit. The only member of a cluster may change its name.
func (n *Node) checkOwner() error {
	owner := n.store.identity
	renamed, leftPeers := owner.Node != n.config.ID, n.config.lone() && !owner.Lone
	if has, err := n.store.hasState(); err != nil || !has || !renamed && !leftPeers {
		return err
	}
	_, none := raft.NewInmemTransport("")
	members, err := raft.GetConfiguration(n.raftConfig(), n.replica, n.store, n.store, n.store.snapshots, none)
	switch alone := len(members.Servers) == 1 && n.mayBeAlone(members.Servers[0]); {
	case err != nil:
		return err
	case alone && renamed:
		return n.standAlone(owner.Cluster)
	case alone:
		return nil
	case leftPeers:
		return fmt.Errorf("%s holds the data of %q, a member of a cluster: start it with --node-id and --peers, or if the others are gone for good run `eurekad recover`", n.config.DataDir, owner.Node)
	}
	return fmt.Errorf("%s holds the data of node %q, not %q: correct --node-id or --data-dir", n.config.DataDir, owner.Node, n.config.ID)
}

// mayBeAlone tells the only member from a newcomer whose log so far names only the founder.
func (n *Node) mayBeAlone(only raft.Server) bool {
	return string(only.ID) == n.store.identity.Node || n.store.identity.Lone
}

// standAlone makes this node the only voter. It takes every entry in its log as committed.
func (n *Node) standAlone(cluster string) error {
	_, none := raft.NewInmemTransport("")
	err := raft.RecoverCluster(n.raftConfig(), n.replica, n.store, n.store, n.store.snapshots, none, n.onlySelf())
	if err = cmp.Or(n.failure(), err); err != nil {
		return err
	}
	n.bookmark.write(n.replica.applied.get())
	return n.store.claim(cluster)
}

// Recover turns the data directory of a stopped node into that of a new cluster with this node as its only member,
// and returns the node's id. The new cluster turns away the old one's members until their disks are emptied.
// Afterwards machine holds what was saved.
func Recover(config Config, machine Machine) (id string, err error) {
	errNoData := fmt.Errorf("%s holds no data to recover: set --data-dir to a survivor's directory", config.DataDir)
	if _, err := os.Stat(filepath.Join(config.DataDir, "raft.db")); errors.Is(err, fs.ErrNotExist) { // Opening would create it.
		return "", errNoData
	}
	n, err := openData(config, machine)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	if has, err := n.store.hasState(); err != nil || !has {
		return "", cmp.Or(err, errNoData)
	}
	n.config.ID = n.store.identity.Node
	return n.config.ID, n.standAlone(rand.Text())
}
