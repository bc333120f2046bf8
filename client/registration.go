package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/eurekad/eureka"
)

// RegistrationConfig says how to keep an instance registered. The lease's terms are in the instance.
type RegistrationConfig struct {
	// Required makes the start fail unless the first registration succeeds.
	Required bool

	// Health gives the status: before the first registration, and then every HealthInterval (default 10 s), which
	// is also its deadline. An error means DOWN.
	Health         func(context.Context) (eureka.Status, error)
	HealthInterval time.Duration
	// MapStatus has the last word on each new status, from Health or from the program. To ignore one it returns
	// current. It must not call the Registration.
	MapStatus func(current, proposed eureka.Status) eureka.Status
	// OnStatus is called, in order, after each change of the instance's own status. For the servers' view of it,
	// see [Discovery.SubscribeStatus].
	OnStatus func(previous, current eureka.Status)

	// UpdateInterval spaces out changes after a burst of five. A change that waits is merged, never lost. Default 1 s.
	UpdateInterval time.Duration

	// Linger is how long Close leaves the instance DOWN before it cancels it.
	Linger time.Duration
	// KeepOnClose leaves the instance as it is, until its lease ends or its successor takes over its id.
	KeepOnClose bool
}

// Registration keeps one instance registered.
type Registration struct {
	client *Client
	config RegistrationConfig
	dirty  chan struct{}
	close  func() error

	mu        sync.Mutex
	instance  eureka.Instance
	err       error
	closed    bool
	unheard   [][2]eureka.Status // changes that OnStatus has yet to hear
	notifying bool
}

// StartRegistration registers an instance, which ctx bounds, and then renews it until Close. A registration that
// fails is retried, and one that a server has lost is made again.
func (c *Client) StartRegistration(ctx context.Context, in eureka.Instance, config RegistrationConfig) (*Registration, error) {
	if min(config.HealthInterval, config.UpdateInterval) < 0 {
		return nil, errors.New("an interval is negative")
	}
	config.HealthInterval = cmp.Or(config.HealthInterval, 10*time.Second)
	config.UpdateInterval = cmp.Or(config.UpdateInterval, time.Second)
	in.App, in.Status, in.DataCenter.Name = eureka.AppName(in.App), cmp.Or(in.Status, eureka.Up), cmp.Or(in.DataCenter.Name, eureka.MyOwn)
	if in.Zone() == "" && c.config.Zone != "" {
		in.Metadata = in.Metadata.With("zone", c.config.Zone)
	}
	if err := checkInstance(&in); err != nil {
		return nil, err
	}
	in.LastDirty = time.Now().UnixMilli()
	r := &Registration{client: c, config: config, instance: in, dirty: make(chan struct{}, 1)}
	if config.Health != nil {
		r.checkHealth(ctx)
	}

	l := newLeaseKeeper(r)
	err := l.register(ctx)
	if err != nil && config.Required {
		return nil, err
	}
	r.report(err)
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	var tasks sync.WaitGroup
	tasks.Go(func() { l.run(lifetime) })
	if config.Health != nil {
		tasks.Go(func() {
			for sleep(lifetime, config.HealthInterval) {
				r.checkHealth(lifetime)
			}
		})
	}
	r.close = sync.OnceValue(func() error {
		stop()
		tasks.Wait()
		return l.leave(context.WithoutCancel(ctx))
	})
	return r, nil
}

// checkInstance also refuses a lease that would run out between heartbeats.
func checkInstance(in *eureka.Instance) error {
	checked, err := in.AsRegistration()
	if err != nil {
		return err
	}
	if interval := renewalInterval(in); time.Duration(checked.Lease.Duration)*time.Second <= interval {
		return fmt.Errorf("a lease of %d s must be longer than its renewal interval of %v", checked.Lease.Duration, interval)
	}
	_, err = joinPath("", in.App, in.ID)
	return err
}

// Close marks the instance DOWN, and cancels it. Health and OnStatus must not call it.
func (r *Registration) Close() error { return r.close() }

// Instance returns the instance as the program last set it.
func (r *Registration) Instance() eureka.Instance {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.instance
}

// Err returns why the last registration or heartbeat failed, or nil if it worked.
func (r *Registration) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// SetStatus changes the instance's status, until Health says otherwise.
func (r *Registration) SetStatus(status eureka.Status) error {
	return r.Update(func(in *eureka.Instance) { in.Status = status })
}

// SetMetadata sets one key of the instance's metadata.
func (r *Registration) SetMetadata(key, value string) error {
	return r.Update(func(in *eureka.Instance) { in.Metadata = in.Metadata.With(key, value) })
}

// Update changes anything but the application and id. The change is sent in the background, and retried until a
// server has it. After an error nothing has changed. Change must not call the Registration.
func (r *Registration) Update(change func(*eureka.Instance)) error {
	defer r.notify()
	r.mu.Lock()
	defer r.mu.Unlock()
	next := r.instance
	change(&next)
	if next.Status != r.instance.Status && r.config.MapStatus != nil {
		next.Status = r.config.MapStatus(r.instance.Status, next.Status)
	}
	switch {
	case r.closed:
		return errors.New("the registration is closed")
	case next == r.instance:
		return nil
	case next.Key() != r.instance.Key():
		return fmt.Errorf("%s cannot become %s: start another registration", r.instance.Key(), next.Key())
	}
	err := checkInstance(&next)
	if err == nil {
		r.set(next)
	}
	return err
}

// set needs mu. Servers keep the registration with the later stamp, so that rises even if the clock steps back.
func (r *Registration) set(next eureka.Instance) {
	if next.Status != r.instance.Status && r.config.OnStatus != nil {
		r.unheard = append(r.unheard, [2]eureka.Status{r.instance.Status, next.Status})
	}
	next.LastDirty = max(time.Now().UnixMilli(), r.instance.LastDirty+1)
	r.instance = next
	signal(r.dirty)
}

// notify calls OnStatus from one goroutine at a time and without the lock, so that it may change the instance.
func (r *Registration) notify() {
	r.mu.Lock()
	for !r.notifying && len(r.unheard) > 0 {
		change := r.unheard[0]
		r.unheard, r.notifying = r.unheard[1:], true
		r.mu.Unlock()
		r.config.OnStatus(change[0], change[1])
		r.mu.Lock()
		r.notifying = false
	}
	r.mu.Unlock()
}

func (r *Registration) checkHealth(ctx context.Context) {
	bounded, cancel := context.WithTimeout(ctx, r.config.HealthInterval)
	defer cancel()
	status, err := r.config.Health(bounded)
	if ctx.Err() != nil {
		return
	}
	if err != nil || !status.Valid() {
		status = eureka.Down
	}
	before := r.Instance()
	if r.SetStatus(status) == nil && err != nil && r.Instance().Status != before.Status {
		r.client.config.Logger.Warn("the health check failed", "instance", before.Key().String(), "error", err)
	}
}

// report logs only the start and the end of a run of failures.
func (r *Registration) report(err error) {
	r.mu.Lock()
	previous, key := r.err, r.instance.Key().String()
	r.err = err
	r.mu.Unlock()
	if err != nil && previous == nil {
		r.client.config.Logger.Warn("cannot register or renew; still trying", "instance", key, "error", err)
	} else if err == nil && previous != nil {
		r.client.config.Logger.Info("the registration works again", "instance", key)
	}
}
