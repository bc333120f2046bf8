package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"example.com/eurekad/eureka"
)

// Register registers an instance once. [Client.StartRegistration] also keeps it alive.
func (c *Client) Register(ctx context.Context, in *eureka.Instance) error {
	if _, err := in.AsRegistration(); err != nil {
		return err
	}
	path, err := joinPath("apps", eureka.AppName(in.App))
	if err != nil {
		return err
	}
	request := Request{Method: http.MethodPost, Path: path, Body: eureka.JSON.AppendInstance(nil, in)}
	_, err = c.send(ctx, call{Request: request, name: "register", read: refusePage, faults: []int{http.StatusNotFound}})
	return err
}

// Heartbeat renews an instance's lease. After [ErrNotFound] the instance must register again.
func (c *Client) Heartbeat(ctx context.Context, in *eureka.Instance) error {
	query := url.Values{"status": {in.Status.String()}}
	if in.LastDirty > 0 {
		query.Set("lastDirtyTimestamp", strconv.FormatInt(in.LastDirty, 10))
	}
	return c.write(ctx, "heartbeat", http.MethodPut, in.Key(), "", query)
}

// Cancel deregisters an instance.
func (c *Client) Cancel(ctx context.Context, key eureka.Key) error {
	return c.write(ctx, "cancel", http.MethodDelete, key, "", nil)
}

// SetOverride gives an instance a status that outlasts its heartbeats, usually [eureka.OutOfService].
func (c *Client) SetOverride(ctx context.Context, key eureka.Key, status eureka.Status) error {
	return c.write(ctx, "set_override", http.MethodPut, key, "/status", url.Values{"value": {status.String()}})
}

// DeleteOverride ends an override, and gives the instance a status. With [eureka.Unknown] that is the one which it
// reports itself: at once on eurekad, and from its next heartbeat on Eureka.
func (c *Client) DeleteOverride(ctx context.Context, key eureka.Key, status eureka.Status) error {
	query := url.Values{}
	if status != eureka.Unknown {
		query.Set("value", status.String())
	}
	return c.write(ctx, "delete_override", http.MethodDelete, key, "/status", query)
}

// SetMetadata sets some keys of an instance's metadata, until the instance next registers.
func (c *Client) SetMetadata(ctx context.Context, key eureka.Key, values map[string]string) error {
	if err := eureka.NewMetadata(values).Check(); err != nil {
		return err
	}
	query := url.Values{}
	for name, value := range values {
		query.Set(name, value)
	}
	return c.write(ctx, "metadata", http.MethodPut, key, "/metadata", query)
}

func (c *Client) write(ctx context.Context, name, method string, key eureka.Key, suffix string, query url.Values) error {
	path, err := joinPath("apps", eureka.AppName(key.App), key.ID)
	if err == nil {
		request := Request{Method: method, Path: withQuery(path+suffix, query)}
		_, err = c.send(ctx, call{Request: request, name: name, read: refusePage})
	}
	return err
}

// refusePage keeps a web server that answers every path with a page from passing for a registry.
func refusePage(response *http.Response) error {
	if strings.Contains(response.Header.Get("Content-Type"), "html") {
		if n, _ := response.Body.Read(make([]byte, 1)); n > 0 {
			return errors.New("the reply is a web page, not a registry's")
		}
	}
	return nil
}

// joinPath refuses the names with which a path would name something else.
func joinPath(path string, names ...string) (string, error) {
	for _, name := range names {
		if name = strings.TrimSpace(name); name == "" || name == "." || name == ".." {
			return "", fmt.Errorf("%q cannot be the name of an application, instance or VIP", name)
		}
		path += "/" + url.PathEscape(name)
	}
	return path, nil
}

func withQuery(path string, query url.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}
