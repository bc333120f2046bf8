package listing

import (
	"slices"
	"sync"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

// source is all that a chunk's bytes depend on, but for renewals. A page never changes, so its address stands for it.
type source struct {
	first    **fsm.Record
	count    int
	previous string // the application before the page
}

// chunk is one page, encoded.
type chunk struct {
	part
	source   source
	renewals int64
	checkAt  time.Time // when to see whether renewals has changed
}

// renewalsOf is a number that changes when any of the records is renewed.
func renewalsOf(page []*fsm.Record) (sum int64) {
	for _, record := range page {
		sum += record.Renewed()
	}
	return sum
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

func encodePage(key Key, from source, page []*fsm.Record) *chunk {
	c := &chunk{source: from, renewals: renewalsOf(page)}
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	text, previous := (*buffer)[:0], from.previous
	var in eureka.Instance
	for _, record := range page {
		in = record.Current()
		switch {
		case key.Array == nil:
			text = key.Format.AppendItem(key.Format.AppendJoin(text, previous, in.App), &in, key.Compact)
		case previous == "":
			text = key.Array.AppendItem(text, &in)
		default:
			text = key.Array.AppendItem(append(text, ",\n"...), &in)
		}
		previous = in.App
	}
	if *buffer = text; key.Gzip {
		c.part = deflate(text)
	} else {
		c.data = slices.Clone(text)
	}
	return c
}

func assemble(key Key, head Head, chunks []*chunk) (reply Reply) {
	var start, end []byte
	switch f := key.Format; {
	case key.Array != nil:
		start, end = []byte("["), []byte("]\n")
	case head.OneApp:
		start, end = f.AppendAppHead(nil), f.AppendAppTail(nil)
	default:
		start, end = f.AppendListHead(nil, head.Version, head.Counts.Hash()), f.AppendListTail(nil, len(chunks) == 0)
	}
	if key.Gzip {
		start, end = frameGzip(start, chunks, end)
	}
	reply.Parts = append(make([][]byte, 0, len(chunks)+2), start)
	for _, c := range chunks {
		reply.Parts = append(reply.Parts, c.data)
	}
	reply.Parts = append(reply.Parts, end)
	for _, part := range reply.Parts {
		reply.Size += len(part)
	}
	return reply
}
