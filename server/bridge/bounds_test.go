package bridge

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

func key(i int) eureka.Key { return eureka.Key{App: "A", ID: strconv.Itoa(i)} }

func TestAFullQueueDropsNewInstancesAndStillJoinsNews(t *testing.T) {
	q := newQueue()
	for i := range maxQueued + 5 {
		q.add(key(i), renewed)
	}
	q.add(key(0), cancelled)
	if queued, dropped := q.counts(); queued != maxQueued || dropped != 5 {
		t.Errorf("%d are queued and %d dropped", queued, dropped)
	}
	if first, n := q.take(); first != key(0) || n != renewed|cancelled {
		t.Errorf("the first is %v with the news %b", first, n)
	}
}

func TestTheLedgerForgetsTheOldestDepartures(t *testing.T) {
	var l ledger
	l.rebuild(fsm.New())
	const count = 2*maxDepartures + 10
	for i := range count {
		l.record([]fsm.Change{{Event: fsm.Event{Kind: fsm.Cancelled, App: "A", ID: key(i).ID, Time: int64(i + 1)}, Record: new(fsm.Record)}})
	}
	oldest, _ := l.find(key(0))
	kept, _ := l.find(key(count - maxDepartures))
	if len(l.notes) > 2*maxDepartures || oldest.cancelled || !kept.cancelled {
		t.Errorf("there are %d notes; the oldest is %+v, and a recent one %+v", len(l.notes), oldest, kept)
	}
}

func TestSilenceIsMeasuredOnThePeersOwnClock(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	for _, skew := range []time.Duration{-time.Hour, 0, time.Hour} {
		theirs := now.Add(skew)
		ago := func(seconds time.Duration) int64 { return theirs.Add(-seconds * time.Second).UnixMilli() }
		for lease, alive := range map[eureka.Lease]bool{
			{Duration: 90, Registered: ago(80), Renewed: ago(80)}:        true,
			{Duration: 90, Registered: ago(95), Renewed: ago(95)}:        false,
			{Duration: 90, Registered: ago(9000), Renewed: ago(80 - 90)}: true,
			{Duration: 90, Registered: ago(9000), Renewed: ago(95 - 90)}: false,
		} {
			header := http.Header{"Date": {theirs.UTC().Format(http.TimeFormat)}}
			if got := sight(eureka.Instance{Lease: lease}, header, now).alive(now); got != alive {
				t.Errorf("with a clock %v off, %+v is alive: %t", skew, lease, got)
			}
		}
	}
}
