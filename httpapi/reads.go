package httpapi

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi/listing"
	"example.com/eurekad/server"
	"example.com/eurekad/server/regions"
)

// beginRead chooses the form of the reply, and makes the state fresh.
func (c *Call) beginRead(list string) (listing.Key, error) {
	format, err := c.replyFormat()
	if err != nil {
		return listing.Key{}, err
	}
	return listing.Key{List: list, Format: format, Compact: c.wantsCompact()}, c.Read()
}

// beginFetch is beginRead for the lists that are rate-limited.
func (c *Call) beginFetch(list string) (listing.Key, error) {
	if !c.api.limiter.allowFetch(c.header(agentHeader), list == fullList) {
		return listing.Key{}, errRateLimited
	}
	return c.beginRead(list)
}

const fullList = "full"

func getFull(c *Call) error {
	key, err := c.beginFetch(fullList)
	if err != nil {
		return err
	}
	key.Gzip = c.acceptsGzip()
	if view := c.regions(); view != nil {
		return c.sendMerged(key, view, view.Full)
	}
	return c.sendRegistry(key, c.Server.State().Full())
}

func getDelta(c *Call) error {
	key, err := c.beginFetch("delta")
	if err != nil {
		return err
	}
	list, err := c.Server.Delta()
	if err != nil {
		return err
	}
	key.Gzip = c.acceptsGzip()
	if view := c.regions(); view != nil {
		return c.sendMerged(key, view, view.Delta)
	}
	return c.sendRegistry(key, list)
}

// sendRegistry sends a full list or a delta, the only replies that stock compresses.
func (c *Call) sendRegistry(key listing.Key, list fsm.List) error {
	c.SetRevision(list.Revision)
	return c.sendList(key, listing.Head{Version: int64(list.Revision), Counts: list.Counts}, list.Pages)
}

var errNoSuchApp = fmt.Errorf("%w of that application", server.ErrNotFound)

func getApp(c *Call) error {
	key, err := c.beginFetch("application")
	if err != nil {
		return err
	}
	return c.withKey(func(named eureka.Key) error {
		list := c.Server.State().Apps(named.App)
		if view := c.fallback(); view == nil { // Otherwise the watch cannot go on from here; see sendMerged.
			c.SetRevision(list.Revision)
		} else if len(list.Pages) == 0 {
			list.Pages = view.App(named.App)
		}
		if key.Name = named.App; len(list.Pages) == 0 {
			return errNoSuchApp
		}
		return c.sendList(key, listing.Head{OneApp: true}, list.Pages)
	})
}

func getVIP(secure bool) func(*Call) error {
	name := "vip, secure " + strconv.FormatBool(secure)
	return func(c *Call) error {
		key, err := c.beginRead(name)
		if err != nil {
			return err
		}
		key.Name = c.key.ID
		if view := c.regions(); view != nil {
			return c.sendMerged(key, view, func() (regions.List, error) { return view.VIP(key.Name, secure) })
		}
		list := c.Server.State().VIP(key.Name, secure)
		c.SetRevision(list.Revision)
		return c.sendList(key, listing.Head{Version: -1, Counts: list.Counts}, list.Pages)
	}
}

func getInstance(c *Call) error {
	key, err := c.beginRead("")
	if err != nil {
		return err
	}
	return c.withKey(func(named eureka.Key) error {
		record, revision := c.Server.State().Find(named)
		if c.rawApp == "" {
			record, revision = c.Server.State().FindID(named.ID)
		}
		if c.SetRevision(revision); record == nil {
			record = c.fallback().Instance(named)
		}
		if record == nil {
			return server.ErrNotFound
		}
		in := record.Current()
		return c.Send(http.StatusOK, key.Format.MediaType(), key.Format.AppendInstance(make([]byte, 0, 1536), &in))
	})
}

var (
	mediaTypes = [...][]string{eureka.XML: {eureka.XML.MediaType()}, eureka.JSON: {eureka.JSON.MediaType()}}
	gzipCoding = []string{"gzip"}
)

// SendArray sends a JSON array of instances, which is kept encoded under a name unless that is listing.Unkept.
func (c *Call) SendArray(name string, array listing.Array, pages fsm.Pages) error {
	return c.sendList(listing.Key{List: name, Format: eureka.JSON, Gzip: c.acceptsGzip(), Array: array}, listing.Head{}, pages)
}

func (c *Call) sendList(key listing.Key, head listing.Head, pages fsm.Pages) error {
	reply := c.api.lists.Get(time.Now(), key, head, pages)
	header := c.Writer.Header()
	header["Content-Type"], header["Content-Length"] = mediaTypes[key.Format], []string{strconv.Itoa(reply.Size)}
	if key.Gzip {
		header["Content-Encoding"] = gzipCoding
	}
	_ = c.Start(http.StatusOK)
	_ = c.writeReply(reply) // A client that has left needs nothing more.
	return nil
}
