package fsm

import (
	"slices"
	"strings"

	"example.com/eurekad/eureka"
)

// idIndex holds the records that have each id, in the order of their applications. There is seldom more than one.
type idIndex map[string][]*Record

func placeOf(app string, records []*Record) (int, bool) {
	return slices.BinarySearchFunc(records, app, func(r *Record, app string) int { return strings.Compare(r.App, app) })
}

func (x idIndex) get(key eureka.Key) *Record {
	records := x[key.ID]
	if i, found := placeOf(key.App, records); found {
		return records[i]
	}
	return nil
}

func (x idIndex) put(record *Record) {
	records := x[record.ID]
	if i, found := placeOf(record.App, records); found {
		records[i] = record
	} else {
		records = slices.Insert(records, i, record)
	}
	x[record.ID] = records // Also for a replacement, or the key would keep the old record's text alive.
}

func (x idIndex) remove(record *Record) {
	records := x[record.ID]
	if i, _ := placeOf(record.App, records); len(records) > 1 {
		x[record.ID] = slices.Delete(records, i, i+1)
	} else {
		delete(x, record.ID)
	}
}
