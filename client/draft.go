package client

import (
	"maps"
	"slices"
	"strings"

	"example.com/eurekad/eureka"
)

// Change is one instance's change in the local copy.
type Change struct {
	// Kind is [eureka.EventRegistered], EventChanged, EventCancelled or EventExpired. Only the watch can tell an
	// expiry: a fetch reports every instance that is gone as cancelled.
	Kind string
	// Instance is the new state, or the last one of an instance that is gone.
	Instance *eureka.Instance
	// Revision is the id of the watch's event, or "" for what a fetch or snapshot showed.
	Revision string
}

// Gone reports whether the instance has left the registry.
func (c Change) Gone() bool { return c.Kind == eureka.EventCancelled || c.Kind == eureka.EventExpired }

// draft gathers changes to a view, so that many cost one new version.
type draft struct {
	base    *View
	zones   regionZones
	latest  map[eureka.Key]*eureka.Instance // nil for one that is gone
	changes []Change
}

func newDraft(base *View, zones regionZones) *draft {
	return &draft{base: base, zones: zones, latest: map[eureka.Key]*eureka.Instance{}}
}

func (d *draft) find(key eureka.Key) *eureka.Instance {
	if in, found := d.latest[key]; found {
		return in
	}
	return d.base.find(key)
}

func (d *draft) apply(change Change) {
	d.changes = append(d.changes, change)
	if d.latest[change.Instance.Key()] = change.Instance; change.Gone() {
		d.latest[change.Instance.Key()] = nil
	}
}

// applyDelta skips what it already has: a delta repeats each change for minutes.
func (d *draft) applyDelta(delta eureka.Applications) {
	for _, app := range delta.Apps {
		for i := range app.Instances {
			in := &app.Instances[i]
			old := d.find(in.Key())
			if in.Action == eureka.Deleted {
				if old != nil {
					d.apply(Change{Kind: eureka.EventCancelled, Instance: old})
				}
			} else if kind := compare(old, in); kind != "" {
				d.apply(Change{Kind: kind, Instance: new(*in)}) // A pointer into the delta would keep all of it alive.
			}
		}
	}
}

// replace returns a view of list alone, and how it differs from the base.
func (d *draft) replace(empty *View, list eureka.Applications) (*View, []Change) {
	for _, app := range list.Apps {
		for i := range app.Instances {
			in := &app.Instances[i]
			if kind := compare(d.find(in.Key()), in); kind != "" {
				d.changes = append(d.changes, Change{Kind: kind, Instance: in})
			}
			d.latest[in.Key()] = in
		}
	}
	for _, v := range d.base.everywhere() {
		for in := range v.All() {
			if d.latest[in.Key()] == nil {
				d.changes = append(d.changes, Change{Kind: eureka.EventCancelled, Instance: in})
			}
		}
	}
	d.base = empty
	return d.finish()
}

// compare returns the kind of change from old to next, or "" if only the server's bookkeeping differs.
func compare(old, next *eureka.Instance) string {
	if old == nil {
		return eureka.EventRegistered
	}
	same := *next
	same.Action, same.LastUpdated, same.Lease.Renewed = old.Action, old.LastUpdated, old.Lease.Renewed
	if same == *old {
		return ""
	}
	return eureka.EventChanged
}

func (d *draft) finish() (*View, []Change) {
	if len(d.latest) == 0 {
		return d.base, d.changes
	}
	next := d.base.with(d.edit("", d.base))
	next.remote = maps.Clone(d.base.remote)
	for region, v := range d.base.remote {
		next.remote[region] = v.with(d.edit(region, v))
	}
	return next, d.changes
}

func (d *draft) edit(region string, v *View) edit {
	e := edit{removed: map[*eureka.Instance]bool{}}
	for key, in := range d.latest {
		if old := v.Instance(key); old != nil {
			e.removed[old] = true
		}
		if in != nil && d.zones.region(in) == region {
			e.added = append(e.added, in)
		}
	}
	return e
}

// regionZones lists the zones of each remote region.
type regionZones map[string][]string

// region returns an instance's remote region, or "". A reply does not say, so as in Netflix's client the zone must.
func (r regionZones) region(in *eureka.Instance) (found string) {
	for region, zones := range r {
		zone := in.Zone()
		if slices.ContainsFunc(zones, func(listed string) bool { return sameZone(listed, zone) }) {
			return region
		}
		if zone != "" && strings.EqualFold(zone[:len(zone)-1], region) {
			found = region
		}
	}
	return found
}
