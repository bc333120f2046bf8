package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"example.com/eurekad/eureka"
)

// Applications fetches the whole registry, with the instances of any remote regions named.
func (c *Client) Applications(ctx context.Context, regions ...string) (eureka.Applications, error) {
	list, _, err := c.full(ctx, regions)
	return list, err
}

// Delta fetches the recent changes. Its Hash is that of the whole registry.
func (c *Client) Delta(ctx context.Context, regions ...string) (eureka.Applications, error) {
	list, _, err := c.delta(ctx, regions)
	return list, err
}

// VIP fetches the instances, of any status, that have a virtual address.
func (c *Client) VIP(ctx context.Context, vip string, regions ...string) (eureka.Applications, error) {
	list, _, err := fetch(ctx, c, query{name: "vip", path: "vips", names: []string{vip}, regions: regions, faults: listFaults},
		eureka.Format.DecodeApplications)
	return list, err
}

// SecureVIP fetches the instances, of any status, that have a secure virtual address.
func (c *Client) SecureVIP(ctx context.Context, vip string, regions ...string) (eureka.Applications, error) {
	list, _, err := fetch(ctx, c, query{name: "secure_vip", path: "svips", names: []string{vip}, regions: regions, faults: listFaults},
		eureka.Format.DecodeApplications)
	return list, err
}

// Application fetches one application. One without instances is [ErrNotFound].
func (c *Client) Application(ctx context.Context, name string) (eureka.Application, error) {
	app, _, err := c.application(ctx, name)
	return app, err
}

// Instance fetches one instance.
func (c *Client) Instance(ctx context.Context, key eureka.Key) (eureka.Instance, error) {
	in, _, err := fetch(ctx, c, query{name: "instance", path: "apps", names: []string{eureka.AppName(key.App), key.ID}},
		eureka.Format.DecodeInstance)
	return in, err
}

// InstanceByID fetches an instance of any application.
func (c *Client) InstanceByID(ctx context.Context, id string) (eureka.Instance, error) {
	in, _, err := fetch(ctx, c, query{name: "instance", path: "instances", names: []string{id}}, eureka.Format.DecodeInstance)
	return in, err
}

// listFaults are the statuses of a Eureka that has not yet copied its peers, and of a gateway with nothing behind it.
var listFaults = []int{http.StatusForbidden, http.StatusNotFound}

func (c *Client) full(ctx context.Context, regions []string) (eureka.Applications, position, error) {
	return fetch(ctx, c, query{name: "full", path: "apps", regions: regions, faults: listFaults}, eureka.Format.DecodeApplications)
}

func (c *Client) delta(ctx context.Context, regions []string) (eureka.Applications, position, error) {
	return fetch(ctx, c, query{name: "delta", path: "apps/delta", regions: regions}, eureka.Format.DecodeApplications)
}

func (c *Client) application(ctx context.Context, name string) (eureka.Application, position, error) {
	return fetch(ctx, c, query{name: "application", path: "apps", names: []string{eureka.AppName(name)}}, eureka.Format.DecodeApplication)
}

// query is a read of one of Eureka's documents.
type query struct {
	name, path     string
	names, regions []string
	faults         []int
}

// position is a revision, and the cluster whose changes it counts. Only eurekad has them.
type position struct{ cluster, revision string }

func positionOf(header http.Header) position {
	return position{header.Get(eureka.ClusterHeader), header.Get(eureka.RevisionHeader)}
}

// fetch returns a document and its position.
func fetch[T any](ctx context.Context, c *Client, q query, decode func(eureka.Format, []byte) (T, error)) (document T, at position, err error) {
	request := Request{}
	if request.Path, err = joinPath(q.path, q.names...); err != nil {
		return document, at, err
	}
	if len(q.regions) > 0 {
		request.Path = withQuery(request.Path, url.Values{"regions": {strings.Join(q.regions, ",")}})
	}
	if c.config.Compact {
		request.Header = http.Header{"X-Eureka-Accept": {"compact"}}
	}
	_, err = c.send(ctx, call{Request: request, name: q.name, faults: q.faults, read: func(response *http.Response) error {
		data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, c.config.MaxReplyBytes))
		if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
			return fmt.Errorf("the reply is longer than %d bytes", c.config.MaxReplyBytes)
		} else if err != nil {
			return err
		}
		format := eureka.JSON
		if strings.Contains(response.Header.Get("Content-Type"), "xml") {
			format = eureka.XML
		}
		decoded, err := decode(format, data)
		if err != nil {
			return fmt.Errorf("the reply is unreadable: %w", err)
		}
		document, at = decoded, positionOf(response.Header)
		return nil
	}})
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		at = positionOf(refusal.Header)
	}
	return document, at, err
}
