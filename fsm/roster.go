package fsm

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"example.com/eurekad/eureka"
)

// The most weight on a page. Larger pages compress better; smaller ones are cheaper to encode again.
const (
	pageSize      = 160
	deltaPageSize = 64 // The delta is encoded again after nearly every change.
)

// weight is 1 for a usual record. Large metadata weighs more, so that it makes no page dear to encode again.
func (r *Record) weight() int { return 1 + len(r.Metadata.Packed())/2048 }

// Roster is a sorted set of records, kept in pages. A page that Pages has handed out never changes, so a reader can
// use it without a lock, and can tell by its address that it is the same as before. A change replaces one page.
//
// Reads may run together; Put and Remove need the roster to themselves.
type Roster struct {
	order    Order
	pageSize int
	pages    []*page // none is empty
	counts   eureka.Counts
}

type page struct {
	records []*Record
	weight  int
	shared  atomic.Bool
}

func newPage(records []*Record) *page {
	pg := &page{records: records}
	for _, record := range records {
		pg.weight += record.weight()
	}
	return pg
}

func (pg *page) share() {
	if !pg.shared.Load() { // A store would take the page from every other core's cache.
		pg.shared.Store(true)
	}
}

// Order compares two records. A roster holds one of those that compare equal.
type Order func(a, b *Record) int

// ByKey is the order of a list: by application, then id.
func ByKey(a, b *Record) int {
	if n := strings.Compare(a.App, b.App); n != 0 {
		return n
	}
	return strings.Compare(a.ID, b.ID)
}

// DeletedLast is the order of a delta. Java clients keep a ghost if an application that is new to them
// has a DELETED entry before a live one.
func DeletedLast(a, b *Record) int {
	if gone := a.Action == eureka.Deleted; a.App == b.App && gone != (b.Action == eureka.Deleted) {
		if gone {
			return 1
		}
		return -1
	}
	return ByKey(a, b)
}

func byRevision(a, b *Record) int { return cmp.Compare(a.Revision, b.Revision) }

// NewRoster returns an empty roster.
func NewRoster(order Order) *Roster { return &Roster{order: order, pageSize: pageSize} }

// Counts returns the number of records of each status.
func (r *Roster) Counts() eureka.Counts { return r.counts }

// search returns the place of the first record that is not before, or else the end of the last page.
func (r *Roster) search(before func(*Record) bool) (p, i int) {
	if len(r.pages) == 0 {
		return 0, 0
	}
	reaches := func(p int) bool {
		records := r.pages[p].records
		return !before(records[len(records)-1])
	}
	if p = len(r.pages) - 1; !reaches(p) { // Records often arrive in order.
		return p, len(r.pages[p].records)
	}
	p = sort.Search(p, reaches)
	records := r.pages[p].records
	return p, sort.Search(len(records), func(i int) bool { return !before(records[i]) })
}

// at returns the record at a place that search gave, or nil at the end.
func (r *Roster) at(p, i int) *Record {
	if len(r.pages) == 0 || i == len(r.pages[p].records) {
		return nil
	}
	return r.pages[p].records[i]
}

func (r *Roster) locate(like *Record) (p, i int, found *Record) {
	p, i = r.search(func(other *Record) bool { return r.order(other, like) < 0 })
	if found = r.at(p, i); found != nil && r.order(found, like) != 0 {
		found = nil
	}
	return p, i, found
}

// Find returns the record that compares equal to like, or nil.
func (r *Roster) Find(like *Record) *Record {
	_, _, found := r.locate(like)
	return found
}

// own returns a page that no reader holds.
func (r *Roster) own(p int) *page {
	if pg := r.pages[p]; pg.shared.Load() {
		r.pages[p] = &page{records: slices.Clone(pg.records), weight: pg.weight}
	}
	return r.pages[p]
}

// Put adds a record, in place of one that compares equal.
func (r *Roster) Put(record *Record) {
	r.counts[record.Status]++
	p, i, old := r.locate(record)
	switch {
	case old != nil:
		r.counts[old.Status]--
		r.own(p).records[i] = record
		r.reweigh(p, record.weight()-old.weight())
	case len(r.pages) == 0 || i == len(r.pages[p].records) && r.pages[p].weight >= r.pageSize:
		r.pages = append(r.pages, newPage([]*Record{record})) // Records that arrive in order fill their pages.
	default:
		pg := r.own(p)
		pg.records = slices.Insert(pg.records, i, record)
		r.reweigh(p, record.weight())
	}
}

// Remove takes out the record that compares equal to like, and returns it, or nil.
func (r *Roster) Remove(like *Record) *Record {
	p, i, old := r.locate(like)
	if old == nil {
		return nil
	}
	r.counts[old.Status]--
	pg := r.own(p)
	if pg.records = slices.Delete(pg.records, i, i+1); len(pg.records) == 0 {
		r.pages = slices.Delete(r.pages, p, p+1)
	} else {
		r.reweigh(p, -old.weight())
	}
	return old
}

// reweigh notes a change to page p, which no reader holds, and splits or merges it to suit.
func (r *Roster) reweigh(p, change int) {
	r.pages[p].weight += change
	if r.pages[p].weight > r.pageSize {
		r.split(p)
	} else if change < 0 && !r.merge(p) {
		r.merge(p - 1)
	}
}

// split halves page p until each part fits, or is one record.
func (r *Roster) split(p int) {
	pg := r.pages[p]
	half := len(pg.records) / 2
	if pg.weight <= r.pageSize || half == 0 {
		return
	}
	upper := newPage(slices.Clone(pg.records[half:]))
	pg.records, pg.weight = slices.Delete(pg.records, half, len(pg.records)), pg.weight-upper.weight
	r.pages = slices.Insert(r.pages, p+1, upper)
	r.split(p + 1)
	r.split(p)
}

// merge joins page p and the next if they fit with room to spare.
func (r *Roster) merge(p int) bool {
	if p < 0 || p+1 >= len(r.pages) || r.pages[p].weight+r.pages[p+1].weight > r.pageSize*7/8 {
		return false
	}
	joined := newPage(slices.Concat(r.pages[p].records, r.pages[p+1].records))
	r.pages = slices.Replace(r.pages, p, p+2, joined)
	return true
}

// Pages is a run of records, in slices that are not empty and never change.
type Pages [][]*Record

// All yields every record.
func (pages Pages) All() iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		for _, records := range pages {
			for _, record := range records {
				if !yield(record) {
					return
				}
			}
		}
	}
}

// Pages returns every record.
func (r *Roster) Pages() Pages {
	pages := make(Pages, len(r.pages))
	for p, pg := range r.pages {
		pg.share()
		pages[p] = pg.records
	}
	return pages
}

// App returns the records of one application, from a roster whose order begins with the application.
func (r *Roster) App(name string) (pages Pages) {
	p, start := r.search(func(record *Record) bool { return record.App < name })
	for more := true; more && p < len(r.pages); p, start = p+1, 0 {
		records := r.pages[p].records[start:]
		if more = len(records) > 0 && records[len(records)-1].App == name; !more {
			records = records[:sort.Search(len(records), func(i int) bool { return records[i].App != name })]
		}
		if len(records) > 0 {
			r.pages[p].share()
			pages = append(pages, records)
		}
	}
	return pages
}
