package fsm_test

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/fsm/fsmtest"
	"example.com/eurekad/pack"
)

var key = eureka.Key{App: "A", ID: "a-1"}

func registration(dirty int64) *fsm.Register {
	return &fsm.Register{Instance: eureka.Instance{App: key.App, ID: key.ID, Status: eureka.Up, LastDirty: dirty}}
}

func apply(t *testing.T, s *fsm.State, now int64, command fsm.Command, want fsm.Result) {
	t.Helper()
	results, _, err := s.Apply(fsmtest.Term, [][]byte{fsm.Encode(now, fsm.Actor{User: "ops"}, command)})
	if err != nil || results[0] != want {
		t.Fatalf("%T: got %v, %v, want %d", command, results, err, want)
	}
}

func snapshot(t testing.TB, s *fsm.State) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := s.Snapshot()(pack.NewFrameWriter(&b)); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestAnExpiryIsVoidInAnotherTermOrForAnotherRegistration(t *testing.T) {
	s := fsm.New()
	apply(t, s, 1, registration(5), fsm.Done)
	first := s.Get(key).Serial
	apply(t, s, 2, &fsm.Expire{Term: fsmtest.Term - 1, Serial: first}, fsm.NotFound)
	apply(t, s, 3, registration(4), fsm.Done) // It changes no field, but it was acknowledged.
	apply(t, s, 4, &fsm.Expire{Term: fsmtest.Term, Serial: first}, fsm.NotFound)

	second := s.Get(key).Serial
	apply(t, s, 5, &fsm.SetOverride{Key: key, Status: eureka.Down}, fsm.Done) // An operator's change is no sign of life.
	apply(t, s, 6, &fsm.Expire{Term: fsmtest.Term, Serial: second, Silence: 90 * time.Second}, fsm.Done)
	want := fsm.Event{Revision: 4, Time: 6, Kind: fsm.Expired, App: "A", ID: "a-1", Status: eureka.Down, Detail: "after 1m30s of silence", By: fsm.Actor{User: "ops"}}
	if got := slices.Collect(s.History()); s.Get(key) != nil || len(got) != 4 || got[0] != want {
		t.Errorf("history is %+v", got)
	}
}

func TestARegistrationWithoutATimestampWinsWhateverTheNodesClocksSay(t *testing.T) {
	s, later := fsm.New(), registration(0)
	later.Instance.Status = eureka.Down
	apply(t, s, 2000, registration(0), fsm.Done)
	apply(t, s, 1000, later, fsm.Done)
	if got := s.Get(key).Status; got != eureka.Down {
		t.Errorf("got %v", got)
	}
}

func TestMetadataCannotGrowPastItsLimitByMerging(t *testing.T) {
	s, half := fsm.New(), strings.Repeat("x", eureka.MaxMetadataBytes/2)
	apply(t, s, 1, registration(1), fsm.Done)
	apply(t, s, 2, &fsm.SetMetadata{Key: key, Metadata: eureka.Metadata{}.With("a", half)}, fsm.Done)
	apply(t, s, 3, &fsm.SetMetadata{Key: key, Metadata: eureka.Metadata{}.With("b", half)}, fsm.TooLarge)
	if got := s.Get(key).Metadata.Len(); got != 1 {
		t.Errorf("%d keys", got)
	}
}

func TestALeaseSnapshotRenewsWithoutAChangeAndAgesTheDelta(t *testing.T) {
	s := fsm.New()
	apply(t, s, 1000, registration(1), fsm.Done)
	renewal := []fsm.Renewals{{Via: "n2", Leases: []fsm.Renewal{{Serial: 1, AgeMS: 250}}}}
	apply(t, s, 9000, &fsm.LeaseSnapshot{Term: fsmtest.Term, Now: time.Minute, Renewals: renewal}, fsm.Done)
	if got := s.Get(key).Current().Lease.Renewed; got != 8750 || s.Via(key) != "n2" || s.Summary().Revision != 1 || len(s.Delta().Pages) != 1 {
		t.Errorf("renewed at %d through %q, with %+v", got, s.Via(key), s.Summary())
	}
	apply(t, s, 9500, &fsm.LeaseSnapshot{Term: fsmtest.Term - 1, Now: time.Hour, TrimBefore: time.Minute}, fsm.NotFound)
	apply(t, s, 9500, &fsm.LeaseSnapshot{Term: fsmtest.Term, Now: time.Hour, TrimBefore: time.Minute}, fsm.Done)
	if delta := s.Delta(); len(delta.Pages) != 0 || delta.Trimmed != 1 || delta.Counts.Hash() != "UP_1_" {
		t.Errorf("the delta is %+v", delta)
	}
}

func TestACommandOfANewerFormatAppliesNothingOfItsEntry(t *testing.T) {
	s := fsm.New()
	_, _, err := s.Apply(fsmtest.Term, [][]byte{fsm.Encode(1, fsm.Actor{}, registration(1)), {pack.Format + 1}})
	if !errors.Is(err, pack.ErrNewerFormat) || s.Get(key) != nil {
		t.Errorf("got %v", err)
	}
}

func TestHistoryIsBounded(t *testing.T) {
	s := fsm.New()
	for range fsm.HistorySize + 5 {
		apply(t, s, 1, registration(1), fsm.Done)
	}
	if got := slices.Collect(s.History()); len(got) != fsm.HistorySize || got[len(got)-1].Revision != 6 {
		t.Errorf("%d events", len(got))
	}
}

// TestEveryViewAgreesWithAPlainMap also restores a twin from snapshots on the way, which must stay identical.
func TestEveryViewAgreesWithAPlainMap(t *testing.T) {
	for seed := range uint64(4) {
		churn, s, twin := fsmtest.NewChurn(seed), fsm.New(), fsm.New()
		latest := map[eureka.Key]*fsm.Record{}
		var held fsm.Pages
		var heldRecords []*fsm.Record
		for round := range 150 {
			batch := churn.Batch(1+churn.IntN(120), round%75 < 35)
			_, changes, _ := s.Apply(fsmtest.Term, batch)
			for _, change := range changes {
				latest[change.Record.Key()] = change.Record
			}
			checkViews(t, s, slices.SortedFunc(maps.Values(latest), fsm.DeletedLast))
			if !slices.Equal(slices.Collect(held.All()), heldRecords) {
				t.Fatalf("seed %d: pages changed under a reader", seed)
			}
			held = s.Full().Pages
			heldRecords = slices.Collect(held.All())

			if _, _, err := twin.Apply(fsmtest.Term, batch); err != nil || round%20 != 0 {
				continue
			}
			saved := snapshot(t, s)
			if !bytes.Equal(saved, snapshot(t, twin)) {
				t.Fatalf("seed %d, round %d: the restored twin differs", seed, round)
			}
			if err := twin.Restore(pack.NewFrameReader(bytes.NewReader(saved))); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func checkViews(t *testing.T, s *fsm.State, latest []*fsm.Record) {
	t.Helper()
	check := func(name string, list fsm.List, keep func(*fsm.Record) bool) (counts eureka.Counts) {
		want := slices.DeleteFunc(slices.Clone(latest), func(r *fsm.Record) bool { return !keep(r) })
		if got := slices.Collect(list.Pages.All()); !slices.Equal(got, want) {
			t.Fatalf("%s has %d records, want %d, or they differ", name, len(got), len(want))
		}
		for _, r := range want {
			counts[r.Status]++
		}
		return counts
	}
	live := func(r *fsm.Record) bool { return r.Action != eureka.Deleted }
	full, delta, vip := s.Full(), s.Delta(), s.VIP("v1", false)
	check("the delta", delta.List, func(r *fsm.Record) bool { return r.Revision > delta.Trimmed })
	check("a secure VIP", s.VIP("v1", true), func(r *fsm.Record) bool { return live(r) && r.SecureVIPAddress == "v1" })
	vipCounts := check("a VIP", vip, func(r *fsm.Record) bool { return live(r) && strings.Contains(r.VIPAddress, "v1") })
	if counts := check("the full list", full, live); counts != full.Counts || counts != delta.Counts || vipCounts != vip.Counts {
		t.Fatalf("counts are %v, %v and %v, want %v and %v", full.Counts, delta.Counts, vip.Counts, counts, vipCounts)
	}
	for _, app := range append(fsmtest.Apps, "0", "BI", "Z") {
		check(app, s.Apps(app), func(r *fsm.Record) bool { return live(r) && r.App == app })
	}
	var first *fsm.Record
	if i := slices.IndexFunc(latest, func(r *fsm.Record) bool { return live(r) && r.ID == "i-7" }); i >= 0 {
		first = latest[i]
	}
	if got, _ := s.FindID("i-7"); got != first {
		t.Fatalf("by id: got %v, want %v", got, first)
	}
}

// FuzzCommand checks that no entry can crash a node, or leave a state that its snapshot does not restore.
func FuzzCommand(f *testing.F) {
	for _, command := range fsmtest.NewChurn(1).Batch(40, true) {
		f.Add(command)
	}
	start := fsmtest.NewChurn(1).Batch(20, true)
	f.Fuzz(func(t *testing.T, command []byte) {
		s, twin := fsm.New(), fsm.New()
		if _, _, err := s.Apply(fsmtest.Term, append(start, command, command)); err != nil {
			return
		}
		saved := snapshot(t, s)
		if err := twin.Restore(pack.NewFrameReader(bytes.NewReader(saved))); err != nil || !bytes.Equal(saved, snapshot(t, twin)) {
			t.Fatalf("the snapshot does not restore: %v", err)
		}
	})
}

// FuzzSnapshot checks that a damaged snapshot crashes nothing and changes nothing.
func FuzzSnapshot(f *testing.F) {
	seed := fsm.New()
	_, _, _ = seed.Apply(fsmtest.Term, fsmtest.NewChurn(1).Batch(8, true))
	f.Add(snapshot(f, seed))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := fsm.New()
		apply(t, s, 1, registration(1), fsm.Done)
		if err := s.Restore(pack.NewFrameReader(bytes.NewReader(data))); err != nil && s.Get(key) == nil {
			t.Fatalf("the state changed, with %v", err)
		}
	})
}
