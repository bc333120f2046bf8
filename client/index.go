package client

import (
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/eurekad/eureka"
)

// index maps names to instances. It is never changed: a new version shares every shard that stayed the same, so a
// change costs far less than a copy of the registry, and readers need no lock.
type index [256]map[string][]*eureka.Instance

var shardSeed = maphash.MakeSeed()

func shardOf(name string) uint8 { return uint8(maphash.String(shardSeed, name)) }

func (x *index) get(name string) []*eureka.Instance { return x[shardOf(name)][name] }

// getUpper is get(eureka.AppName(name)) without the allocation.
func (x *index) getUpper(name string) []*eureka.Instance {
	upper := make([]byte, 0, eureka.MaxNameBytes)
	for _, r := range strings.TrimSpace(name) {
		upper = utf8.AppendRune(upper, unicode.ToUpper(r))
	}
	return x[uint8(maphash.Bytes(shardSeed, upper))][string(upper)]
}

func (x *index) all() iter.Seq[*eureka.Instance] {
	return func(yield func(*eureka.Instance) bool) {
		for _, shard := range x {
			for _, group := range shard {
				for _, in := range group {
					if !yield(in) {
						return
					}
				}
			}
		}
	}
}

// edit is the instances that leave a view and those that enter it. One that changes does both.
type edit struct {
	removed map[*eureka.Instance]bool
	added   []*eureka.Instance
}

// with returns the next version. Names appends an instance's names to a list, and arrange orders a changed group.
func (x *index) with(e edit, names func([]string, *eureka.Instance) []string, arrange func([]*eureka.Instance)) *index {
	groups := map[string][]*eureka.Instance{}
	remaining := func(name string) []*eureka.Instance {
		if group, found := groups[name]; found {
			return group
		}
		return slices.DeleteFunc(slices.Clone(x.get(name)), func(in *eureka.Instance) bool { return e.removed[in] })
	}
	var list []string
	for in := range e.removed {
		list = names(list[:0], in)
		for _, name := range list {
			groups[name] = remaining(name)
		}
	}
	for _, in := range e.added {
		list = names(list[:0], in)
		for _, name := range list {
			if group := remaining(name); len(group) == 0 || group[len(group)-1] != in { // A VIP may be listed twice.
				groups[name] = append(group, in)
			}
		}
	}
	if len(groups) == 0 {
		return x
	}

	next := *x
	var copied [len(next)]bool
	for name, group := range groups {
		i := shardOf(name)
		if !copied[i] {
			copied[i], next[i] = true, make(map[string][]*eureka.Instance, len(x[i])+len(groups)/len(next))
			maps.Copy(next[i], x[i])
		}
		if arrange(group); len(group) > 0 {
			next[i][name] = slices.Clip(group) // A caller's append must not write into it.
		} else {
			delete(next[i], name)
		}
	}
	return &next
}
