package listing_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/fsm/fsmtest"
	"example.com/eurekad/httpapi/listing"
)

func headOf(list fsm.List) listing.Head {
	return listing.Head{Version: int64(list.Revision), Counts: list.Counts}
}

// plainly is the obvious slow way.
func plainly(key listing.Key, list fsm.List) []byte {
	whole := eureka.Applications{Version: int64(list.Revision), Hash: list.Counts.Hash()}
	for record := range list.Pages.All() {
		if n := len(whole.Apps); n == 0 || whole.Apps[n-1].Name != record.App {
			whole.Apps = append(whole.Apps, eureka.Application{Name: record.App})
		}
		app := &whole.Apps[len(whole.Apps)-1]
		app.Instances = append(app.Instances, record.Current())
	}
	return key.Format.AppendApplications(nil, &whole, key.Compact)
}

// text returns a reply's body, which must be exactly one gzip member if it is compressed.
func text(t *testing.T, key listing.Key, reply listing.Reply) []byte {
	t.Helper()
	body := bytes.NewBuffer(bytes.Join(reply.Parts, nil))
	if body.Len() != reply.Size {
		t.Fatalf("%d bytes, but a size of %d", body.Len(), reply.Size)
	}
	if !key.Gzip {
		return body.Bytes()
	}
	z, err := gzip.NewReader(body)
	if err != nil {
		t.Fatal(err)
	}
	z.Multistream(false)
	plain, err := io.ReadAll(z)
	if err != nil || body.Len() != 0 {
		t.Fatalf("%v, with %d bytes after the first member", err, body.Len())
	}
	return plain
}

func TestChunkedListsEqualAPlainEncodingAfterAnyChanges(t *testing.T) {
	for seed := range uint64(3) {
		churn, state, cache, now := fsmtest.NewChurn(seed), fsm.New(), new(listing.Cache), time.Now()
		for round := range 120 {
			before := state.Summary().Clock
			if _, _, err := state.Apply(fsmtest.Term, churn.Batch(churn.IntN(1+churn.IntN(250)), round%60 < 28)); err != nil {
				t.Fatal(err)
			}
			if state.Summary().Clock != before { // There were renewals, which alone may trail.
				now = now.Add(76 * time.Second)
			}
			for name, list := range map[string]fsm.List{"full": state.Full(), "delta": state.Delta().List, "vip": state.VIP("v2", false), "apps": state.Apps("BIG", "E")} {
				form := (round + len(name)) % 5
				key := listing.Key{List: name, Format: eureka.Format(form % 2), Gzip: form < 3, Compact: form == 2}
				if got := text(t, key, cache.Get(now, key, headOf(list), list.Pages)); !bytes.Equal(got, plainly(key, list)) {
					t.Fatalf("seed %d, round %d: %+v differs", seed, round, key)
				}
			}
		}
	}
}

func TestAChangeEncodesOnlyItsOwnPageAgain(t *testing.T) {
	state, cache, now := fsm.New(), new(listing.Cache), time.Now()
	key := listing.Key{List: "full", Format: eureka.JSON, Gzip: true}
	get := func(commands ...[]byte) [][]byte {
		if _, _, err := state.Apply(fsmtest.Term, commands); err != nil {
			t.Fatal(err)
		}
		parts := cache.Get(now, key, headOf(state.Full()), state.Full().Pages).Parts
		return parts[1 : len(parts)-1]
	}
	before := get(fsmtest.NewChurn(1).Batch(3000, true)...)
	record := state.Full().Pages[1][3]
	after := get(
		fsm.Encode(1, fsm.Actor{}, &fsm.SetOverride{Key: record.Key(), Status: eureka.Down}),
		fsm.Encode(2e12, fsm.Actor{}, &fsm.LeaseSnapshot{Term: fsmtest.Term, Now: time.Hour,
			Renewals: []fsm.Renewals{{Leases: []fsm.Renewal{{Serial: state.Full().Pages[0][0].Serial}}}}}))
	if len(before) < 4 || len(after) != len(before) {
		t.Fatalf("%d chunks, then %d", len(before), len(after))
	}
	for i := range before {
		if reused := &before[i][0] == &after[i][0]; reused == (i == 1) {
			t.Errorf("chunk %d: reused is %t", i, reused)
		}
	}
}
