package client

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"example.com/eurekad/eureka"
)

// View is one region's instances at one moment. It never changes, and its look-ups take no lock and allocate
// nothing. The slices and instances that they return are shared: copy one before changing it.
type View struct {
	apps, vips, secureVIPs *index // shuffled; only UP instances unless allStatuses
	ids                    *index // every instance; each group in the order of its applications
	counts                 eureka.Counts
	allStatuses            bool

	region string           // the name of the local region
	remote map[string]*View // only the local view has these
}

var (
	emptyIndex = new(index)
	emptyView  = View{apps: emptyIndex, vips: emptyIndex, secureVIPs: emptyIndex, ids: emptyIndex}
)

// App returns the UP instances of an application, in random order. Letter case does not matter.
func (v *View) App(name string) []*eureka.Instance { return v.apps.getUpper(name) }

// VIP returns the UP instances that have a virtual address, in random order. Letter case does not matter.
func (v *View) VIP(name string) []*eureka.Instance { return v.vips.getUpper(name) }

// SecureVIP is VIP for secure virtual addresses.
func (v *View) SecureVIP(name string) []*eureka.Instance { return v.secureVIPs.getUpper(name) }

// Service returns the instances of the application of that name, or if it has none, those of the VIP.
func (v *View) Service(name string) []*eureka.Instance {
	if instances := v.App(name); len(instances) > 0 {
		return instances
	}
	return v.VIP(name)
}

// ByID returns the instances, of any status, that have an id. Each application may have one.
func (v *View) ByID(id string) []*eureka.Instance { return v.ids.get(id) }

// Instance returns an instance of any status, or nil. Make the key with [eureka.NewKey].
func (v *View) Instance(key eureka.Key) *eureka.Instance {
	group := v.ids.get(key.ID)
	i, found := slices.BinarySearchFunc(group, key.App, func(in *eureka.Instance, app string) int { return strings.Compare(in.App, app) })
	if !found {
		return nil
	}
	return group[i]
}

// Region returns the view of one of [DiscoveryConfig.RemoteRegions], or v for its own. An unknown region is empty.
func (v *View) Region(name string) *View {
	if name == "" || strings.EqualFold(name, v.region) {
		return v
	}
	for region, remote := range v.remote {
		if strings.EqualFold(name, region) {
			return remote
		}
	}
	return &emptyView
}

// Regions returns the names of the remote regions.
func (v *View) Regions() []string { return slices.Sorted(maps.Keys(v.remote)) }

// Counts returns the number of instances of each status.
func (v *View) Counts() eureka.Counts { return v.counts }

// All yields every instance, of any status, in no order.
func (v *View) All() iter.Seq[*eureka.Instance] { return v.ids.all() }

// Applications returns a copy of every instance, of any status, ordered by application and id.
func (v *View) Applications() eureka.Applications { return listOf(v) }

func listOf(views ...*View) (list eureka.Applications) {
	var instances []*eureka.Instance
	for _, v := range views {
		instances = slices.AppendSeq(instances, v.All())
	}
	slices.SortFunc(instances, compareKeys)
	for _, in := range instances {
		if len(list.Apps) == 0 || list.Apps[len(list.Apps)-1].Name != in.App {
			list.Apps = append(list.Apps, eureka.Application{Name: in.App})
		}
		app := &list.Apps[len(list.Apps)-1]
		app.Instances = append(app.Instances, *in)
	}
	list.Hash = hashOf(views)
	return list
}

func hashOf(views []*View) string {
	var total eureka.Counts
	for _, v := range views {
		for status, n := range v.counts {
			total[status] += n
		}
	}
	return total.Hash()
}

func compareKeys(a, b *eureka.Instance) int {
	return cmp.Or(strings.Compare(a.App, b.App), strings.Compare(a.ID, b.ID))
}

// everywhere returns the local view and the remote ones.
func (v *View) everywhere() []*View { return slices.AppendSeq([]*View{v}, maps.Values(v.remote)) }

// find looks for an instance in every region.
func (v *View) find(key eureka.Key) *eureka.Instance {
	in := v.Instance(key)
	for _, remote := range v.remote {
		in = cmp.Or(in, remote.Instance(key))
	}
	return in
}

func (v *View) with(e edit) *View {
	next := *v
	for in := range e.removed {
		next.counts[in.Status]--
	}
	for _, in := range e.added {
		next.counts[in.Status]++
	}
	listed := func(x *index, text func(*eureka.Instance) string, isList bool) *index {
		return x.with(e, func(names []string, in *eureka.Instance) []string {
			if in.Status != eureka.Up && !v.allStatuses {
				return names
			} else if !isList {
				return append(names, text(in))
			}
			return slices.AppendSeq(names, eureka.VIPs(strings.ToUpper(text(in))))
		}, shuffle)
	}
	next.apps = listed(v.apps, func(in *eureka.Instance) string { return in.App }, false)
	next.vips = listed(v.vips, func(in *eureka.Instance) string { return in.VIPAddress }, true)
	next.secureVIPs = listed(v.secureVIPs, func(in *eureka.Instance) string { return in.SecureVIPAddress }, true)
	next.ids = v.ids.with(e,
		func(names []string, in *eureka.Instance) []string { return append(names, in.ID) },
		func(group []*eureka.Instance) { slices.SortFunc(group, compareKeys) })
	return &next
}
