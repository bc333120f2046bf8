package httpapi

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"example.com/eurekad/cluster"
	"example.com/eurekad/eureka"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/server"
)

type statusError struct {
	status int
	error
}

func (e statusError) Unwrap() error { return e.error }

// Errorf returns an error that is answered with a status.
func Errorf(status int, format string, args ...any) error {
	return statusError{status, fmt.Errorf(format, args...)}
}

var statuses = []statusError{
	{http.StatusUnauthorized, access.ErrUnauthenticated}, // first, since a body that was not signed is also unreadable
	{http.StatusNotFound, server.ErrNotFound},
	{http.StatusServiceUnavailable, server.ErrUnavailable},
	{http.StatusBadRequest, server.ErrInvalid},
	{http.StatusForbidden, server.ErrDeltaUnsafe}, // Eureka's clients take it as "deltas are off", and fetch in full.
	{http.StatusForbidden, access.ErrForbidden},
	{http.StatusServiceUnavailable, access.ErrBusy},
	{http.StatusConflict, cluster.ErrRefused},
	{http.StatusNotFound, cluster.ErrNoSuchMember},
}

// StatusOf returns the HTTP status that an error is answered with.
func StatusOf(err error) int {
	if known, ok := errors.AsType[statusError](err); ok {
		return known.status
	}
	for _, known := range statuses {
		if errors.Is(err, known.error) {
			return known.status
		}
	}
	return http.StatusInternalServerError
}

// fail never sends Retry-After: Spring would sleep on it, and not try another node.
func (a *API) fail(c *Call, route *Route, err error) {
	if c.started { // The client must not take half a body for all of it.
		panic(http.ErrAbortHandler)
	}
	status, header := StatusOf(err), c.Writer.Header()
	switch status {
	case http.StatusServiceUnavailable:
		header.Set("Connection", "close") // so that a balancer picks again
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", `Basic realm="eurekad", charset="UTF-8"`)
	case http.StatusInternalServerError:
		a.config.Log.Error("request failed", "operation", route.Operation, "error", err)
	}
	if !route.silentFail {
		_ = c.Text(status, err.Error())
		return
	}
	// Given a body here, Jersey never registers again, and fargo empties its list or crashes.
	header.Set(eureka.ErrorHeader, strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, err.Error()))
	_ = c.Start(status)
}
