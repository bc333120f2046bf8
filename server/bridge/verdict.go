package bridge

import (
	"cmp"
	"fmt"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/server"
	"example.com/eurekad/server/lease"
)

// settling is how long after a call of ours Eureka may have heard of it. What it heard any later was its own client's.
const settling = 2 * time.Second

// asReported returns the registration that led to an instance as Eureka shows it.
func asReported(shown *eureka.Instance) (eureka.Instance, error) {
	in, err := shown.AsRegistration()
	if in.Override != eureka.Unknown && in.Status == in.Override {
		in.Status = eureka.Up // Any other status would have shown through.
	}
	return in, err
}

// sameContent compares what two copies say of an instance, apart from its status.
func sameContent(a, b *eureka.Instance) bool {
	content := func(in eureka.Instance) eureka.Instance {
		in.Status, in.Override, in.Action, in.LastUpdated, in.Blank = 0, 0, 0, 0, 0
		in.Lease = eureka.Lease{RenewalInterval: cmp.Or(in.Lease.RenewalInterval, eureka.DefaultRenewalInterval), Duration: in.Lease.Duration}
		return in
	}
	return content(*a) == content(*b)
}

func agree(a, b *eureka.Instance) bool {
	return a.Status == b.Status && a.Override == b.Override && sameContent(a, b)
}

func leaseOf(in *eureka.Instance) time.Duration {
	return lease.Terms{
		Duration: time.Duration(in.Lease.Duration) * time.Second, Interval: time.Duration(in.Lease.RenewalInterval) * time.Second,
	}.Length()
}

// repairs is what must be done on our side, and then on a peer's.
type repairs struct {
	commands   []fsm.Command
	heartbeats []server.Heartbeat

	news    map[eureka.Key]news
	missing []eureka.Key // ours, which the peer lacks

	leftOut error
}

// adopt leaves out an instance that no client could register here.
func (r *repairs) adopt(k knowledge, theirs *eureka.Instance) {
	if in, err := asReported(theirs); err == nil {
		r.commands = append(r.commands, &fsm.Adopt{Register: fsm.Register{Instance: in}, Seen: k.seen})
	} else {
		r.leftOut = fmt.Errorf("%.200q cannot be registered here: %w", k.key, err)
	}
}

// comparison is the terms on which differences with one peer are judged.
type comparison struct {
	repairs
	now time.Time
	// unsent is the wall time in milliseconds from which our writes may not have reached the peer.
	unsent int64
	// followOverrides is set for only one peer, or peers that disagree would take turns.
	followOverrides bool
}

// judge compares our account of an instance with the peer's, which is nil if it has none. It notes what must change
// here, and returns what the peer must be told.
//
// It never removes an instance here: a Eureka that has just restarted lacks live ones. The lease does that.
func (c *comparison) judge(k knowledge, theirs *sighting) news {
	switch {
	case theirs == nil && k.ours:
		c.missing = append(c.missing, k.key)
		return 0
	case theirs == nil:
		return 0
	case k.record == nil:
		return c.judgeAbsent(k, theirs)
	}
	ours := &k.record.Instance
	if theirs.Override != ours.Override {
		// A drain that was made here does not end because Eureka has forgotten it.
		if k.overrode > c.unsent || k.overrode != 0 && theirs.Override == eureka.Unknown {
			return overridden | c.judgeContent(k, theirs)
		}
		if c.followOverrides && theirs.Override == eureka.Unknown {
			c.commands = append(c.commands, deleteOverride(k.key, eureka.Unknown, 0))
		} else if c.followOverrides {
			c.commands = append(c.commands, &fsm.SetOverride{Key: k.key, Status: theirs.Override})
		}
	}
	return c.judgeContent(k, theirs)
}

// judgeContent takes the instance's later word. With equal timestamps it believes the side that the instance is on.
func (c *comparison) judgeContent(k knowledge, theirs *sighting) news {
	ours := &k.record.Instance
	switch sameStatus := ours.Status == theirs.Status || ours.Override != theirs.Override; {
	case sameStatus && sameContent(ours, &theirs.Instance):
	case theirs.LastDirty < ours.LastDirty, theirs.LastDirty == ours.LastDirty && (k.ours || k.wrote > c.unsent):
		return registered
	case theirs.Status != eureka.Unknown && theirs.alive(c.now):
		copied := theirs.Instance
		if copied.Override != ours.Override { // That has been judged.
			copied, _ = asReported(&copied)
			copied.Override = eureka.Unknown
		}
		c.adopt(k, &copied)
	}
	return 0
}

func (c *comparison) judgeAbsent(k knowledge, theirs *sighting) news {
	sameLife := k.left != 0 && theirs.LastDirty <= k.lastDirty
	heardSince := theirs.heard.After(time.UnixMilli(k.left).Add(settling))
	switch {
	case sameLife && !heardSince && k.leftHere:
		return cancelled
	case sameLife && !heardSince && k.cancelled: // Its own peers have yet to tell it.
	case sameLife && !theirs.renewed: // A Eureka that starts registers all that its peers list, the dead too.
	case theirs.alive(c.now):
		c.adopt(k, &theirs.Instance)
	}
	return 0
}

// alive goes by our lease. Eureka lists the dead for twice as long, and in self-preservation for ever.
func (s *sighting) alive(now time.Time) bool { return now.Sub(s.heard) < leaseOf(&s.Instance) }

// renewIfMissed renews a lease here if the peer has heard of the instance since we did.
func (r *repairs) renewIfMissed(k knowledge, theirs *sighting) {
	missed := theirs.heard.After(time.UnixMilli(k.record.Renewed()))
	if k.ours { // Eureka also renews it for each of our heartbeats and writes.
		missed = theirs.renewed && theirs.heard.After(time.UnixMilli(max(k.record.Renewed(), k.record.LastUpdated)).Add(settling))
	}
	if missed {
		r.heartbeats = append(r.heartbeats, server.Heartbeat{Key: k.key, Via: viaPoll})
	}
}
