package pack

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// maxFrame is far above the largest thing that is framed, a batch of writes.
const maxFrame = 64 << 20

// FrameWriter writes a stream of values, each behind its length.
type FrameWriter struct {
	w   io.Writer
	buf []byte
	err error
}

// NewFrameWriter returns a FrameWriter that makes one Write to w for each frame.
func NewFrameWriter(w io.Writer) *FrameWriter { return &FrameWriter{w: w} }

// Write writes one frame. After an error it does nothing but return that error.
func (f *FrameWriter) Write(layout func(*Codec)) error {
	if f.err == nil {
		f.buf = Append(append(f.buf[:0], 0, 0, 0, 0), layout)
		binary.BigEndian.PutUint32(f.buf, uint32(len(f.buf)-4))
		_, f.err = f.w.Write(f.buf)
	}
	return f.err
}

// Err returns the first error of any Write.
func (f *FrameWriter) Err() error { return f.err }

// FrameReader reads what a FrameWriter wrote.
type FrameReader struct {
	r   *bufio.Reader
	buf []byte
}

// NewFrameReader returns a FrameReader, which reads ahead in r.
func NewFrameReader(r io.Reader) *FrameReader { return &FrameReader{r: bufio.NewReader(r)} }

// Read reads one frame. The byte slices that it fills in are valid until the next Read.
func (f *FrameReader) Read(layout func(*Codec)) error {
	head, err := f.r.Peek(4)
	if err != nil {
		return err
	}
	size := int(binary.BigEndian.Uint32(head))
	if size > maxFrame {
		return fmt.Errorf("%w: a frame of %d bytes", ErrDamaged, size)
	}
	f.buf = slices.Grow(f.buf[:0], 4+size)[:4+size]
	if _, err := io.ReadFull(f.r, f.buf); err != nil {
		return err
	}
	return Read(f.buf[4:], layout)
}
