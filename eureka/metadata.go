package eureka

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Metadata is an immutable map of text to text. The zero value is empty.
//
// It is one string, because a Go map would be the largest part of an instance.
type Metadata struct {
	packed string // key, separator, value, separator, and so on, in the order of the keys
}

// separator is a byte that UTF-8 never uses.
const separator = "\xff"

type entry struct{ key, value string }

// NewMetadata copies a map. Bytes that are not UTF-8 become U+FFFD.
func NewMetadata(values map[string]string) Metadata {
	entries := make([]entry, 0, len(values))
	for key, value := range values {
		entries = append(entries, entry{strings.ToValidUTF8(key, "\uFFFD"), strings.ToValidUTF8(value, "\uFFFD")})
	}
	return packEntries(entries)
}

// packEntries sorts entries in place. Of those with one key, the last wins.
func packEntries(entries []entry) Metadata {
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	size := 0
	for _, e := range entries {
		size += len(e.key) + len(e.value) + 2*len(separator)
	}
	var b strings.Builder
	b.Grow(size)
	for i, e := range entries {
		if i+1 == len(entries) || entries[i+1].key != e.key {
			b.WriteString(e.key)
			b.WriteString(separator)
			b.WriteString(e.value)
			b.WriteString(separator)
		}
	}
	return Metadata{b.String()}
}

// All yields the entries in the order of their keys.
func (m Metadata) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for rest := m.packed; rest != ""; {
			var key, value string
			key, rest, _ = strings.Cut(rest, separator)
			value, rest, _ = strings.Cut(rest, separator)
			if !yield(key, value) {
				return
			}
		}
	}
}

// Lookup returns a key's value, and whether the key is present.
func (m Metadata) Lookup(key string) (string, bool) {
	for k, value := range m.All() {
		if k == key {
			return value, true
		}
	}
	return "", false
}

// Get returns a key's value, or "".
func (m Metadata) Get(key string) string {
	value, _ := m.Lookup(key)
	return value
}

// Len returns the number of entries.
func (m Metadata) Len() int { return strings.Count(m.packed, separator) / 2 }

// Map returns the entries as a new map.
func (m Metadata) Map() map[string]string { return maps.Collect(m.All()) }

// With returns m with one key set.
func (m Metadata) With(key, value string) Metadata {
	return m.Merge(NewMetadata(map[string]string{key: value}))
}

// Merge returns m with every entry of newer set.
func (m Metadata) Merge(newer Metadata) Metadata {
	var entries []entry
	for key, value := range (Metadata{m.packed + newer.packed}).All() {
		entries = append(entries, entry{key, value})
	}
	return packEntries(entries)
}

// Packed returns the metadata in the form that UnpackMetadata reads, for storage.
func (m Metadata) Packed() string { return m.packed }

// UnpackMetadata is the inverse of Packed. It copies nothing.
func UnpackMetadata(packed string) Metadata { return Metadata{packed} }

// MarshalJSON writes a plain JSON object.
func (m Metadata) MarshalJSON() ([]byte, error) { return json.Marshal(m.Map()) }

// UnmarshalJSON reads a plain JSON object of strings.
func (m *Metadata) UnmarshalJSON(data []byte) error {
	var values map[string]string
	err := json.Unmarshal(data, &values)
	*m = NewMetadata(values)
	return err
}
