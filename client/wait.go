package client

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// firstRetry is about the time that eurekad needs for a new leader.
const firstRetry = 200 * time.Millisecond

// newBackoff returns pauses that double up to about limit, each varied by half so that a fleet does not move as one.
func newBackoff(limit time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: min(firstRetry, limit), MaxInterval: limit, Multiplier: 2, RandomizationFactor: 0.5,
	}
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return ctx.Err() == nil
	}
}

// signal leaves a token in a channel with room for one, unless one is waiting.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
