package regions

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

// remote is the copy of one region.
type remote struct {
	name    string
	apps    map[string]bool // empty for all
	config  Config
	log     *slog.Logger
	client  *client.Client
	state   *fsm.State
	started time.Time
	// epoch is added to the copy's revision, so that a delta's version is not used again after a restart.
	epoch int64

	discovery atomic.Pointer[client.Discovery] // nil until the first fetch has ended, well or not
}

// A name is also that of a file.
var regionName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,99}$`)

func newRemote(region Region, config Config) (*remote, error) {
	now := time.Now()
	r := &remote{
		name: strings.ToLower(region.Name), apps: map[string]bool{}, config: config, log: config.Log.With("region", region.Name),
		state: fsm.New(), started: now, epoch: now.UnixMilli(),
	}
	if !regionName.MatchString(r.name) || r.name == eureka.NoRegion {
		return nil, errors.New(`a name is letters, digits, "-", "_" and ".", and not "` + eureka.NoRegion + `"`)
	}
	for _, app := range region.Apps {
		r.apps[eureka.AppName(app)] = true
	}
	var err error
	r.client, err = client.New(client.Config{Servers: region.URLs, Logger: r.log, HTTPClient: &http.Client{Transport: ownRegionOnly{}}})
	return r, err
}

// ownRegionOnly makes each fetch ask for the server's own instances alone. The watch never has others.
type ownRegionOnly struct{}

func (ownRegionOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.RawQuery = "regions=" + eureka.NoRegion
	return http.DefaultTransport.RoundTrip(request)
}

func (r *remote) follow(ctx context.Context) {
	discovery, err := r.client.StartDiscovery(ctx, client.DiscoveryConfig{
		Interval: r.config.Interval, Backup: client.BackupFile(filepath.Join(r.config.Dir, r.name+".json")),
		OnRefresh: func(refresh client.Refresh) { r.apply(refresh.Changes) },
	})
	if err != nil {
		r.log.Error("cannot follow a region", "error", err)
		return
	}
	defer discovery.Close()
	r.discovery.Store(discovery)
	for tick := time.Tick(time.Second); ; r.apply(nil) { // Changes age out of the delta while none come, too.
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// apply takes changes into the copy. The first fetch puts every instance into the delta, so a client that comes from
// another node can only have too many, which the hash shows.
func (r *remote) apply(changes []client.Change) {
	var instances []eureka.Instance
	for _, change := range changes {
		in := *change.Instance
		if len(r.apps) > 0 && !r.apps[in.App] {
			continue
		}
		_, invalid := in.AsRegistration()
		if invalid != nil && !change.Gone() { // It could make a whole list unreadable.
			r.log.Warn("an instance of a remote region is left out", "app", in.App, "id", in.ID, "error", invalid)
		}
		if in.Action = min(in.Action, eureka.Modified); invalid != nil || change.Gone() {
			in.Action = eureka.Deleted
		}
		instances = append(instances, in)
	}
	now := time.Since(r.started)
	r.state.Mirror(instances, now, now-r.config.Retention)
}
