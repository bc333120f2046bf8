package client

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func readEvents(r io.Reader, limit int64) (list []string, err error) {
	for events := newEventReader(r, limit); ; {
		e, err := events.next()
		if err != nil {
			return list, err
		}
		list = append(list, fmt.Sprintf("%s|%s|%q", e.name, e.id, e.data))
	}
}

func TestEventReader(t *testing.T) {
	list, err := readEvents(strings.NewReader(": hello\r\nevent:a\r\ndata: 1\r\ndata:  2\r\nid: 7\r\n\r\nid: 8\n\nevent: cut\ndata: 3\n"), 100)
	expect(t, list, `[a|7|"1\n 2" |8|""]`)
	expect(t, err, "EOF")

	long := "data: " + strings.Repeat("x", 200_000) + "\n\n"
	list, _ = readEvents(strings.NewReader(long), 300_000)
	expect(t, len(list[0]), "200004")
	_, err = readEvents(strings.NewReader(long), 100_000)
	expect(t, errors.Is(err, errBadEvent), "true")
}

// A stream reads the same however it is cut into packets.
func FuzzEventReader(f *testing.F) {
	f.Add([]byte("event: changed\ndata: {}\nid: 1\n\nid: 2\r\n\r\ndata\ndata:\n\n:"))
	f.Fuzz(func(t *testing.T, data []byte) {
		whole, _ := readEvents(bytes.NewReader(data), 1000)
		pieces, _ := readEvents(iotest.OneByteReader(bytes.NewReader(data)), 1000)
		expect(t, pieces, fmt.Sprint(whole))
	})
}
