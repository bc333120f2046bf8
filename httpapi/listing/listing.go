// Package listing keeps list replies encoded and compressed, and always fresh.
//
// The caller hands over the registry's pages as they are now. A page that was there last time is not encoded again,
// so a reply costs work in proportion to what has changed. Nothing is ever served from an older state.
package listing

import (
	"math/rand/v2"
	"sync"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

// Key names one reply that is kept.
type Key struct {
	List    string // any name for the list, such as "delta"
	Name    string // which one, if there are many of the kind
	Format  eureka.Format
	Compact bool
	Gzip    bool
	Array   Array // if not nil, the reply is this in place of Eureka's document
}

// Unkept is the List of a reply that is not worth keeping, because a caller can ask for any number like it.
const Unkept = ""

// Array is a reply that is a plain JSON array, with an item for each instance. It must be comparable.
type Array interface {
	AppendItem([]byte, *eureka.Instance) []byte
}

// Head is what stands before the instances.
type Head struct {
	OneApp  bool // the document is of one application, and has no version or hash
	Version int64
	Counts  eureka.Counts
}

// Reply is a body, in parts that must not be changed.
type Reply struct {
	Parts [][]byte
	Size  int
}

const (
	// Renewals change no page, so lastRenewalTimestamp is brought up to date after about this long.
	renewalLag = time.Minute
	// A reply that nobody has asked for in this long gives its memory back.
	idleLimit = 5 * time.Minute
)

// Cache is the replies that have been asked for lately. The zero value is ready.
type Cache struct {
	mu      sync.Mutex
	lists   map[Key]*list
	sweptAt time.Time
}

// list is one reply, as a row of chunks.
type list struct {
	usedAt time.Time // guarded by the Cache

	mu      sync.Mutex
	head    Head
	chunks  []*chunk
	reply   Reply
	checkAt time.Time // the earliest of the chunks'
}

// Get returns the reply for these pages.
func (c *Cache) Get(now time.Time, key Key, head Head, pages fsm.Pages) Reply {
	l := new(list)
	if len(pages) > 0 && key.List != Unkept { // Any name can be asked for, so empty replies are not kept either.
		l = c.list(now, key)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if head != l.head || !now.Before(l.checkAt) || !l.holds(pages) {
		l.update(now, key, pages)
		l.head, l.reply = head, assemble(key, head, l.chunks)
	}
	return l.reply
}

func (c *Cache) list(now time.Time, key Key) *list {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now.Sub(c.sweptAt) > idleLimit/5 {
		kept := map[Key]*list{}
		for key, l := range c.lists {
			if now.Sub(l.usedAt) < idleLimit {
				kept[key] = l
			}
		}
		c.lists, c.sweptAt = kept, now
	}
	l := c.lists[key]
	if l == nil {
		l = new(list)
		c.lists[key] = l
	}
	l.usedAt = now
	return l
}

func (l *list) holds(pages fsm.Pages) bool {
	if len(pages) != len(l.chunks) {
		return false
	}
	for i, page := range pages {
		if old := l.chunks[i].source; old.first != &page[0] || old.count != len(page) {
			return false
		}
	}
	return true
}

func (l *list) update(now time.Time, key Key, pages fsm.Pages) {
	old := make(map[source]*chunk, len(l.chunks))
	for _, c := range l.chunks {
		old[c.source] = c
	}
	l.chunks, l.checkAt = make([]*chunk, len(pages)), now.Add(idleLimit)
	previous := ""
	for i, page := range pages {
		from := source{&page[0], len(page), previous}
		c := old[from]
		if c != nil && !now.Before(c.checkAt) && c.renewals != renewalsOf(page) {
			c = nil
		}
		if c == nil {
			c = encodePage(key, from, page)
		}
		if !now.Before(c.checkAt) { // Spread out, so that no one reader rebuilds them all.
			c.checkAt = now.Add(renewalLag*3/4 + rand.N(renewalLag/2))
		}
		if c.checkAt.Before(l.checkAt) {
			l.checkAt = c.checkAt
		}
		l.chunks[i], previous = c, page[len(page)-1].App
	}
}
