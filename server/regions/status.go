package regions

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/eurekad/client"
)

// Status is this node's account of the regions that it follows.
type Status struct {
	Fallback bool           `json:"fallback"`
	Regions  []RegionStatus `json:"regions"`
}

// RegionStatus describes the copy of one region.
type RegionStatus struct {
	Name      string        `json:"name"`
	URLs      []string      `json:"urls"` // without credentials
	Apps      []string      `json:"apps,omitempty"`
	Reachable bool          `json:"reachable"`
	Source    client.Source `json:"source"`
	Synced    time.Time     `json:"synced,omitzero"` // when the region last confirmed the copy
	Instances int           `json:"instances"`
	Error     string        `json:"error,omitempty"`
}

// Status describes every region.
func (s *Set) Status() Status {
	status := Status{Fallback: s.fallback}
	for _, r := range s.remotes {
		status.Regions = append(status.Regions, r.status())
	}
	return status
}

func (r *remote) status() RegionStatus {
	status := RegionStatus{Name: r.name, Apps: slices.Sorted(maps.Keys(r.apps)), Instances: r.state.Summary().Counts.Total()}
	status.URLs, _ = r.client.Servers(context.Background()) // Only DNS can fail.
	slices.Sort(status.URLs)
	if discovery := r.discovery.Load(); discovery != nil {
		state := discovery.State()
		status.Source, status.Synced, status.Reachable = state.Source, state.Synced, state.Err == nil
		if state.Err != nil {
			status.Error = state.Err.Error()
		}
	}
	return status
}
