package regions

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/server"
)

// View is the local registry with some remote ones. Of instances with one key, it shows the local one, or else that of
// the region whose name sorts first. A read costs work in proportion to what has changed since the last.
type View struct {
	// Name is the same for every view of these regions.
	Name string

	remotes []*remote
	states  []*fsm.State // the local one, then the remotes'

	mu          sync.Mutex
	full, delta *merge
	vips        idleCache[vipKey, *merge]
}

type vipKey struct {
	name   string
	secure bool
}

// List is a merged list.
type List struct {
	Pages    fsm.Pages
	Counts   eureka.Counts // what the reply's hash counts
	Version  int64         // changes with any of the regions; -1 for a VIP
	Revision uint64        // of the local registry
}

func newView(local *fsm.State, remotes []*remote) *View {
	v := &View{remotes: remotes, states: []*fsm.State{local}}
	for _, r := range remotes {
		v.Name, v.states = v.Name+r.name+",", append(v.states, r.state)
	}
	v.full, v.delta = newMerge(fsm.ByKey, len(v.states)), newMerge(fsm.DeletedLast, len(v.states))
	return v
}

// ready keeps a node that has just started from erasing a region in its clients' caches.
func (v *View) ready() error {
	for _, r := range v.remotes {
		if r.discovery.Load() == nil {
			return fmt.Errorf("%w: this node has yet to fetch the region %s", server.ErrUnavailable, r.name)
		}
	}
	return nil
}

// Full returns every instance.
func (v *View) Full() (List, error) { return v.read(v.full) }

// Delta returns each instance that changed lately in any of the regions, as Full shows it, with the counts of Full.
func (v *View) Delta() (List, error) { return v.read(v.delta) }

func (v *View) read(m *merge) (list List, err error) {
	if err := v.ready(); err != nil {
		return list, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	fulls, deltas := make([]fsm.Pages, len(v.states)), make([]fsm.Pages, len(v.states))
	for i, state := range v.states {
		full, delta := state.Lists()
		fulls[i], deltas[i] = full.Pages, delta.Pages
		if list.Version += int64(full.Revision); i == 0 {
			list.Revision = full.Revision
		} else {
			list.Version += v.remotes[i-1].epoch
		}
	}
	changed := v.full.advance(fulls)
	v.full.revise(changed, v.full.live)
	v.delta.revise(append(v.delta.advance(deltas), changed...), v.recent)
	list.Pages, list.Counts = m.roster.Pages(), v.full.roster.Counts()
	return list, nil
}

// recent returns an instance's entry in the delta. One that left a region but is in another must not be DELETED.
func (v *View) recent(key eureka.Key) *fsm.Record {
	if entry := cmp.Or(v.delta.live(key), v.delta.deleted(key)); entry != nil {
		return cmp.Or(v.full.live(key), entry)
	}
	return nil
}

// VIP returns the instances of a VIP or of a secure VIP.
func (v *View) VIP(name string, secure bool) (List, error) {
	if err := v.ready(); err != nil {
		return List{}, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	list, sources := List{Version: -1}, make([]fsm.Pages, len(v.states))
	for i, state := range slices.Backward(v.states) {
		vip := state.VIP(name, secure)
		sources[i], list.Revision = vip.Pages, vip.Revision
	}
	if slices.ContainsFunc(sources, func(pages fsm.Pages) bool { return len(pages) > 0 }) { // Any name can be asked for.
		m := v.vips.get(vipKey{name, secure}, func() *merge { return newMerge(fsm.ByKey, len(sources)) })
		m.revise(m.advance(sources), m.live)
		list.Pages, list.Counts = m.roster.Pages(), m.roster.Counts()
	}
	return list, nil
}

// App returns an application's instances in the first remote region that has any. The view may be nil.
func (v *View) App(name string) fsm.Pages {
	for _, r := range v.remoteRegions() {
		if pages := r.state.Apps(name).Pages; len(pages) > 0 {
			return pages
		}
	}
	return nil
}

// Instance returns an instance of the first remote region that has it, or nil. A key without an application stands
// for any. The view may be nil.
func (v *View) Instance(key eureka.Key) *fsm.Record {
	for _, r := range v.remoteRegions() {
		record := r.state.Get(key)
		if key.App == "" {
			record, _ = r.state.FindID(key.ID)
		}
		if record != nil {
			return record
		}
	}
	return nil
}

func (v *View) remoteRegions() []*remote {
	if v == nil {
		return nil
	}
	return v.remotes
}
