// Package pack is the binary form of everything that eurekad stores or sends to a peer.
//
// A type describes its layout once, in a function that hands each field to a Codec. The same function then both
// writes and reads it, so the two cannot drift apart.
package pack

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Format is the version of all layouts together. Raise it with any change to one of them.
const Format = 1

var (
	// ErrNewerFormat means that a later version of eurekad wrote the data.
	ErrNewerFormat = errors.New("written by a newer eurekad")
	// ErrDamaged means that the data does not fit its layout.
	ErrDamaged = errors.New("the data is damaged")
)

// CheckFormat returns an error unless this version reads the format.
func CheckFormat(format int) error {
	switch {
	case format > Format:
		return fmt.Errorf("%w, in format %d; this one reads up to format %d, so upgrade it", ErrNewerFormat, format, Format)
	case format < 1:
		return ErrDamaged
	}
	return nil
}

// Codec either writes the fields that it is handed, or fills them in. Writing never changes a field.
type Codec struct {
	reading bool
	data    []byte // written so far, or still to read
	text    string // a copy of all input, made for the first string and shared by the rest
	err     error
}

// Append appends what layout describes to b.
func Append(b []byte, layout func(*Codec)) []byte {
	c := Codec{data: b}
	layout(&c)
	return c.data
}

// Read fills in what layout describes from all of data. Strings share one copy of data; byte slices point into it.
func Read(data []byte, layout func(*Codec)) error {
	c := Codec{reading: true, data: data}
	layout(&c)
	c.Require(len(c.data) == 0)
	return c.err
}

// Reading reports whether the fields are being filled in.
func (c *Codec) Reading() bool { return c.reading }

// Require marks the data as damaged unless ok.
func (c *Codec) Require(ok bool) {
	if !ok {
		c.fail(ErrDamaged)
	}
}

func (c *Codec) fail(err error) {
	if c.reading && c.err == nil && err != nil {
		c.err, c.data = err, nil
	}
}

// Version stands for the number Format, and refuses a newer one.
func (c *Codec) Version() {
	format := Format
	Int(c, &format)
	c.fail(CheckFormat(format))
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint64
}

// Int handles any integer. Small ones that are not negative take the least room.
func Int[T integer](c *Codec, n *T) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	if c.Require(size > 0 && uint64(T(value)) == value); c.err == nil {
		*n, c.data = T(value), c.data[size:]
	}
}

// Bool handles a boolean.
func (c *Codec) Bool(b *bool) {
	var n uint8
	if *b {
		n = 1
	}
	if Int(c, &n); c.reading {
		*b = n != 0
	}
}

// length handles the count of things of which each takes at least a byte, so bad data cannot claim much memory.
func (c *Codec) length(n int) int {
	Int(c, &n)
	if c.Require(n >= 0 && n <= len(c.data)); c.err != nil {
		return 0
	}
	return n
}

// Bytes handles a byte slice.
func (c *Codec) Bytes(b *[]byte) {
	if n := c.length(len(*b)); c.reading {
		*b, c.data = c.data[:n:n], c.data[n:]
	} else {
		c.data = append(c.data, *b...)
	}
}

// Strings handles each string.
func (c *Codec) Strings(all ...*string) {
	for _, s := range all {
		n := c.length(len(*s))
		if !c.reading {
			c.data = append(c.data, *s...)
			continue
		}
		if c.text == "" {
			c.text = string(c.data)
		}
		start := len(c.text) - len(c.data)
		*s, c.data = c.text[start:start+n], c.data[n:]
	}
}

// Slice handles a slice, by calling item for each of its items.
func Slice[T any](c *Codec, items *[]T, item func(*T)) {
	if n := c.length(len(*items)); c.reading {
		*items = make([]T, n)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}
