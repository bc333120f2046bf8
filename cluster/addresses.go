package cluster

import (
	"slices"
	"sync"
)

// addressBook knows where each peer may be: by --peers, by Raft's configuration, and by its own word.
// So a node can come back at a new address, and all can move at once.
type addressBook struct {
	mu    sync.Mutex
	peers map[string]*addresses
}

type addresses struct {
	claimed    string
	candidates []string // most likely first
}

// maxCandidates keeps addresses from piling up over a node's moves.
const maxCandidates = 3

func newAddressBook(peers []Peer) *addressBook {
	b := &addressBook{peers: map[string]*addresses{}}
	for _, peer := range peers {
		b.suggest(peer)
	}
	return b
}

func (b *addressBook) edit(id string, edit func(*addresses)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.peers[id] == nil {
		b.peers[id] = new(addresses)
	}
	edit(b.peers[id])
}

func (a *addresses) without(address string) []string {
	return slices.DeleteFunc(slices.Clone(a.candidates), func(other string) bool { return other == address })
}

// suggest adds an address to try after the others.
func (b *addressBook) suggest(peer Peer) {
	b.edit(peer.ID, func(a *addresses) {
		if peer.Address != loneAddress && !slices.Contains(a.candidates, peer.Address) {
			a.candidates = append(a.candidates[:min(len(a.candidates), maxCandidates-1)], peer.Address)
		}
	})
}

// claim notes where a peer itself says that it is.
func (b *addressBook) claim(id, address string) {
	b.edit(id, func(a *addresses) {
		if a.claimed != address {
			rest := a.without(address)
			a.claimed, a.candidates = address, append([]string{address}, rest[:min(len(rest), maxCandidates-1)]...)
		}
	})
}

// failed moves an address to the back, so that one which swallows dials cannot hide the next.
func (b *addressBook) failed(id, address string) {
	b.edit(id, func(a *addresses) { a.candidates = append(a.without(address), address) })
}

func (b *addressBook) candidates(id string) (list []string) {
	b.edit(id, func(a *addresses) { list = slices.Clone(a.candidates) })
	return list
}
