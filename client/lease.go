package client

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"example.com/eurekad/eureka"
)

const (
	updateBurst = 5
	// longestRetry keeps an instance with a long lease from staying unregistered long after an outage.
	longestRetry = 30 * time.Second
)

// leaseKeeper is the one goroutine that speaks for a Registration, so its calls cannot overtake each other.
type leaseKeeper struct {
	*Registration
	limiter               *rate.Limiter
	sendRetry, renewRetry *backoff.ExponentialBackOff
	send, renew           <-chan time.Time // nil when that is not planned
	accepted              eureka.Instance  // what the servers have; zero if nothing
}

func newLeaseKeeper(r *Registration) *leaseKeeper {
	return &leaseKeeper{
		Registration: r, limiter: rate.NewLimiter(rate.Every(r.config.UpdateInterval), updateBurst),
		sendRetry: newBackoff(longestRetry), renewRetry: newBackoff(longestRetry),
	}
}

func renewalInterval(in *eureka.Instance) time.Duration {
	return time.Duration(cmp.Or(in.Lease.RenewalInterval, eureka.DefaultRenewalInterval)) * time.Second
}

// run goes on renewing what the servers have while a change waits or is refused.
func (l *leaseKeeper) run(ctx context.Context) {
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-l.dirty:
			if l.send == nil {
				l.send = time.After(l.limiter.Reserve().Delay())
			}
			continue
		case <-l.send:
			err = l.register(ctx)
		case <-l.renew:
			if err = l.heartbeat(ctx); err == nil && l.send != nil {
				continue // The change that waits decides whether all is well.
			}
		}
		if ctx.Err() == nil {
			l.report(err)
		}
	}
}

func (l *leaseKeeper) register(ctx context.Context) error {
	select {
	case <-l.dirty: // This registration carries every change so far.
	default:
	}
	in, start := l.Instance(), time.Now()
	if err := l.client.Register(ctx, &in); err != nil {
		l.send = retryWithin(l.sendRetry, &in)
		return err
	}
	l.sendRetry.Reset()
	l.accepted, l.send = in, nil
	l.renewed(start)
	return nil
}

func (l *leaseKeeper) heartbeat(ctx context.Context) error {
	start := time.Now()
	err := l.client.Heartbeat(ctx, &l.accepted)
	switch {
	case err == nil:
		l.renewed(start)
	case errors.Is(err, ErrNotFound):
		l.mu.Lock()
		l.set(l.instance) // A new stamp, so that no older record wins.
		l.mu.Unlock()
		l.accepted, l.renew = eureka.Instance{}, nil
		return l.register(ctx)
	default:
		l.renew = retryWithin(l.renewRetry, &l.accepted)
	}
	return err
}

func (l *leaseKeeper) renewed(at time.Time) {
	l.renewRetry.Reset()
	l.renew = time.After(time.Until(at.Add(renewalInterval(&l.accepted))))
}

func retryWithin(retry *backoff.ExponentialBackOff, in *eureka.Instance) <-chan time.Time {
	retry.MaxInterval = min(renewalInterval(in)*2/3, longestRetry) // Jitter adds up to a half.
	return time.After(retry.NextBackOff())
}

// leave cancels even what seems never to have been registered: a reply may have been lost.
func (l *leaseKeeper) leave(ctx context.Context) error {
	l.mu.Lock()
	l.closed = true
	in := l.instance
	if in.Status = eureka.Down; !l.config.KeepOnClose {
		l.set(in)
	}
	l.mu.Unlock()
	l.notify()
	if l.config.KeepOnClose {
		return nil
	}
	if l.accepted.ID != "" && l.register(ctx) == nil && l.config.Linger > 0 {
		lingering, stop := context.WithTimeout(ctx, l.config.Linger)
		defer stop()
		l.run(lingering)
	}
	if err := l.client.Cancel(ctx, in.Key()); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}
