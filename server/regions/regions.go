// Package regions keeps copies of other regions' registries, and merges them with the local one.
//
// Every node follows every region by itself, outside the log. A copy is only ever served: it is never replicated,
// watched or bridged, and a region is asked only for its own instances, so regions that follow each other do not loop.
//
// Call New, and run Run for as long as the node.
package regions

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/eurekad/fsm"
)

// Config is the regions to follow.
type Config struct {
	Regions []Region
	// Fallback adds every region to reads that name none, as Eureka's transparent fallback does.
	Fallback bool
	// Interval is the time between fetches from a region that has no watch.
	Interval time.Duration
	// Retention is how long a change stays in a delta.
	Retention time.Duration
	// Dir keeps the last copies, for a start while a region is down.
	Dir string
	Log *slog.Logger
}

// Region is one remote region.
type Region struct {
	Name string
	URLs []string // its servers, eurekad's or Eureka's
	Apps []string // if not empty, the only applications that are taken from it
}

// Set is the regions that a node follows.
type Set struct {
	fallback bool
	remotes  []*remote // by name, which is also their precedence

	mu    sync.Mutex
	views idleCache[uint64, *View] // by a bit for each remote
}

// maxRegions is how many a view's key has bits for.
const maxRegions = 64

// New checks the settings. It contacts no region, and its errors quote no URL.
func New(config Config) (*Set, error) {
	if len(config.Regions) > maxRegions {
		return nil, fmt.Errorf("there are %d regions, and the limit is %d", len(config.Regions), maxRegions)
	}
	s := &Set{fallback: config.Fallback}
	for _, region := range config.Regions {
		r, err := newRemote(region, config)
		if err != nil {
			return nil, fmt.Errorf("region %.40q: %w", region.Name, err)
		}
		s.remotes = append(s.remotes, r)
	}
	slices.SortFunc(s.remotes, func(a, b *remote) int { return strings.Compare(a.name, b.name) })
	return s, nil
}

// Run follows the regions until ctx ends.
func (s *Set) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	for _, r := range s.remotes {
		tasks.Go(func() { r.follow(ctx) })
	}
	tasks.Wait()
}

// Named returns the view of the local registry with the regions in a comma-separated list. Like Eureka, it passes over
// names that it does not know. It is nil if none is left.
func (s *Set) Named(local *fsm.State, names string) *View {
	var chosen uint64
	for name := range strings.SplitSeq(names, ",") {
		name = strings.TrimSpace(name)
		if i := slices.IndexFunc(s.remotes, func(r *remote) bool { return strings.EqualFold(r.name, name) }); i >= 0 {
			chosen |= 1 << i
		}
	}
	return s.view(local, chosen)
}

// Unnamed returns the view for a read that names no region, which is nil without fallback.
func (s *Set) Unnamed(local *fsm.State) *View {
	if !s.fallback {
		return nil
	}
	return s.view(local, 1<<len(s.remotes)-1)
}

func (s *Set) view(local *fsm.State, chosen uint64) *View {
	if chosen == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.views.get(chosen, func() *View {
		var remotes []*remote
		for i, r := range s.remotes {
			if chosen&(1<<i) != 0 {
				remotes = append(remotes, r)
			}
		}
		return newView(local, remotes)
	})
}
