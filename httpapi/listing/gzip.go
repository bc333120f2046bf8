package listing

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

// A reply is one gzip member, because some clients stop at the end of the first. Deflate streams that were each
// flushed to a byte boundary, and that refer to nothing before them, can be sent end to end as one. Only the checksum
// has to be joined.

// part is some of a reply's body.
type part struct {
	data []byte

	// For compressed data, these describe the text.
	size  uint32
	crc   uint32
	shift uint32 // what the checksum of the text before it is multiplied by
}

const level = 6

type compressor struct {
	*flate.Writer
	out bytes.Buffer
}

var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, level) // The level is valid.
	return &compressor{Writer: w}
}}

func deflate(text []byte) part {
	c := compressors.Get().(*compressor)
	defer compressors.Put(c)
	c.out.Reset()
	c.Reset(&c.out)
	_, _ = c.Write(text) // A bytes.Buffer takes every write.
	_ = c.Flush()
	return part{slices.Clone(c.out.Bytes()), uint32(len(text)), crc32.ChecksumIEEE(text), shiftFor(len(text))}
}

var gzipHeader = []byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff}

// frameGzip returns what must stand before and after compressed chunks, for a gzip member of start, them and end.
func frameGzip(start []byte, chunks []*chunk, end []byte) (before, after []byte) {
	crc, size := crc32.ChecksumIEEE(start), uint32(len(start)+len(end))
	for _, c := range chunks {
		crc, size = multiply(crc, c.shift)^c.crc, size+c.size
	}
	after = appendStored(nil, end, 1)
	after = binary.LittleEndian.AppendUint32(after, crc32.Update(crc, crc32.IEEETable, end))
	return appendStored(slices.Clone(gzipHeader), start, 0), binary.LittleEndian.AppendUint32(after, size)
}

// appendStored appends a short text as a deflate block that is not compressed. Final is 1 for the last block.
func appendStored(b, text []byte, final byte) []byte {
	b = binary.LittleEndian.AppendUint16(append(b, final), uint16(len(text)))
	b = binary.LittleEndian.AppendUint16(b, ^uint16(len(text)))
	return append(b, text...)
}

// A checksum is a polynomial over GF(2), modulo CRC-32's, with the constant term in the top bit. Appending n bytes to
// a text multiplies its checksum by x to the power 8n, and adds the checksum of those bytes.
const one, xToThe8 = 1 << 31, 1 << 23

func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b & -(a >> 31)
		b = b>>1 ^ crc32.IEEE&-(b&1)
	}
	return product
}

func shiftFor(bytes int) uint32 {
	shift := uint32(one)
	for power := uint32(xToThe8); bytes > 0; bytes, power = bytes>>1, multiply(power, power) {
		if bytes&1 != 0 {
			shift = multiply(shift, power)
		}
	}
	return shift
}
