package client

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"example.com/eurekad/eureka"
)

var (
	// ErrNotFound means that the server has no such application or instance.
	ErrNotFound = errors.New("not found")
	// ErrUnavailable means that every server was tried, and none could answer.
	ErrUnavailable = errors.New("no server is available")
	// ErrNoInstance means that the local copy has no instance of a service that could take a request.
	ErrNoInstance = errors.New("no instance is available")
)

// StatusError is a reply that is no success. With status 404 it is [ErrNotFound].
type StatusError struct {
	Status  int
	Message string // the server's own words, if any
	Header  http.Header
}

func (e *StatusError) Error() string {
	text := fmt.Sprint(e.Status, " ", http.StatusText(e.Status))
	if e.Message != "" {
		text += ": " + e.Message
	}
	return text
}

// Is makes a 404 [ErrNotFound].
func (e *StatusError) Is(target error) bool {
	return target == ErrNotFound && e.Status == http.StatusNotFound
}

func newStatusError(response *http.Response) *StatusError {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1024)) // The status is the answer, with or without words.
	if strings.Contains(response.Header.Get("Content-Type"), "html") {
		body = nil
	}
	message := cmp.Or(response.Header.Get(eureka.ErrorHeader), string(body))
	return &StatusError{response.StatusCode, strings.Join(strings.Fields(message), " "), response.Header}
}

// statusOf returns the status of the reply that err stands for, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Status
	}
	return 0
}
