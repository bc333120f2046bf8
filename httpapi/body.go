package httpapi

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html/charset"

	"example.com/eurekad/eureka"
)

// maxRegistrationBytes leaves room for the largest metadata, escaped.
const maxRegistrationBytes = 1 << 20

// ReadBody returns a request's body, decompressed. The limit holds both before and after that.
func (c *Call) ReadBody(limit int64) ([]byte, error) {
	data, err := c.readBody(limit)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, Errorf(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d bytes", limit)
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, Errorf(http.StatusRequestTimeout, "the request did not arrive within %v", readTimeout)
	} else if err != nil && StatusOf(err) == http.StatusInternalServerError {
		return nil, Errorf(http.StatusBadRequest, "the body cannot be read: %w", err)
	}
	return data, err
}

func (c *Call) readBody(limit int64) ([]byte, error) {
	if c.Request.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	body := http.MaxBytesReader(c.Writer, c.Request.Body, limit)
	switch coding := strings.ToLower(c.header("Content-Encoding")); coding {
	case "", "identity":
	case "gzip", "x-gzip":
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return nil, err
		}
		body = http.MaxBytesReader(c.Writer, unzipped, limit)
	default:
		return nil, Errorf(http.StatusUnsupportedMediaType, "the Content-Encoding is %.40q, and only gzip is known", coding)
	}
	// A length that is only claimed reserves little.
	data := bytes.NewBuffer(make([]byte, 0, min(max(c.Request.ContentLength, 0), smallBody)+bytes.MinRead))
	metered := meteredBody{Reader: body, all: &c.api.limiter.bodyBytes}
	defer metered.release()
	_, err := data.ReadFrom(&metered)
	return data.Bytes(), err
}

func (c *Call) readRegistration() (eureka.Instance, error) {
	mediaType, parameters, _ := mime.ParseMediaType(c.header("Content-Type"))
	format, known := formatOf(mediaType)
	if !known {
		return eureka.Instance{}, Errorf(http.StatusUnsupportedMediaType, "the Content-Type is %.60q, want application/json or application/xml", c.header("Content-Type"))
	}
	data, err := c.ReadBody(maxRegistrationBytes)
	if err != nil {
		return eureka.Instance{}, err
	}
	// An XML declaration names its own encoding, and a byte-order mark does for UTF-16.
	if encoding, name := charset.Lookup(parameters["charset"]); encoding != nil && !strings.HasPrefix(name, "utf-") && !bytes.HasPrefix(data, []byte("<?xml")) {
		data, err = io.ReadAll(encoding.NewDecoder().Reader(bytes.NewReader(data)))
	}
	var in eureka.Instance
	if err == nil {
		in, err = format.DecodeRegistration(data)
	}
	if err != nil {
		return in, Errorf(http.StatusBadRequest, "bad registration: %w", err)
	}
	return in, c.User.CheckVIPs(&in)
}
