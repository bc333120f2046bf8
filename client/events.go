package client

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// event is one block of a stream of server-sent events. A keep-alive has only an id.
type event struct {
	name, id string
	data     []byte
}

// eventReader reads server-sent events whose lines end in LF or CRLF. Unlike a browser's reader it returns the
// blocks without data, and takes a snapshot's line of a gigabyte in linear time.
type eventReader struct {
	lines *bufio.Reader
	limit int64
}

func newEventReader(r io.Reader, limit int64) eventReader {
	return eventReader{bufio.NewReaderSize(r, 64<<10), limit}
}

// next never returns a block that was cut short.
func (r eventReader) next() (e event, err error) {
	for left := r.limit; ; {
		line, err := r.line(left)
		if err != nil {
			return event{}, err
		}
		left -= int64(len(line))
		if line = bytes.TrimSuffix(line[:len(line)-1], []byte("\r")); len(line) == 0 {
			return e, nil
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); string(field) {
		case "event":
			e.name = string(value)
		case "id":
			e.id = string(value)
		case "data":
			if e.data != nil {
				value = append(append(e.data, '\n'), value...)
			}
			e.data = value
		}
	}
}

func (r eventReader) line(limit int64) (line []byte, err error) {
	for {
		part, err := r.lines.ReadSlice('\n')
		if line = append(line, part...); int64(len(line)) > limit {
			return nil, fmt.Errorf("%w: it is longer than %d bytes", errBadEvent, r.limit)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}
