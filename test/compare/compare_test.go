package main

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func TestAReadIsStaleOnlyByWritesAcknowledgedBeforeIt(t *testing.T) {
	start := time.Now()
	j := journal{}
	j.acks[1] = []acknowledgement{{1, start}, {7, start.Add(time.Second)}, {4, start.Add(2 * time.Second)}, {10, start.Add(9 * time.Second)}}
	for shown, want := range map[string]time.Duration{"": 5 * time.Second, "1": 4 * time.Second, "4": 4 * time.Second, "7": 0, "10": 0} {
		s := sample{at: start.Add(5 * time.Second)}
		j.judge(&s, map[eureka.Key]eureka.Instance{
			{App: probeApp, ID: "1"}: {Metadata: eureka.Metadata{}.With("round", shown)},
			{App: liveApp, ID: "0"}:  {}, {App: deadApp, ID: "0-0"}: {},
		})
		if s.behind != want || len(s.missing) != fleetSize-1 || !slices.Equal(s.dead, []string{"0-0"}) {
			t.Errorf("showing round %q, it is %+v; want it %v behind", shown, s, want)
		}
	}
}

func TestAShortStoryTellsTheModesApart(t *testing.T) {
	acts := slices.Clone(story[2:5])
	acts[0].intervals, acts[1].intervals, acts[2].intervals = 2, 2, 1
	runs, err := playModes(t.Context(), t.TempDir(), 2*time.Second, acts)
	harness.Check(t, err)
	var table strings.Builder
	printTable(&table, acts, runs)
	t.Log("\n" + table.String())
	for _, r := range runs {
		cut, lost := r.tally(0), r.tally(1)
		if strict := r.name == "strict"; strict != (cut.stale == 0) || strict != (len(lost.reads.took) < lost.reads.sent/2) {
			t.Errorf("%s: %d stale reads with a node cut off, and %d of %d answered without a quorum", r.name, cut.stale, len(lost.reads.took), lost.reads.sent)
		}
		if len(lost.writes.took) > lost.writes.sent/2 || r.deadGone(1) == "-" {
			t.Errorf("%s: without a quorum it took writes, or no death was seen", r.name)
		}
	}
	var picture struct {
		Texts []string `xml:"text"`
	}
	harness.Check(t, xml.Unmarshal(draw(acts, runs), &picture))
	if !slices.Contains(picture.Texts, "quorum lost") || !slices.Contains(picture.Texts, "local") {
		t.Errorf("the picture says only %q", picture.Texts)
	}
}
