package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"

	"example.com/eurekad/cluster"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/test/harness"
)

// admin makes a call that needs the cluster key.
func admin(n *harness.Node, method, target string) harness.Reply {
	text, err := os.ReadFile(n.KeyFile)
	if err != nil {
		return harness.Reply{Err: err}
	}
	key, err := cluster.ParseKey(string(text))
	if err != nil {
		return harness.Reply{Err: err}
	}
	return harness.Do(method, n.URL+target, nil, access.ProofHeader+": "+access.Prove(key, time.Now(), method, target, nil))
}

// compareDigests waits until the nodes are at one index, and compares their whole state there.
func compareDigests(nodes []*harness.Node) error {
	digests := make([]struct {
		Index  uint64
		Digest string
	}, len(nodes))
	err := harness.Poll(harness.Patience, func() error {
		for i, n := range nodes {
			reply := admin(n, http.MethodGet, "/v1/admin/digest")
			if err := reply.Want(http.StatusOK); err != nil {
				return err
			}
			if err := json.Unmarshal(reply.Body, &digests[i]); err != nil {
				return err
			}
			if digests[i].Index != digests[0].Index {
				return fmt.Errorf("the nodes are not at one index: %v", digests[:i+1])
			}
		}
		return nil
	})
	for _, digest := range digests {
		if err == nil && digest != digests[0] {
			err = fmt.Errorf("the nodes differ at one index: %v", digests)
		}
	}
	return err
}

// allVote returns nil if every node knows that every node has a vote.
func allVote(nodes []*harness.Node) error {
	for _, n := range nodes {
		view, err := n.View()
		if err != nil {
			return err
		}
		voters := 0
		for _, member := range view.Members {
			if member.Voter {
				voters++
			}
		}
		if voters != len(nodes) {
			return fmt.Errorf("%s knows of %d voters", n.ID, voters)
		}
	}
	return nil
}
