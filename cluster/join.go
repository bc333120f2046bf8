package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"
)

// join returns when the node may start Raft.
//
// A node with an empty disk may have voted and acknowledged before, and forgotten it. So it founds the cluster only
// if every peer says that there has never been a leader. Otherwise it stays out of Raft until the others, without
// its help, have committed that it has no vote. The leader gives the vote back when it has caught up.
func (n *Node) join(ctx context.Context) error {
	if has, err := n.store.hasState(); err != nil {
		return err
	} else if has {
		if err := n.checkNewPeers(ctx); err != nil {
			return err
		}
		return n.store.claim(n.store.identity.Cluster)
	}
	if err := n.bookmark.file.Truncate(0); err != nil {
		return err
	}
	for delay, said := retryDelay, ""; ; delay = min(delay+time.Millisecond, 10*retryDelay) {
		waiting, err := n.tryJoin(ctx)
		if waiting == "" {
			return err
		}
		if waiting != said && time.Since(n.started) > time.Second {
			n.config.Log.Warn("waiting to join the cluster", "because", waiting)
			said = waiting
		}
		if !sleep(ctx, delay) {
			return nil
		}
	}
}

// tryJoin returns what the node is waiting for, or "".
func (n *Node) tryJoin(ctx context.Context) (waiting string, err error) {
	cluster := ""
	for _, peer := range n.askStatus(ctx, n.otherPeers()) {
		switch {
		case peer.err != nil:
			waiting = cmp.Or(waiting, fmt.Sprintf("a first start needs every peer, and %s does not answer: %v", peer.id, peer.err))
		case peer.Leader.ID != "" && peer.Leader.ID != n.config.ID && peer.Cluster != "":
			return n.askAdmission(ctx, peer.peerStatus)
		case peer.Term > 1:
			waiting = "this node's disk is empty, so the other members must first elect a leader without it"
		case !slices.Equal(peer.Peers, n.config.Peers):
			waiting = fmt.Sprintf("--peers must be the same on every node, and %s has %v", peer.id, peer.Peers)
		case peer.Cluster != "":
			cluster = peer.Cluster
		}
	}
	switch {
	case waiting != "":
		return waiting, nil
	case cluster != "":
	case n.config.lone() || n.config.Peers[0].ID == n.config.ID:
		cluster = rand.Text()
	default:
		return n.config.Peers[0].ID + " has not founded it yet", nil
	}
	if err := n.store.claim(cluster); err != nil {
		return "", err
	}
	return "", raft.BootstrapCluster(n.raftConfig(), n.store, n.store, n.store.snapshots, n.transport, n.firstVoters())
}

func (n *Node) firstVoters() (c raft.Configuration) {
	if n.config.lone() {
		return n.onlySelf()
	}
	for _, peer := range n.config.Peers {
		c.Servers = append(c.Servers, raft.Server{ID: raft.ServerID(peer.ID), Address: raft.ServerAddress(peer.Address)})
	}
	return c
}

func (n *Node) onlySelf() raft.Configuration {
	self := raft.Server{ID: raft.ServerID(n.config.ID), Address: raft.ServerAddress(n.config.address(n.config.ID))}
	return raft.Configuration{Servers: []raft.Server{self}}
}

func (n *Node) otherPeers() (ids []string) {
	for _, peer := range n.config.Peers {
		if peer.ID != n.config.ID {
			ids = append(ids, peer.ID)
		}
	}
	return ids
}

func (n *Node) askAdmission(ctx context.Context, peer peerStatus) (waiting string, err error) {
	n.network.book.suggest(peer.Leader)
	ctx, cancel := context.WithTimeout(ctx, 2*Patience)
	defer cancel()
	change := MemberChange{Action: admit, Peer: Peer{n.config.ID, n.config.address(n.config.ID)}}
	if _, err := n.call(ctx, peer.Leader.ID, jsonMessage(callMembers, change)); err != nil {
		return err.Error(), nil
	}
	n.config.Log.Info("joined the cluster, without a vote until this node has caught up")
	return "", n.store.claim(peer.Cluster)
}

// checkNewPeers keeps two lone nodes that are given the same --peers from each leading a cluster of its own.
func (n *Node) checkNewPeers(ctx context.Context) error {
	if !n.store.identity.Lone || n.config.lone() {
		return nil
	}
	n.network.join(n.store.identity.Cluster)
	for _, peer := range n.askStatus(ctx, n.otherPeers()) {
		if errors.Is(peer.err, errOtherCluster) {
			return fmt.Errorf("this node has data from running alone, and %s has other data: only one node can bring its data into a cluster, so empty the data directory of the others", peer.id)
		}
	}
	return nil
}
