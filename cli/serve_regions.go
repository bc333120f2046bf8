package cli

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"example.com/eurekad/httpapi"
	"example.com/eurekad/server"
	"example.com/eurekad/server/regions"
)

func regionsAddition(f *pflag.FlagSet) addition {
	var config regions.Config
	var set *regions.Set
	urls := f.StringArray("remote-region", nil, "another region's registry to follow, as `NAME=URL[,URL]`; repeatable")
	apps := f.StringArray("remote-region-apps", nil, "the only applications to take from a region, as `NAME=APP[,APP]`; repeatable")
	f.BoolVar(&config.Fallback, "remote-region-fallback", false, "add the remote regions to reads that name none, like Eureka's transparent fallback")
	f.DurationVar(&config.Interval, "remote-region-interval", 30*time.Second, "time between fetches from a region that runs Eureka")
	return addition{
		configure: func(node *server.Config, api *httpapi.Config) (err error) {
			if config.Regions, err = parseRegions(*urls, *apps); err != nil || len(config.Regions) == 0 {
				return err
			}
			if config.Interval < time.Second {
				return errors.New("--remote-region-interval must be 1s or more")
			}
			config.Retention, config.Dir, config.Log = node.DeltaRetention, filepath.Join(node.Cluster.DataDir, "regions"), api.Log
			if set, err = regions.New(config); err != nil {
				return fmt.Errorf("--remote-region: %w", err)
			}
			api.Regions = set
			return nil
		},
		attach: func(node *server.Server, _ *httpapi.API) error {
			if set != nil {
				node.Attach(server.Extension{Name: "regions", Run: set.Run})
			}
			return nil
		},
	}
}

func parseRegions(urlFlags, appFlags []string) (parsed []regions.Region, err error) {
	urls, err := namedLists(urlFlags)
	if err != nil {
		return nil, fmt.Errorf("--remote-region: %w", err)
	}
	apps, err := namedLists(appFlags)
	if err != nil {
		return nil, fmt.Errorf("--remote-region-apps: %w", err)
	}
	for name := range apps {
		if urls[name] == nil {
			return nil, fmt.Errorf("--remote-region-apps names the region %q, and --remote-region does not", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(urls)) {
		parsed = append(parsed, regions.Region{Name: name, URLs: urls[name], Apps: apps[name]})
	}
	return parsed, nil
}

// namedLists reads values such as a=x,y,b=z. Its errors quote no item, which may be a URL with a password.
func namedLists(values []string) (map[string][]string, error) {
	lists := map[string][]string{}
	for _, value := range values {
		name := ""
		for _, item := range listItems([]string{value}) {
			if before, after, found := strings.Cut(item, "="); found && !strings.ContainsAny(before, ":/@") {
				name, item = strings.ToLower(strings.TrimSpace(before)), strings.TrimSpace(after)
			}
			if name == "" || item == "" {
				return nil, errors.New("want a region's name, then =, then a list")
			}
			lists[name] = append(lists[name], item)
		}
	}
	return lists, nil
}

func regionTable(status regions.Status) table {
	rows := table{{"REGION", "REACHABLE", "INSTANCES", "SOURCE", "SYNCED", "ERROR"}}
	for _, r := range status.Regions {
		rows = append(rows, []any{r.Name, yesOrNo(r.Reachable), r.Instances, r.Source, ago(r.Synced), r.Error})
	}
	return rows
}
