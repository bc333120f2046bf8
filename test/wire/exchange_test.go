package wire

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/test/harness"
)

const (
	jsonType = "application/json"
	xmlType  = "application/xml"
)

type request struct {
	Method, Path string
	Headers      map[string]string
	Body         body
}

// body is written in a recording as a string, or as the JSON that it is.
type body []byte

func (b *body) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		text = string(data)
	}
	*b = body(text)
	return nil
}

// reply has a media type only if it has a body, which is decompressed.
type reply struct {
	status              int
	mediaType, encoding string
	body                []byte
}

func load[T any](t *testing.T, name string) (recording []T) {
	t.Helper()
	data, err := os.ReadFile("../testdata/wire/" + name)
	harness.Check(t, err)
	harness.Check(t, json.Unmarshal(data, &recording))
	if len(recording) == 0 {
		t.Fatalf("%s is empty", name)
	}
	return recording
}

func get(path string) request {
	return request{Method: http.MethodGet, Path: path, Headers: map[string]string{"Accept": jsonType}}
}

// header returns a header's value, however the client spelt its name.
func (r request) header(name string) string {
	for key, value := range r.Headers {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// bytes writes the request by hand, because net/http would tidy its path and add headers.
func (r request) bytes(address string) []byte {
	content := bytes.NewBuffer(r.Body)
	if r.header("Content-Encoding") == "gzip" {
		content = new(bytes.Buffer)
		w := gzip.NewWriter(content)
		_, _ = w.Write(r.Body) // A buffer takes every write.
		w.Close()
	}
	b := fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: %s\r\n", r.Method, r.Path, address)
	for name, value := range r.Headers {
		b = fmt.Appendf(b, "%s: %s\r\n", name, value)
	}
	if r.header("Content-Length") == "" && content.Len() > 0 {
		b = fmt.Appendf(b, "Content-Length: %d\r\n", content.Len())
	}
	return append(append(b, "\r\n"...), content.Bytes()...)
}

func (r request) send(address string) (got reply, err error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return got, err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(harness.Patience)); err != nil {
		return got, err
	}
	if _, err := conn.Write(r.bytes(address)); err != nil {
		return got, err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: r.Method})
	if err != nil {
		return got, err
	}
	defer response.Body.Close()
	got.status = response.StatusCode
	if got.body, err = io.ReadAll(response.Body); err != nil || len(got.body) == 0 {
		return got, err
	}
	got.mediaType, _, _ = mime.ParseMediaType(response.Header.Get("Content-Type")) // A bad one matches no expectation.
	if got.encoding = response.Header.Get("Content-Encoding"); got.encoding == "" {
		return got, nil
	}
	if !strings.Contains(r.header("Accept-Encoding"), got.encoding) {
		return got, errors.New("the request did not ask for " + got.encoding)
	}
	plain, err := gzip.NewReader(bytes.NewReader(got.body))
	if err != nil {
		return got, err
	}
	got.body, err = io.ReadAll(plain)
	return got, err
}

// document makes a request that must be answered with 200, and parses the reply.
func (r request) document(address string) (*node, error) {
	got, err := r.send(address)
	if err != nil {
		return nil, err
	}
	if got.status != http.StatusOK {
		return nil, fmt.Errorf("%s %s: got %d, want 200", r.Method, r.Path, got.status)
	}
	return parse(got.mediaType, got.body)
}
