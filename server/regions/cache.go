package regions

import (
	"maps"
	"time"
)

// idleLimit is how long a merged list is kept up after it was last asked for.
const idleLimit = 5 * time.Minute

// idleCache holds what has been asked for lately. Its owner guards it.
type idleCache[K comparable, V any] struct {
	entries map[K]*idleEntry[V]
	sweptAt time.Time
}

type idleEntry[V any] struct {
	value  V
	usedAt time.Time
}

func (c *idleCache[K, V]) get(key K, create func() V) V {
	now := time.Now()
	if c.entries == nil {
		c.entries = map[K]*idleEntry[V]{}
	}
	if now.Sub(c.sweptAt) > idleLimit {
		maps.DeleteFunc(c.entries, func(_ K, e *idleEntry[V]) bool { return now.Sub(e.usedAt) > idleLimit })
		c.sweptAt = now
	}
	e := c.entries[key]
	if e == nil {
		e = &idleEntry[V]{value: create()}
		c.entries[key] = e
	}
	e.usedAt = now
	return e.value
}
