package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// doWithin makes a request that fails when the server is silent for limit. A long reply that keeps coming does not.
func doWithin(client *http.Client, request *http.Request, limit time.Duration) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	body := &timedBody{limit: limit, timer: time.AfterFunc(limit, cancel), cancel: cancel}
	response, err := client.Do(request.WithContext(ctx))
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // The caller names the server, and a query may hold metadata.
	}
	if err = body.stopTimer(err); err != nil {
		cancel()
		return nil, err
	}
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

// timedBody counts only the time spent in Read, so a slow reader is not taken for a slow server.
type timedBody struct {
	io.ReadCloser
	limit  time.Duration
	timer  *time.Timer
	cancel context.CancelFunc
}

func (b *timedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.limit)
	n, err := b.ReadCloser.Read(p)
	return n, b.stopTimer(err)
}

func (b *timedBody) stopTimer(err error) error {
	if !b.timer.Stop() && err != nil {
		return fmt.Errorf("no answer for %v", b.limit)
	}
	return err
}

func (b *timedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
