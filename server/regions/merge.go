package regions

import (
	"slices"
	"sort"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

// merge is one list made of the same list of several registries. Java clients need an application in one piece and an
// instance once, so the lists cannot be sent end to end. It is a roster of its own, whose pages last as the others' do.
type merge struct {
	roster  *fsm.Roster
	sources []fsm.Pages
}

func newMerge(order fsm.Order, sources int) *merge {
	return &merge{fsm.NewRoster(order), make([]fsm.Pages, sources)}
}

// advance takes the sources as they are now, and returns the records that have come or gone.
func (m *merge) advance(sources []fsm.Pages) (changed []*fsm.Record) {
	for i, pages := range sources {
		changed = appendDifference(changed, m.sources[i], pages)
	}
	m.sources = sources
	return changed
}

// revise lists, for the key of each of these records, what choose returns for it, which may be nil.
func (m *merge) revise(changed []*fsm.Record, choose func(eureka.Key) *fsm.Record) {
	slices.SortFunc(changed, fsm.ByKey) // Records that arrive in order fill their pages.
	for _, record := range changed {
		chosen := choose(record.Key())
		for _, action := range [...]eureka.Action{eureka.Added, eureka.Deleted} { // A delta has a place for each.
			if old := m.roster.Find(probe(record.Key(), action)); old != nil && old != chosen {
				m.roster.Remove(old)
			}
		}
		if chosen != nil && m.roster.Find(chosen) != chosen {
			m.roster.Put(chosen)
		}
	}
}

// live returns the first source's record that is not DELETED, or nil.
func (m *merge) live(key eureka.Key) *fsm.Record { return m.first(probe(key, eureka.Added)) }

// deleted returns the first source's record that is DELETED, or nil.
func (m *merge) deleted(key eureka.Key) *fsm.Record { return m.first(probe(key, eureka.Deleted)) }

// first can search a full list in the order of a delta, since it has nothing DELETED.
func (m *merge) first(like *fsm.Record) *fsm.Record {
	for _, pages := range m.sources {
		p := sort.Search(len(pages), func(p int) bool { return fsm.DeletedLast(pages[p][len(pages[p])-1], like) >= 0 })
		if p == len(pages) {
			continue
		}
		if i, found := slices.BinarySearchFunc(pages[p], like, fsm.DeletedLast); found {
			return pages[p][i]
		}
	}
	return nil
}

func probe(key eureka.Key, action eureka.Action) *fsm.Record {
	return &fsm.Record{Instance: eureka.Instance{App: key.App, ID: key.ID, Action: action}}
}

// appendDifference appends the records that only one of two lists has. It looks only into pages that were replaced.
func appendDifference(changed []*fsm.Record, before, after fsm.Pages) []*fsm.Record {
	if slices.EqualFunc(before, after, func(a, b []*fsm.Record) bool { return &a[0] == &b[0] }) {
		return changed
	}
	pages := map[**fsm.Record][]*fsm.Record{}
	for _, page := range slices.Concat(before, after) {
		toggle(pages, &page[0], page)
	}
	records := map[*fsm.Record]bool{}
	for _, page := range pages {
		for _, record := range page {
			toggle(records, record, true)
		}
	}
	for record := range records {
		changed = append(changed, record)
	}
	return changed
}

func toggle[K comparable, V any](set map[K]V, key K, value V) {
	if _, has := set[key]; has {
		delete(set, key)
	} else {
		set[key] = value
	}
}
