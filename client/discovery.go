package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/eurekad/eureka"
)

// DiscoveryConfig says what to copy, and how. The zero value copies the whole local region.
type DiscoveryConfig struct {
	// Required makes the start fail unless a server or the backup gives a registry.
	Required bool
	// Backup serves when no server answers at the start. See [BackupFile].
	Backup Backup
	// AllStatuses makes look-ups by application and VIP return the instances that are not UP as well.
	AllStatuses bool

	// Apps narrows the copy to these applications.
	Apps []string
	// VIP narrows the copy to one virtual address, and turns the watch off.
	VIP string
	// Region is the name of the local region, for [View.Region].
	Region string
	// RemoteRegions are fetched too, which turns the watch off. An instance belongs to the one that lists its zone,
	// or whose name is its zone less the last letter, and otherwise to the local region.
	RemoteRegions map[string][]string

	// Interval is the time between fetches where there is no watch. Default 30 s.
	Interval time.Duration
	// DisableWatch polls even a server that has a watch, and DisableDelta makes every poll a full fetch.
	DisableWatch, DisableDelta bool

	// OnRefresh is subscribed before the first fetch. See [Discovery.Subscribe].
	OnRefresh func(Refresh)
	// OnError is called each time that the copy cannot be refreshed.
	OnError func(error)
}

// Refresh is the result of a fetch, or of some events of the watch.
type Refresh struct {
	View    *View
	Changes []Change // since the last Refresh, in every region; there may be none
}

// Source is where the local copy comes from.
type Source string

// The sources. Before the first copy it is "".
const (
	FromWatch  Source = "watch"
	FromPoll   Source = "poll"
	FromBackup Source = "backup"
)

// State says how fresh the local copy is.
type State struct {
	Source Source
	Synced time.Time // when a server last confirmed the copy; zero if none has
	Err    error     // why the last refresh failed, or nil if it worked
}

// Discovery keeps a local copy of the registry. A failed refresh keeps the copy.
type Discovery struct {
	client *Client
	config DiscoveryConfig
	view   atomic.Pointer[View]
	state  atomic.Pointer[State]
	behind atomic.Bool // the backup lacks a change
	stop   context.CancelFunc
	tasks  sync.WaitGroup

	mu        sync.Mutex
	listeners []*func(Refresh) // replaced, never changed
}

// StartDiscovery makes the first fetch, which ctx bounds, and then follows the registry until Close.
func (c *Client) StartDiscovery(ctx context.Context, config DiscoveryConfig) (*Discovery, error) {
	if len(config.Apps) > 0 && (config.VIP != "" || len(config.RemoteRegions) > 0) {
		return nil, errors.New("a copy of some applications cannot also have a VIP or remote regions")
	} else if config.Interval < 0 {
		return nil, errors.New("the interval is negative")
	}
	config.Interval = cmp.Or(config.Interval, 30*time.Second)
	d := &Discovery{client: c, config: config}
	d.view.Store(d.empty())
	d.state.Store(&State{})
	if config.OnRefresh != nil {
		d.Subscribe(config.OnRefresh)
	}

	f := &follower{Discovery: d}
	err := f.poll(ctx)
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	if err != nil {
		if restored := d.restore(lifetime); !restored && config.Required {
			stop()
			return nil, err
		}
		d.fail(err)
	}
	d.stop = stop
	d.tasks.Go(func() { f.run(lifetime, err) })
	if config.Backup != nil {
		d.tasks.Go(func() { d.keepBackup(lifetime) })
	}
	return d, nil
}

// Close stops following the registry, and waits for any listener that is running. The last view stays readable.
func (d *Discovery) Close() {
	d.stop()
	d.tasks.Wait()
	d.saveIfBehind(context.Background())
}

// View returns the local copy as it is now.
func (d *Discovery) View() *View { return d.view.Load() }

// State says how fresh the local copy is.
func (d *Discovery) State() State { return *d.state.Load() }

// Subscribe calls listener after each refresh, until stop is called. Listeners run one at a time and in order, and
// the next refresh waits for them, so they must not call Close.
func (d *Discovery) Subscribe(listener func(Refresh)) (stop func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.listeners = append(slices.Clip(d.listeners), &listener)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.listeners = slices.DeleteFunc(slices.Clone(d.listeners), func(l *func(Refresh)) bool { return l == &listener })
	}
}

// SubscribeStatus calls listener when the servers' view of an instance's status changes, so that a program learns
// that an operator drained it. An absent instance is UNKNOWN; for any other the first call is made at once.
func (d *Discovery) SubscribeStatus(key eureka.Key, listener func(previous, current eureka.Status)) (stop func()) {
	var mu sync.Mutex
	last := eureka.Unknown
	check := func(Refresh) {
		mu.Lock()
		defer mu.Unlock()
		previous := last
		last = eureka.Unknown
		if in := d.View().find(eureka.NewKey(key.App, key.ID)); in != nil {
			last = in.Status
		}
		if last != previous {
			listener(previous, last)
		}
	}
	defer check(Refresh{})
	return d.Subscribe(check)
}

func (d *Discovery) empty() *View {
	blank := emptyView
	blank.allStatuses = d.config.AllStatuses
	local := blank
	local.region, local.remote = d.config.Region, map[string]*View{}
	for region := range d.config.RemoteRegions {
		local.remote[region] = &blank
	}
	return &local
}

func (d *Discovery) draft() *draft { return newDraft(d.View(), d.config.RemoteRegions) }

func (d *Discovery) replace(list eureka.Applications, source Source) {
	view, changes := d.draft().replace(d.empty(), list)
	d.publish(view, changes, source)
}

func (d *Discovery) publish(view *View, changes []Change, source Source) {
	changed := d.view.Swap(view) != view
	state := State{Source: source}
	if source != FromBackup {
		state.Synced = time.Now()
		if changed {
			d.behind.Store(true)
		}
		if d.State().Err != nil {
			d.client.config.Logger.Info("the copy of the registry is fresh again")
		}
	}
	d.state.Store(&state)

	d.mu.Lock()
	listeners := d.listeners
	d.mu.Unlock()
	for _, listener := range listeners {
		(*listener)(Refresh{view, changes})
	}
}

func (d *Discovery) fail(err error) {
	state := d.State()
	if state.Err == nil {
		d.client.config.Logger.Warn("cannot refresh the copy of the registry", "error", err)
	}
	state.Err = err
	d.state.Store(&state)
	if d.config.OnError != nil {
		d.config.OnError(err)
	}
}
