package cluster

import (
	"fmt"
	"log/slog"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Config is a node's settings.
type Config struct {
	ID      string
	DataDir string
	Peers   []Peer // the first voters, this node among them; none for a lone node
	Listen  string // where to listen for peers, if not at this node's address in Peers
	Keys    []Key  // a peer must hold one of them

	ElectionTimeout time.Duration
	Log             *slog.Logger

	// These are told how long each commit and each write to the log took. They may be nil.
	OnCommit, OnDiskWrite func(time.Duration)
}

// Peer is a node's name, and where the others reach it.
type Peer struct {
	ID      string `json:"id"`
	Address string `json:"address"`
}

var idPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,62}$`)

// CheckID returns an error unless id can name a node.
func CheckID(id string) error {
	if !idPattern.MatchString(id) {
		return fmt.Errorf("%.70q cannot name a node: use up to 63 letters, digits, dots, dashes and underscores", id)
	}
	return nil
}

// ParsePeer reads ID=HOST:PORT.
func ParsePeer(text string) (Peer, error) {
	id, address, found := strings.Cut(text, "=")
	if !found {
		return Peer{}, fmt.Errorf("peer %q is not ID=HOST:PORT", text)
	}
	peer := Peer{strings.TrimSpace(id), strings.TrimSpace(address)}
	return peer, peer.check()
}

func (p Peer) check() error {
	host, port, err := net.SplitHostPort(p.Address)
	if number, _ := strconv.Atoi(port); err != nil || host == "" || strings.Contains(host, "/") || number < 1 || number > 65535 {
		return fmt.Errorf("the address %q of peer %q is not HOST:PORT", p.Address, p.ID)
	}
	return CheckID(p.ID)
}

// ParsePeers reads a list of ID=HOST:PORT, and sorts it by id. It passes over empty items.
func ParsePeers(texts []string) (peers []Peer, err error) {
	for _, text := range texts {
		if strings.TrimSpace(text) == "" {
			continue
		}
		peer, err := ParsePeer(text)
		if err != nil {
			return nil, err
		}
		for _, other := range peers {
			if other.ID == peer.ID || other.Address == peer.Address {
				return nil, fmt.Errorf("peers %s=%s and %s=%s must differ in both id and address", other.ID, other.Address, peer.ID, peer.Address)
			}
		}
		peers = append(peers, peer)
	}
	slices.SortFunc(peers, func(a, b Peer) int { return strings.Compare(a.ID, b.ID) })
	return peers, nil
}

// loneAddress stands in Raft's configuration for a node that listens nowhere.
const loneAddress = "none"

func (c *Config) lone() bool { return len(c.Peers) == 0 }

// address returns where --peers says that a node is, or "".
func (c *Config) address(id string) string {
	if c.lone() && id == c.ID {
		return loneAddress
	}
	if i := slices.IndexFunc(c.Peers, func(p Peer) bool { return p.ID == id }); i >= 0 {
		return c.Peers[i].Address
	}
	return ""
}

func (c *Config) check() error {
	if c.address(c.ID) == "" {
		var ids []string
		for _, peer := range c.Peers {
			ids = append(ids, peer.ID)
		}
		return fmt.Errorf("the node id %q is not in --peers: set --node-id to one of %s", c.ID, strings.Join(ids, ", "))
	}
	if c.ElectionTimeout < 100*time.Millisecond {
		return fmt.Errorf("an --election-timeout of %v is too short: use 100ms or more", c.ElectionTimeout)
	}
	return CheckID(c.ID)
}
