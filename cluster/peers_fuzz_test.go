package cluster

import (
	"slices"
	"strings"
	"testing"
)

func FuzzParsePeers(f *testing.F) {
	for _, text := range []string{"n1=host:1,n2=[::1]:2", " b = h:2 ,, a=h:1,", "a=h:1,a=h:2", "a=h:1,b=h:1", "a=h:1/replica", "a=http://h:1", "=:", "a=h:65536"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		peers, err := ParsePeers(strings.Split(text, ","))
		if err != nil {
			return
		}
		var written []string
		for i, peer := range peers {
			if CheckID(peer.ID) != nil || peer.Address == loneAddress || strings.HasSuffix(peer.Address, replicaMark) || i > 0 && peers[i-1].ID >= peer.ID {
				t.Fatalf("it accepts %v", peers)
			}
			written = append(written, peer.ID+"="+peer.Address)
		}
		slices.Reverse(written)
		if again, err := ParsePeers(written); err != nil || !slices.Equal(again, peers) {
			t.Fatalf("%v reads back as %v, %v", peers, again, err)
		}
	})
}
