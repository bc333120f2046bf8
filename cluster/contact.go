package cluster

import (
	"context"
	"time"
)

// Raft tells a leader only whom it can call. Requests come the other way, so followers check in as well.

// checkIn calls the leader a few times in each election time-out, for as long as this node hears from it.
func (n *Node) checkIn(v *view) {
	for r := n.raft.Load(); sleep(v.ctx, n.config.ElectionTimeout/4); {
		if !n.suspects(r) {
			ctx, cancel := context.WithTimeout(v.ctx, n.config.ElectionTimeout)
			_, _ = n.call(ctx, v.leader, message{kind: uint8(callCheckIn)}) // It is the leader that draws conclusions.
			cancel()
		}
	}
}

// mute reports whether a member has stopped checking in with this leader, and so cannot pass requests on.
func (n *Node) mute(v *view, id string) bool {
	return id != n.config.ID && min(time.Since(v.began), time.Since(n.peers.get(id).checkedInAt)) > n.config.ElectionTimeout
}

// justHeard reports whether a member has answered within the last moments.
func (n *Node) justHeard(id string) bool {
	return id == n.config.ID || n.peers.silence(id) < n.config.ElectionTimeout/2
}

func (n *Node) majority(holds func(id string) bool) bool {
	voters, count := n.voters(), 0
	for _, id := range voters {
		if holds(id) {
			count++
		}
	}
	return count > len(voters)/2
}

// resignIfDeaf hands over leadership when a majority answers this leader but cannot call it, as behind a firewall
// that lets nothing in. Raft would see nothing wrong.
func (n *Node) resignIfDeaf(v *view) {
	for !n.config.lone() && sleep(v.ctx, n.config.ElectionTimeout/8) {
		if n.majority(func(id string) bool { return n.justHeard(id) && n.mute(v, id) }) {
			n.config.Log.Warn("handing over leadership, because the other members cannot call this node")
			n.Resign()
		}
	}
}

// Contact is a leader's touch with its members.
type Contact struct {
	Majority    bool     // a majority of voters has answered within the last moments
	Unreachable []string // members that, for an election time-out, have not answered or not called
}

// Contact is for a leader to call.
func (n *Node) Contact() Contact {
	v, c := n.view.Load(), Contact{Majority: n.majority(n.justHeard)}
	for _, server := range n.servers() {
		if id := string(server.ID); !n.reachable(id) || n.mute(v, id) {
			c.Unreachable = append(c.Unreachable, id)
		}
	}
	return c
}
