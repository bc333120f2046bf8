package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/httpapi/listing"
	"example.com/eurekad/server"
)

const (
	maxWatchers = 100_000
	// keepAlive is short enough for proxies, and tells a narrowed stream how far the registry has come.
	keepAlive = 15 * time.Second
	// A watcher that takes longer over one write is dropped.
	watchWriteTimeout = 10 * time.Second
	// briefInterval is the least time between the events of a brief stream.
	briefInterval = 250 * time.Millisecond
)

// watcher is one stream of server-sent events.
type watcher struct {
	*Call
	apps     []string // sorted; none for all
	brief    bool     // it is told only that something has changed
	revision uint64   // it has been told all up to here
}

func watch(c *Call) error {
	defer c.api.watchers.Add(-1)
	if c.api.watchers.Add(1) > maxWatchers {
		return errOverloaded
	}
	w := watcher{Call: c, apps: c.Apps(), brief: c.Request.URL.Query().Has("brief")}

	var stranded <-chan struct{}
	if mode, _ := c.mode(); mode == server.Strict { // It would pass off a still picture as a quiet registry.
		stranded = c.Server.Stranded()
	}
	if err := c.Read(); err != nil {
		return err
	}
	header := c.Writer.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no") // or nginx holds events back
	if err := w.open(); err == nil && c.Request.Method != http.MethodHead {
		w.follow(stranded)
	}
	return nil
}

// open resumes where the client left off if all that followed is known, and otherwise sends a snapshot.
func (w *watcher) open() error {
	current := w.Server.State().Summary().Revision
	w.SetRevision(current)
	_ = w.Start(http.StatusOK)
	if w.brief {
		w.revision = current
		return w.sendRevision()
	}
	cluster := w.header(eureka.ClusterHeader)
	ours := cluster == "" || cluster == w.Server.Cluster().Identity()
	if last, err := strconv.ParseUint(w.header("Last-Event-Id"), 10, 64); err == nil && last <= current && ours {
		if _, _, err := w.Server.UpdatesAfter(last); err == nil {
			w.revision = last
			return w.flush()
		}
	}

	key, list := listing.Key{List: fullList, Format: eureka.JSON}, w.Server.State().Full()
	if len(w.apps) > 0 {
		key.List, list = listing.Unkept, w.Server.State().Apps(w.apps...)
		for record := range list.Pages.All() {
			list.Counts[record.Status]++
		}
	}
	w.revision = list.Revision
	fmt.Fprintf(w.Writer, "event: %s\nid: %d\ndata: ", eureka.EventSnapshot, w.revision)
	if err := w.writeReply(w.api.lists.Get(time.Now(), key, listing.Head{Version: int64(w.revision), Counts: list.Counts}, list.Pages)); err != nil {
		return err
	}
	fmt.Fprint(w.Writer, "\n\n")
	return w.flush()
}

func (w *watcher) follow(stranded <-chan struct{}) {
	tick, left := time.Tick(keepAlive), w.Request.Context().Done()
	for {
		updates, more, err := w.Server.UpdatesAfter(w.revision)
		if err != nil || w.send(updates) != nil {
			return // It is too slow. It may come back for a snapshot.
		}
		select {
		case <-more:
		case <-tick:
			w.extendWrite(watchWriteTimeout)
			if fmt.Fprintf(w.Writer, "id: %d\n\n", w.revision); w.flush() != nil {
				return
			}
		case <-stranded:
			return
		case <-w.api.closing:
			return
		case <-left:
			return
		}
	}
}

func (w *watcher) send(updates []*server.Update) error {
	sent := false
	for _, u := range updates {
		w.revision = u.Record.Revision
		if _, wanted := slices.BinarySearch(w.apps, u.Record.App); !wanted && len(w.apps) > 0 {
			continue
		}
		if sent = true; w.brief {
			continue
		}
		w.extendWrite(watchWriteTimeout)
		if _, err := w.Writer.Write(encodeUpdate(u)); err != nil {
			return err
		}
	}
	switch {
	case !sent:
		return nil
	case w.brief:
		defer time.Sleep(briefInterval) // The changes that come meanwhile make one event.
		return w.sendRevision()
	}
	return w.flush()
}

func (w *watcher) sendRevision() error {
	w.extendWrite(watchWriteTimeout)
	fmt.Fprintf(w.Writer, "event: revision\nid: %[1]d\ndata: %[1]d\n\n", w.revision)
	return w.flush()
}

// flush also ends the write's deadline, which in HTTP/2 would reset a stream that is only waiting.
func (w *watcher) flush() error {
	control := http.NewResponseController(w.Writer)
	return cmp.Or(control.Flush(), control.SetWriteDeadline(time.Time{}))
}

func encodeUpdate(u *server.Update) []byte {
	if text := u.Encoded.Load(); text != nil {
		return *text
	}
	text := fmt.Appendf(make([]byte, 0, 1280), "event: %s\nid: %d\ndata: ", u.Event, u.Record.Revision)
	text = append(eureka.JSON.AppendInstance(text, &u.Record.Instance), "\n\n"...) // JSON escapes every line end.
	u.Encoded.Store(&text)
	return text
}
