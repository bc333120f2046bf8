package fsm_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

func padded(id, size int) *fsm.Record {
	metadata := eureka.NewMetadata(map[string]string{"padding": strings.Repeat("x", size)})
	return &fsm.Record{Instance: eureka.Instance{App: "A", ID: strconv.Itoa(id), Metadata: metadata}}
}

func TestPagesStaySmallInBytesWhateverTheMetadata(t *testing.T) {
	random, roster, want := rand.New(rand.NewPCG(1, 0)), fsm.NewRoster(fsm.ByKey), map[string]*fsm.Record{}
	var held fsm.Pages
	var heldRecords []*fsm.Record
	for round := range 200 {
		for range 20 {
			record := padded(random.IntN(600), []int{10, 10, 10, 3000, 20_000, 250_000}[random.IntN(6)])
			if random.IntN(4) == 0 {
				roster.Remove(record)
				delete(want, record.ID)
			} else {
				roster.Put(record)
				want[record.ID] = record
			}
		}
		if !slices.Equal(slices.Collect(held.All()), heldRecords) {
			t.Fatalf("round %d: a page changed under its reader", round)
		}
		held, heldRecords = roster.Pages(), slices.SortedFunc(maps.Values(want), fsm.ByKey)
		if !slices.Equal(slices.Collect(held.All()), heldRecords) {
			t.Fatalf("round %d: the roster differs from a map", round)
		}
		for _, page := range held {
			size := 0
			for _, record := range page {
				size += len(record.Metadata.Packed())
			}
			if size > 320<<10 {
				t.Fatalf("round %d: a page of %d records has %d bytes of metadata", round, len(page), size)
			}
		}
	}
}

func TestPagesGrowTogetherAgainWhenMetadataShrinks(t *testing.T) {
	roster := fsm.NewRoster(fsm.ByKey)
	for _, size := range []int{200_000, 10} {
		for id := range 300 {
			roster.Put(padded(id, size))
		}
	}
	if got := len(roster.Pages()); got > 5 {
		t.Errorf("300 usual records are on %d pages", got)
	}
}
